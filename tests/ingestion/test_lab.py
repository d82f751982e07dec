import pytest

from lotcause.errors import InputError
from lotcause.schema.ontology import RESULT, TEST

LAB = {"unit": "unit", "time": "at", "sample": "sample", "status": "status"}
BATCHES = "lot,made,heat\n01,2026-03-01,5\n02,2026-03-02,6"


def results(*rows):
    """Each row is a lot, a test, a value, and maybe a unit, an hour and a status."""
    lines = ["sample;lot;test;value;unit;at;status"]
    for row in rows:
        lot, test, value, unit, hour, status = (*row, *("", 1, "")[len(row) - 3 :])
        lines.append(f"S{hour};{lot};{test};{value};{unit};2026-03-05 {hour}:00;{status}")
    return "\n".join(lines)


@pytest.fixture
def kiln(history):
    return history(lab=LAB)


def test_results_may_arrive_before_or_after_their_batches(history):
    lab = results(("01", "Mass", 10), ("02", "mass", 2500), ("02", "colour", 3))
    together = history(lab=LAB).ingest(lab, BATCHES)
    assert together.states() == {"01": "ok", "02": "high"}
    assert 'ignored 1 test that the plant description does not name: "colour"' in together.notes
    assert history(lab=LAB).ingest(lab).ingest(BATCHES).values.equals(together.values)
    assert history(lab=LAB).ingest(BATCHES).ingest(lab).values.equals(together.values)
    assert together.ingest(lab).update.is_empty


def test_the_latest_valid_test_counts_whenever_it_arrives_and_the_others_stay(kiln):
    kiln.ingest(results(("01", "mass", 15, "", 4), ("01", "mass", "spilled", "", 6, "Void")))
    kiln.ingest(results(("01", "mass", 2500, "", 2)))
    assert kiln.values.mass["01"] == 15
    assert kiln.graph.nodes(TEST).status.tolist() == ["superseded", "current", "void"]
    assert len(kiln.graph.nodes(RESULT)) == 1

    kiln.ingest(results(("01", "mass", 15, "", 4, "invalid")))
    assert (kiln.states(), kiln.update.changed.tolist()) == ({"01": "high"}, ["01"])
    assert kiln.ingest(results(("01", "mass", 2500, "", 2, "void"))).states() == {"01": ""}


def test_a_corrected_value_supersedes_and_the_old_file_does_not_undo_it(kiln):
    first = results(("01", "mass", 2500))
    kiln.ingest(first).ingest(results(("01", "mass", 250)))
    assert "the later row counts" in kiln.notes
    assert kiln.ingest(first).values.mass["01"] == 250


@pytest.mark.parametrize(
    ("value", "limits", "state"),
    [
        ("<0.01", {"upper": 0.05}, "ok"),
        ("< 0,05", {"lower": 0, "upper": 0.05}, "ok"),
        ("<0.1", {"upper": 0.05}, ""),
        ("<0.02", {"lower": 0.02}, "low"),
        ("<0.04", {"lower": 0.02, "upper": 0.05}, ""),
        (">100", {"lower": 80}, "ok"),
        (">100", {"upper": 100}, "high"),
        (">100", {"lower": 80, "upper": 120}, ""),
    ],
)
def test_a_censored_value_is_judged_only_where_its_bound_settles_it(history, value, limits, state):
    qualities = [{"name": "mass", **limits}]
    long = history(lab=LAB, qualities=qualities).ingest(results(("01", "mass", value)))
    wide = history(qualities=qualities).ingest(f"lot;mass\n01;{value}")
    for kiln in (long, wide):
        assert kiln.states() == {"01": state}
        assert kiln.graph.nodes(RESULT).censored.tolist() == [value[0]]
        assert ("either side of a limit" in kiln.notes) == (not state)
    assert long.ingest(results(("01", "mass", 7, "", 2))).graph.nodes(RESULT).censored.isna().all()
    assert wide.ingest("lot,mass\n01,7").graph.nodes(RESULT).censored.isna().all()


@pytest.mark.parametrize(
    ("value", "unit", "target", "expected"),
    [
        (1.1, "kg", "g", 1100),
        (2, "Pa·s", "mPa.s", 2000),
        (700, "cP", "Pa s", 0.7),
        (500, "ppm", "%", 0.05),
        (3, "mg/kg", "ppb", 3000),
        (212, "°F", "℃", 100),
        (30, "N/mm²", "MPa", 30),
        (1.2, "g/cm3", "kg/m³", 1200),
    ],
)
def test_other_units_are_converted(history, value, unit, target, expected):
    kiln = history(lab=LAB, units={"mass": target})
    kiln.ingest(results(("01", "mass", value, unit), ("02", "mass", 1, target)))
    assert kiln.values.mass.tolist() == [expected, 1]
    assert kiln.graph.nodes(TEST).value.tolist() == [value, 1]


@pytest.mark.parametrize(
    ("unit", "units", "message"),
    [
        ("g", {}, r'row 2: "mass" is in "kg", "g".\n.*under \[units\]'),
        ("l", {"mass": "kg"}, 'row 2: "mass" is in "l", which cannot be converted to "kg"'),
        ("bags", {"mass": "kg"}, "cannot be converted"),
        ("gr", {"mass": "kg"}, "cannot be converted"),
        ("9**9**9 g", {"mass": "kg"}, "cannot be converted"),
        ("", {"mass": "g"}, 'row 2: "mass" has no unit'),
    ],
)
def test_units_are_never_mixed_even_across_ingests(history, unit, units, message):
    kiln = history(lab=LAB, units=units).ingest(results(("01", "mass", 1, "kg")))
    with pytest.raises(InputError, match=message):
        kiln.ingest(results(("02", "mass", 1, unit)))


def test_the_lab_may_have_its_own_names_and_test_readings_and_verdicts(history):
    lab = {"batch": "Charge", "tests": {"M-25": "mass"}}
    qualities = [{"name": "mass", "upper": 9}, {"name": "look", "bad": "fail"}]
    text = "Charge,test,value\n1,m-25,3\n1,heat,4\n1,look,FAIL\n2,look,pass\n2,heat,\n,heat,8"
    kiln = history(lab=lab, qualities=qualities).ingest(text)
    assert kiln.values.loc["1", ["mass", "heat"]].tolist() == [3, 4]
    assert kiln.states(1) == {"1": "fail", "2": "ok"}
    assert "skipped row 7, since it names no batch" in kiln.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (results(("01", "mass", "<LOD")), 'row 2, column "value": "<LOD" is not a number'),
        (results(("01", "mass", 1, "", 1, "maybe")), 'row 2, column "status".*\n.*`void`'),
        (results(("01", "mass", 1)).replace("unit", "uom"), r'no column "unit", which \[lab\]'),
        ("lot,analysis,value\n1,mass,2", r'fits nothing.*\[lab\] has "lot", "test"'),
    ],
)
def test_a_bad_lab_file_is_refused_with_the_cause(kiln, text, message):
    with pytest.raises(InputError, match=message):
        kiln.ingest(text)


def test_a_column_of_units_is_not_passed_over(history):
    with pytest.raises(InputError, match=r'Add `unit = "UoM"` to \[lab\]'):
        history(lab={}).ingest("lot,test,value,UoM\n1,mass,2,kg\n2,mass,2000,g")
