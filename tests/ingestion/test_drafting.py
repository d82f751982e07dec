"""`init`: what it guesses, and that the draft loads as it stands."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lotcause import InputError, Project
from lotcause.ingestion.drafting.document import Document
from lotcause.schema.plant_file import read_plant


@pytest.fixture
def draft(tmp_path):
    def draft_plant(*files, **options):
        path = tmp_path / "plant.toml"
        drafted = Project(tmp_path / "store").init(files, path, force=True, **options)
        assert drafted.refusal is None
        return read_plant(path), "\n".join(drafted.guesses + drafted.warnings)

    return draft_plant


def coils(**more):
    random, count = np.random.default_rng(0), 40
    names = ["WIDTH", "SPEED_1", "FORCE_1", "SPEED_2", "FORCE_2", "GAUGE"]
    return pd.DataFrame(
        {
            "Coil No": [f"{number:03}" for number in range(count)],
            "rolled": pd.date_range("2026-03-01", periods=count, freq="D"),
            "grade": ["A", "B"] * 20,
            "die_no": [1, 2, 3, 4] * 10,
            "line": "one",
            "remark": None,
            **{name: random.normal(5, 1, count).round(2) for name in names},
            "GAUGE_min": [3, 4] * 20,
            "GAUGE_max": 7,
        }
    ).assign(**more)


def test_a_table_of_batches_gets_its_key_time_conditions_steps_and_limits(draft, write):
    table = coils(GAUGE_um=lambda table: table.GAUGE * 1000)
    plant, said = draft(write("coils.csv", "Mill 2\n" + table.to_csv(index=False)))
    assert (plant.batch, plant.time, plant.conditions) == (("Coil No",), "rolled", ("grade",))
    assert [(*step.settings, *step.readings) for step in plant.steps] == [
        ("die_no", "WIDTH"),
        ("SPEED_1", "FORCE_1"),
        ("SPEED_2", "FORCE_2"),
    ]
    assert [(q.name, q.lower, q.upper) for q in plant.qualities] == [
        ("GAUGE", "GAUGE_min", "GAUGE_max")
    ]
    assert plant.categories == ("die_no",)
    for words in ('as constant: "line"', 'as empty: "remark"', '"GAUGE_um"'):
        assert words in said


def test_a_column_that_restates_the_outcome_is_left_out_and_a_close_one_is_warned_of(draft, write):
    table = coils()
    table.insert(3, "inches", table.GAUGE / 25.4)
    table.insert(3, "online", table.GAUGE + np.tile([0.05, 0.05, -0.05, -0.05], 10))
    plant, said = draft(write("coils.csv", table.to_csv(index=False)))
    assert 'restate the outcome: "inches" (as "GAUGE")' in said
    assert 'may restate it: "online"' in said
    assert {"inches", "online"} & set(plant.parameters) == {"online"}


def test_what_a_file_leaves_open_is_settled_in_the_draft_and_said(draft, write):
    rows = [
        "03/04/2026;1,234;ночь;7;ok",
        "04/04/2026;2,345;день;сбой;брак",
        "04/04/2026;2,345;ночь;8;ok",
    ]
    plant, said = draft(write("a [1].csv", "\n".join(rows).encode("cp1251")))
    [layout] = plant.files
    assert (layout.encoding, layout.decimal, layout.date_order) == ("cp1251", ",", "day-first")
    assert (layout.missing, len(layout.columns), plant.batch) == (("сбой",), 5, ("(row)",))
    assert plant.qualities[0].bad == ("брак",)
    assert said.count("CHECK") == 2


def test_logs_limits_recipes_and_wide_trends_are_recognised(draft, write):
    lots = "lot,made,grade,mass\n" + "\n".join(f"L{n},2026-03-2{n},A,{n}" for n in range(1, 4))
    plant, _ = draft(
        write("use.csv", "lot,resin lot,kg\nL1,R1,5\nL1,R2,6\nL2,R2,7"),
        write("resin.csv", "resin lot,water\nR1,0.1\nR2,0.2"),
        write("lots.csv", lots),
        write("pack.csv", "Order,bags\nL1,3\nL2,4"),
        write("limits.csv", "Grade,Characteristic,Valid from,USL\nA,Mass,2026-01-01,2"),
        write("log.csv", "lot,phase,start,end\nL1,mix,2026-03-21 10:00,2026-03-21 11:00"),
        write("trend.csv", "Time,T1\n2026-03-21 10:00,5\n2026-03-21 10:30,6"),
    )
    assert (plant.batch, plant.conditions) == (("lot",), ("grade",))
    assert [(p.key, p.share) for p in plant.parents] == [(("resin lot",), "kg")]
    assert [quality.name for quality in plant.dated_qualities] == ["mass"]
    assert {"water", "bags", "mix_T1_mean", "mix_duration"} <= set(plant.parameters)


def test_a_description_is_replaced_only_by_force_and_a_data_file_never(write, tmp_path):
    data, plant = write("a.csv", "lot,heat,mass\n1,2,3\n2,3,5"), write("plant.toml", "mine")
    project = Project(tmp_path / "store")
    for where, options, message in (
        (plant, {}, "exists.*--force"),
        (data, {"force": True}, "one of the files"),
        (plant, {"force": True, "qualities": "mas"}, 'Did you mean "mass"'),
        (plant, {"force": True, "batch": "coil"}, 'No file has the key "coil"'),
    ):
        with pytest.raises(InputError, match=message):
            project.init(data, where, **options)
    assert plant.read_text() == "mine"
    assert not (tmp_path / "store").exists()


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_stays_text_in_the_draft(text):
    document = Document()
    document.top.set(text, [text, {text: text}] * 3, remark=text)
    document.leave_out(text, text)
    assert tomllib.loads(document.text()) == {text: [text, {text: text}] * 3}


CELLS = st.sampled_from(["", "1", "2.5", "3,5", "007", "a", "B", "?", "<1", "2026-03-01", "1/2/26"])
NAMES = st.sampled_from(["lot", "Lot", "time", "x_1", "x_2", "y", "y_max", "grade", "", '"', "#"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.tuples(NAMES, st.lists(CELLS, min_size=4, max_size=4)), min_size=2, max_size=5))
def test_any_table_gets_a_valid_draft_or_a_clear_refusal(write, tmp_path, columns):
    table = pd.DataFrame([[name, *cells] for name, cells in columns]).T
    data = write("a.csv", table.to_csv(index=False, header=False, sep=";"))
    try:
        Project(tmp_path / "store").init(data, tmp_path / "plant.toml", force=True)
    except InputError as error:
        assert "a.csv" in str(error)
    else:
        assert read_plant(tmp_path / "plant.toml").batch


def test_pharma_is_warned_of_the_results_that_its_process_file_repeats(draft, reference_data):
    files = [reference_data / "pharma" / name for name in ("Laboratory.csv", "Process.csv")]
    plant, said = draft(*files, qualities="dissolution_av")
    [warning] = [line for line in said.splitlines() if "restate the outcome" in line]
    for name in pd.read_csv(files[1], sep=";", nrows=0).columns[-6:]:
        assert f'"{name}"' in warning
        assert name not in plant.parameters


@pytest.mark.parametrize(
    ("file", "batches", "defects"),
    [
        ("bands/bands.data", 540, 228),
        ("concrete/Concrete_Data.xls", 1030, 0),
        ("welds/ebw_data.csv", 72, 0),
        ("chamber/batches.csv", 4600, 0),
    ],
)
def test_the_draft_of_a_real_file_loads_it(draft, history, reference_data, file, batches, defects):
    plant, _ = draft(reference_data / file)
    table = history(**plant.model_dump()).ingest(reference_data / file).table
    assert (len(table), table.count_defects()) == (batches, defects)


@pytest.mark.parametrize("name", ["mill", "reactor"])
def test_the_draft_finds_what_the_real_description_has(draft, reference_data, name):
    plant, _ = draft(reference_data / name / "batches.csv")
    real = read_plant(reference_data / name / "plant.toml")
    assert (plant.batch, plant.time, set(plant.qualities)) == (
        real.batch,
        real.time,
        set(real.qualities),
    )
    assert set(plant.columns) == set(real.columns)


@pytest.mark.parametrize(("clock", "joined"), [("Time", {"Date": "Time"}), ("Cycle time", {})])
def test_a_time_of_day_joins_the_date_beside_it_but_a_duration_does_not(
    draft, write, clock, joined
):
    rows = [f"L{n},2026-03-{n:02},08:{n:02},{n * 7 % 5}.5" for n in range(1, 13)]
    plant, _ = draft(path := write("a.csv", "\n".join([f"lot,Date,{clock},mass", *rows])))
    assert (plant.time, plant.layout(path).time_of_day) == ("Date", joined)
