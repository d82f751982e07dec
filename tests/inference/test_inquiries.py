"""What-if, what changed, and related batches."""

import numpy as np
import pytest

from lotcause.errors import InputError
from lotcause.inference.changes import changes
from lotcause.inference.related import related
from lotcause.inference.tracing import Tracer
from lotcause.inference.what_if import what_if
from tests.plants import chain, noise, table


@pytest.fixture(scope="module")
def tracer():
    return Tracer(table(chain()))


def test_what_if_follows_a_change_through_the_readings(tracer):
    columns = chain()
    for row in range(10, 1500, 100):
        [answer] = what_if(tracer, f"b{row}", [], {"Heat": "203"})
        true = columns["y"][row] + 1.3 * (203 - columns["heat"][row])
        assert answer.predicted == pytest.approx(true, abs=1)
        assert answer.low < true < answer.high < answer.low + 8


def test_a_late_cause_is_contained_in_the_batches_that_it_reaches():
    own = noise(12, feed=range(10, 1500, 100), y=[])
    history = table({**own, "y": own["y"] + 1.2 * np.roll(own["feed"], 4)})
    found = related(Tracer(history), "b114", {}, history.values.index, similar=0)
    reached = {f"b{row + 4}": own["feed"][row] for row in range(10, 1500, 100) if row != 110}
    assert {each.batch: each.value for each in found if each.value > 5} == reached
    assert all(each.value > 3 for each in found)


def test_making_the_cause_normal_mends_the_batch_and_a_bystander_does_not(tracer):
    [mended], [same] = (what_if(tracer, "b110", [name], {}) for name in ("heat", "hum"))
    assert mended.chance_in_specification > 0.95
    assert same.predicted == pytest.approx(same.actual, rel=1e-5)
    assert same.chance_in_specification < 0.05


def test_a_value_beyond_the_history_is_flagged(tracer):
    assert what_if(tracer, "b110", [], {"heat": 180})[0].beyond_history == ("heat",)


@pytest.mark.parametrize(
    ("normal", "values", "message"),
    [
        (["heet"], {}, 'Did you mean "heat"'),
        ([], {"heat": "warm"}, "needs a number"),
        ([], {"heat": "nan"}, "too far"),
        (["heat"], {"heat": 200}, "both normal and set"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(tracer, normal, values, message):
    with pytest.raises(InputError, match=message):
        what_if(tracer, "b110", normal, values)


def test_what_if_on_a_verdict_gives_a_chance():
    own, lots = noise(1, y=[]), np.array(["a", "b", "b", "c"] * 375)
    failed = np.where(own["y"] + 4 * (lots == "c") > 2.5, "fail", "pass")
    tracer = Tracer(table({"lot": lots, "y": failed}, quality={"bad": "fail"}))
    [answer] = what_if(tracer, "b3", [], {"lot": "A"})
    assert (answer.state, answer.predicted) == ("fail", None)
    assert answer.chance_in_specification > 0.9


def test_changes_name_the_shift_and_the_cause_of_the_rise_but_not_its_followers():
    columns, late = chain(), np.arange(1500) >= 1200
    columns["heat"], columns["flow"] = columns["heat"] + 5 * late, columns["flow"] + 5 * late
    columns["y"] = columns["y"] + 6.5 * late
    columns["crew"] = np.where(late & (np.arange(1500) % 2 == 0), "new", "old")
    history = table(columns)
    found = changes(Tracer(history), history.values.index[late], history.values.index[~late])
    rate, cause = found[:2]
    assert rate.after == pytest.approx(np.mean(np.abs(columns["y"][late]) > 8), rel=1e-4)
    assert rate.p_value < 1e-6
    assert (cause.name, cause.share_of_rise > 0.8) == ("heat", True)
    assert sum(c.share_of_rise for c in found if c.what == "cause") == pytest.approx(1, abs=0.01)
    [shift] = [change for change in found if change.what == "parameter"]
    assert shift.name == "heat"
    assert (shift.after - shift.before, shift.effect) == pytest.approx((5, 6.5), abs=0.7)
    assert {change.name for change in found if change.what == "mix"} == {"crew=new", "crew=old"}


def test_a_steady_process_shows_no_change(tracer):
    ids = tracer.history.values.index
    found = changes(tracer, ids[1000:], ids[:1000])
    assert {change.what for change in found} == {"defect rate", "cause"}
    assert found[0].p_value > 0.05


def test_the_containment_list_includes_batches_that_passed():
    history = table(chain(), quality={"upper": 12.5})
    ids = history.values.index
    found = related(Tracer(history), "b110", {"slab 4": ["b110", "b111"]}, ids, similar=3)
    shared = {each.batch: each.status for each in found if each.relation == "same cause"}
    assert set(shared) == {f"b{row}" for row in range(10, 1500, 100)} - {"b110"}
    assert set(shared.values()) == {"in specification", "out of specification"}
    assert [(e.batch, e.shared) for e in found if e.relation == "same parent"] == [
        ("b111", "slab 4")
    ]
    own_flow = history.values.flow - (history.values.heat - 200)
    for each in (each for each in found if each.relation == "similar"):
        assert each.status == "in specification"
        assert own_flow[each.batch] == pytest.approx(own_flow["b110"], abs=0.7)
