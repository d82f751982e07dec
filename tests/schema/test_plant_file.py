import pytest

from lotcause.errors import InputError
from lotcause.schema.plant_file import read_plant

TOP = 'name = "kiln"\nbatch = ["lot"]\n'
STEP = '[[steps]]\nname = "fire"\nsettings = ["heat"]\n'
QUALITY = '[[qualities]]\nname = "mass"\n'


def test_a_description_names_its_columns(write):
    text = TOP + 'conditions = "grade"\n' + STEP + QUALITY + 'lower = "least"\nupper = 9\n'
    plant = read_plant(write("plant.toml", text.encode("utf-8-sig")))
    assert list(plant.columns) == ["grade", "heat", "mass", "least"]
    assert (plant.qualities[0].lower, plant.qualities[0].upper) == ("least", 9.0)


def test_the_weight_is_a_column_of_its_own_or_one_that_is_named_already(write):
    for weight, columns in (("tonnes", ["heat", "tonnes"]), ("heat", ["heat"])):
        plant = read_plant(write("plant.toml", f'{TOP}weight = "{weight}"\n{STEP}'))
        assert list(plant.columns) == columns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "name is required.\n.*batch is required"),
        (TOP + "name", r"not valid TOML.*(line 3|end of document)"),
        ('name = "k"\nbatch = []', "batch is required"),
        ('name = "k"\nbatch = [1]', "batch: should be a name in quotes, not 1$"),
        (TOP + 'condition = ["x"]', 'condition is not a known key. Did you mean "conditions"'),
        (TOP + STEP + "reading = []", r'steps\[fire\].reading .* Did you mean "readings"'),
        (TOP + STEP + 'time = "at"', r"steps\[fire\].time belongs at the top"),
        (TOP + '[[steps]]\nsettings = ["x"]', r"steps\[1\].name is required"),
        (TOP + '[steps]\nname = "x"', r"write each one as a \[\[steps\]\] section"),
        (TOP + 'qualities = ["mass"]', r"write each one as a \[\[qualities\]\] section"),
        (TOP + STEP + 'readings = ["heat"]', r'"heat" is already named by steps\[fire\].settings'),
        (TOP + STEP + '[[steps]]\nname = "fire"', 'steps: "fire" is there twice'),
        (TOP + STEP + 'readings = ["(unexplained)"]', "reserved"),
        (TOP + QUALITY + "lower = 5\nupper = 4", r"qualities\[mass\]: `lower` \(5\) is above"),
        (TOP + QUALITY + "upper = nan", r"qualities\[mass\].upper: should be a number"),
        (TOP + QUALITY + 'upper = 1\nbad = ["x"]', "either limits or `bad`"),
        (TOP + 'categories = ["heet"]\n' + STEP, 'categories: "heet" .* Did you mean "heat"'),
        (TOP + 'conditions = "grade"\nweight = "grade"', 'weight: column "grade" does not hold'),
        (TOP + 'decimal = "comma"', "decimal: should be '.' or ','"),
        (TOP + 'encoding = "klingon"', "encoding: 'klingon' is unknown"),
    ],
)
def test_a_mistake_is_named_by_its_key(write, text, message):
    with pytest.raises(InputError, match=f"plant.toml.*{message}"):
        read_plant(write("plant.toml", text))
