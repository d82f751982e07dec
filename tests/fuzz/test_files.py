"""Delimited text and its headers, plant.toml, drafts, logs, truth files and backups."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause import InputError, Project
from lotcause.improve.rules.events import find_events
from lotcause.ingestion.delivery import read_delivery
from lotcause.ingestion.drafting import draft_plant
from lotcause.ingestion.operating_log import OperatingLog
from lotcause.ingestion.planning import plan_ingest
from lotcause.ingestion.tables import read_sheet
from lotcause.ingestion.truth import read_truth
from lotcause.kg.backup import read_backup
from lotcause.kg.observations import nothing_observed
from lotcause.schema.plant import Plant
from lotcause.schema.plant_file import read_plant
from tests.fuzz.fuzzing import damaged, made_of, may_be_refused, tries

PLANT = """name = "kiln"
batch = "lot"
time = "made"
conditions = ["clay"]
timezone = "Europe/Berlin"
[[steps]]
name = "fire"
settings = ["heat"]
[[qualities]]
name = "mass"
upper = 2000
[valid]
heat = [0, 1500]
[[files]]
match = "*.csv"
missing = ["off"]
"""
BATCHES = """lot,made,clay,heat,mass
A1,2026-03-01 08:00,red,1010.5,1990
A2,2026-03-01 09:00,"red",off,2010
A3,2026-03-01 10:00,white,990,<1500
"""
IN_TABLES = (*',;\t"\n\r\0 ', "\n\n", '""', "lot", "mass", "total", "1e999", "\ufeff", "(row)")
IN_TOML = (*'[]{}=,."\n', "[[files]]", "[lab]", "nan", "inf", "true", "1", "[]", "{}", "2026-03-01")

toml_values = st.recursive(
    st.sampled_from(["1", "-1", "nan", "inf", "true", '""', '"heat"', '"mass"', "2026-03-01"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.builds("{{{} = {}}}".format, st.sampled_from(["name", "heat", "clay", "kind"]), inner)
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kiln")
    (folder / "plant.toml").write_text(PLANT)
    (folder / "batches.csv").write_text(BATCHES)
    Project(folder / "store").ingest(folder / "batches.csv", folder / "plant.toml")
    Project(folder / "store").export(folder / "backup.zip")
    return folder


def loaded(path, plant):
    delivery = read_delivery([path], plant, {})
    return plan_ingest(nothing_observed(plant), None, delivery)[0].table.values


@tries(50)
@given(
    cells=st.lists(st.tuples(*[made_of(*'a,;|"\n \t', most=4)] * 2), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Kiln, week 9"], []]]),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_cells_survive_any_dialect(write, cells, separator, ending, quoting, title, encoding):
    rows = [(f"L{number}", f"<{one}>", f"<{other}>") for number, (one, other) in enumerate(cells)]
    lines = []
    for row in [*title, ("lot", "a", "b"), *rows]:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    with may_be_refused():  # a cell that holds a whole row is taken for a quote left open
        sheet = read_sheet(write("a.csv", "".join(lines).encode(encoding)), ["lot"], ["a", "b"])
        assert list(sheet.cells.itertuples(index=False, name=None)) == rows
        return
    assert any("\n" in cell or "\r" in cell for row in rows for cell in row)


@tries(40)
@given(data=damaged(BATCHES, *IN_TABLES))
def test_a_damaged_table_is_refused_or_its_sound_rows_keep_their_values(write, kiln, data):
    plant = read_plant(kiln / "plant.toml")
    with may_be_refused():
        values, lines = loaded(write("a.csv", data), plant), data.splitlines()
        header, *rows = BATCHES.encode().splitlines()
        for lot, row, mass in zip(("A1", "A2", "A3"), rows, (1990, 2010, 1500), strict=True):
            if lines[0] == header and row in lines and data.count(b'"') == 2:
                assert values.loc[lot, "mass"] == mass


@tries(20)
@given(data=damaged(BATCHES, *IN_TABLES) | made_of(*IN_TABLES, "1", "2").map(str.encode))
def test_any_table_is_drafted_and_read_as_a_log_or_refused(write, data):
    path = write("a.csv", data)
    with may_be_refused():
        read_plant(write("plant.toml", draft_plant([path], "kiln").text()))
    with may_be_refused():
        events = find_events(OperatingLog(path, "mass").read(), "mass")
        assert len(events.kinds) < len(events.states)


@tries(100)
@given(
    data=damaged(PLANT, *IN_TOML)
    | st.builds(
        lambda key, value: f"{key} = {value}\n{PLANT}".encode(),
        st.sampled_from(list(Plant.model_fields)),
        toml_values,
    )
    | st.builds(
        lambda line, value: PLANT.replace(line, f"{line.split(' =')[0]} = {value}").encode(),
        st.sampled_from([line for line in PLANT.splitlines() if "=" in line]),
        toml_values,
    )
)
def test_a_plant_that_is_accepted_survives_being_stored(write, data):
    with may_be_refused():
        plant = read_plant(write("plant.toml", data))
        assert Plant.model_validate_json(plant.model_dump_json(exclude_defaults=True)) == plant


@tries(30)
@given(data=damaged("lot,quality,cause\nA2,mass,heat\nA3,Mass,\n", *IN_TABLES))
def test_a_truth_file_names_only_what_the_plant_has(write, kiln, data):
    with may_be_refused():
        truth = read_truth(write("truth.csv", data), read_plant(kiln / "plant.toml"))
        for (batch, quality), causes in truth.items():
            assert (bool(batch), quality, causes) == (True, "mass", {"heat"})


@tries(15)
@given(data=st.data())
def test_a_damaged_backup_is_refused_or_whole(write, kiln, data):
    path = kiln / "backup.zip"
    with may_be_refused():
        graph = read_backup(write("backup.zip", data.draw(damaged(path.read_bytes()))))
        for kind, frame in read_backup(path).items():
            pd.testing.assert_frame_equal(graph[kind], frame)


@pytest.mark.parametrize("text", ["a = " + "[" * 5_000, "a = " + "9" * 5_000], ids=["deep", "long"])
def test_toml_past_pythons_own_limits_is_refused(write, text):
    with pytest.raises(InputError, match="too deeply, or has too long a number"):
        read_plant(write("plant.toml", text))
