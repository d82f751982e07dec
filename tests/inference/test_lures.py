"""Situations in which the plainest suspect is the wrong one, on seeds that no fit has seen."""

from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

from lotcause.inference.evaluation import calibration_error, forecasts
from lotcause.inference.tracing import Tracer
from lotcause.inference.what_if import what_if
from lotcause.report.explanation import explain
from lotcause.schema.claims import Claim
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.simulate.lures import LURES
from lotcause.simulate.situations import SITUATIONS
from tests.plants import chain, diagnoses, first, noise, table

SEEDS = (512, 523, 611, 616)
GUARDED = [*(name for name in LURES if name != "plant-wide upset"), "cliff", "lots of twenty"]


@cache
def traced(kind):
    simulations = [(LURES | SITUATIONS)[kind](seed) for seed in SEEDS]
    return [(Tracer(each.table).diagnose(), each.truth) for each in simulations]


def firsts(kind):
    """Each defect's first cause, with the causes that were planted."""
    return [
        (found.causes[0], truth.get((found.batch, found.quality), set()))
        for defects, truth in traced(kind)
        for found in defects
    ]


@pytest.mark.parametrize("kind", GUARDED)
def test_it_is_right_and_hardly_ever_sure_and_wrong(kind):
    known = [(cause, planted) for cause, planted in firsts(kind) if planted]
    assert fmean(cause.name in planted for cause, planted in known) >= 0.9
    wrong = (c.name not in {UNEXPLAINED, *planted} and c.probability >= 0.8 for c, planted in known)
    assert fmean(wrong) <= 0.02


@pytest.mark.parametrize("kind", GUARDED)
def test_probabilities_come_true_on_each_kind_of_plant(kind):
    said = [row for defects, truth in traced(kind) for row in forecasts(defects, truth)]
    assert len(said) > 100
    # Where nothing matters, `(unexplained)` is always right, and is given only about 0.95.
    assert calibration_error(said) <= (0.06 if kind == "nothing matters" else 0.05)


def test_an_upset_of_the_whole_plant_is_laid_on_what_moved_first():
    simulation = LURES["plant-wide upset"](6)
    found = [d for d in Tracer(simulation.table).diagnose() if d.causes[0].name != UNEXPLAINED]
    assert fmean(first(d) in simulation.truth[d.batch, d.quality] for d in found) > 0.9
    assert "Much of the plant was off at once" in found[len(found) // 2].causes[0].check


def test_going_without_the_remedy_would_have_been_worse():
    tracer = Tracer(LURES["operator"](512).table)
    values = tracer.history.values
    helped = next(
        d for d in tracer.diagnose() if values.additive[d.batch] > values.additive.median()
    )
    [answer] = what_if(tracer, helped.batch, ["additive"], {})
    assert answer.predicted > answer.actual
    assert answer.chance_in_specification < 0.1


def test_two_faults_on_one_chain_are_both_likely():
    both, found_both = range(60, 600, 60), []
    for seed in range(6):
        own = noise(seed, 600, a=range(15, 600, 60), b=range(35, 600, 60), y=[])
        own["a"][both] += 6
        own["b"][both] += 6
        columns = {"a": own["a"], "b": (b := own["a"] + own["b"]), "y": b + 0.3 * own["y"]}
        found = diagnoses(table(columns, quality={"upper": 7}))
        likely = ({c.name for c in found[f"b{row}"].causes if c.probability > 0.4} for row in both)
        found_both += [names == {"a", "b"} for names in likely]
    assert fmean(found_both) > 0.8


def test_a_reading_is_said_to_be_one_and_a_setting_is_not():
    steps = [{"settings": ["heat"]}, {"readings": ["flow", "hum"]}]
    found = diagnoses(table(chain(), steps))
    assert (first(found["b10"]), found["b10"].causes[0].check) == ("heat", None)
    assert "flow is a reading, so it may only stand in" in " ".join(explain(found["b20"], {}))


def test_twins_name_the_trial_that_would_tell_them_apart():
    own = noise(0, left=range(10, 1500, 100), right=[], y=[])
    columns = {**own, "right": own["left"] + 0.05 * own["right"], "y": 1.3 * own["left"] + own["y"]}
    cause = diagnoses(table(columns))["b10"].causes[0]
    assert cause.probability < 0.8
    assert f"move {cause.name} alone in a trial" in cause.check


def test_scatter_that_adds_up_is_ordinary_but_never_beside_a_wild_reading():
    own = noise(4, 4000, a=[], b=[], c=[], d=[], hum=[], y=[])
    own["y"] = own["a"] + own["b"] + own["c"] + own["d"] + 0.4 * own["y"]
    calm = diagnoses(table(own, quality={"upper": 5}))
    ordinary = [batch for batch, found in calm.items() if found.verdict == "ordinary variation"]
    assert len(ordinary) > 0.7 * len(calm)
    own["hum"][int(ordinary[0][1:])] = 15
    assert diagnoses(table(own, quality={"upper": 5}))[ordinary[0]].verdict == "unexplained"


def test_a_large_defect_whose_cause_is_rejected_is_unexplained():
    rejection = Claim(cause="heat", source="Li Wei", quality="y", batch="b10", status="rejected")
    found = diagnoses(table(chain()), [rejection])["b10"]
    assert (found.verdict, first(found)) == ("unexplained", UNEXPLAINED)


@pytest.mark.parametrize("time", ["made_at", None])
@pytest.mark.parametrize("kind", ["controller", "alarm flags"])
def test_the_order_of_the_rows_changes_nothing(kind, time):
    history = LURES[kind](523).table
    values = history.values if time else history.values.drop(columns="made_at")
    history = replace(
        history, plant=history.plant.model_copy(update={"ordered_by": time}), values=values
    )
    by_result = values.iloc[np.argsort(pd.factorize(values["result"], sort=True)[0], kind="stable")]
    one, other = (Tracer(replace(history, values=own)) for own in (values, by_result))
    assert one.diagnose() == other.diagnose()
    assert one.drivers() == other.drivers()
