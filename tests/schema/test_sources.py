import pytest

from lotcause.errors import InputError
from lotcause.schema.plant import Plant
from lotcause.schema.plant_file import read_plant

TOP = 'name = "kiln"\nbatch = "lot"\n'
HISTORIAN = '[historian]\ngap = "2min"\n'
STEP = '[[steps]]\nname = "fire"\n'
SLAB = '[[parents]]\nkind = "slab"\nkey = "slab"\n'


def test_what_a_description_implies_survives_being_stored(write):
    text = TOP + HISTORIAN + STEP + 'tags = "T"\nsettings = "fire_T_mean"\n[valid]\nT = [0, inf]\n'
    text += '[lab]\n[specifications]\nupper = "most"\n[[qualities]]\nname = "mass"'
    plant = read_plant(write("plant.toml", text))
    assert plant.steps[0].readings == ("fire_T_min", "fire_T_max", "fire_T_end", "fire_duration")
    assert plant.given_columns("product") == ["mass", "fire_start", "fire_end"]
    assert Plant.model_validate_json(plant.model_dump_json(exclude_defaults=True)) == plant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezone = "Europe/Berln"', 'timezone: .*Did you mean "Europe/Berlin"'),
        ('encoding = "zip"', "encoding: 'zip' is unknown"),
        ('[[files]]\nmatch = "a*"\nshet = "x"', r'files\[a\*\].shet .*Did you mean "sheet"'),
        ("[[lab]]", r"lab: write it as one \[lab\] section"),
        ('[lab]\nunit = "value"', "lab: two of its keys name the same column"),
        ('[lab]\ntests = { x = "y" }', 'lab.tests: "y" is not a parameter or a quality'),
        ("[historian]", "historian.gap is required"),
        ('[historian]\ngap = "soon"', 'historian.gap: should be a length of time like "90s"'),
        (STEP + 'tags = ["T"]', r"steps\[fire\].tags: there is no \[historian\]"),
        (STEP + 'start = "a"', "give both `start` and `end`"),
        (STEP + 'before = ["2h", "1h"]', "its batches have no `time`"),
        (STEP + 'on = "slab"', r'no \[\[parents\]\] has the kind "slab"'),
        (SLAB + STEP + '[[steps]]\nname = "cast"\non = "slab"', r"steps\[fire\]: .* go above it"),
        (SLAB + 'of = "slab"', r"parents\[slab\].of: .* leads to no product"),
        (SLAB + SLAB, "each kind needs a name of its own"),
        ('[specifications]\nupper = "u"\nproduct = "grade"', '"grade" is not a condition'),
        ('[specifications]\nupper = "u"\nsince = "s"', "dated limits need the batches' `time`"),
        ("valid = { x = [5, 1] }", r"valid.x: should be \[lowest, highest\]"),
        ('cap = "x"', 'cap: "x" is not a parameter'),
        (STEP + 'readings = ["x", "x_censored"]', "a column of its own"),
    ],
)
def test_a_mistake_in_a_source_is_named_by_its_key(write, text, message):
    with pytest.raises(InputError, match=f"plant.toml: .*{message}"):
        read_plant(write("plant.toml", TOP + text))
