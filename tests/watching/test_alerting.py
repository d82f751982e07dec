"""What makes an alert, worked out with no store."""

import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lotcause.inference.alerting.findings import Review
from lotcause.inference.alerting.incidents import group
from lotcause.inference.tracing import Tracer
from lotcause.report.alert_wording import incident
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Plant, Quality
from tests import oven

OVEN = Plant.model_validate(tomllib.loads(oven.PLANT))


class Arrivals:
    def __init__(self, plant=OVEN):
        self.table, self.frozen, self.incidents = BatchTable(plant, oven.batches(0)), {}, {}

    def become(self, batches):
        """The new alerts, once the plant has just these batches."""
        before, tracer = self.table, Tracer(replace(self.table, values=batches))
        self.table, earlier = tracer.history, list(self.incidents.values())
        review = Review(before, self.table, tracer, self.frozen, earlier)
        self.frozen, ids = review.frozen, self.table.values.index
        for each in group(review.findings(tracer.diagnose()), earlier, ids, tracer.network):
            found = each.grown(ids) or incident(each, review)
            self.incidents[found.alert.id] = found
        return [found.alert for found in self.incidents.values()][len(earlier) :]


def alerts(batches, *ends, plant=OVEN):
    arrivals = Arrivals(plant)
    return [alert for end in (*ends, None) for alert in arrivals.become(batches[:end])]


def test_a_healthy_plant_raises_nothing_and_only_what_matters_is_charted():
    arrivals, batches = Arrivals(), oven.batches(1500)
    assert arrivals.become(batches[:600]) == []
    frozen = arrivals.frozen
    assert arrivals.become(batches) == []
    assert list(frozen) == ["weight", "heat", "flow"]
    assert arrivals.frozen == frozen


@pytest.mark.parametrize("cause", ["heat", "flow"])
def test_one_drift_makes_one_alert_that_names_its_cause_and_not_its_symptoms(cause):
    [alert] = alerts(oven.batches(760, **{cause: (600, -2.5)}), 600, 610, 620, 680)
    assert (alert.kind, alert.direction, alert.cause, alert.defects) == ("drift", "low", cause, 0)
    assert 600 <= int(alert.batch[1:]) < 610
    assert f"Likely cause: {cause}" in alert.message


def test_a_drift_that_nothing_recorded_explains_names_no_cause():
    [alert] = alerts(oven.batches(660, weight=(600, 5)), 600, 630)
    assert (alert.parameter, alert.cause) == ("weight", None)
    assert "nothing that is recorded accounts for it" in alert.message


def test_a_drift_is_told_again_only_when_it_makes_its_first_defect():
    drift, defect = alerts(oven.batches(760, heat=(600, np.arange(160) / 12)), 600, 650, 700, 730)
    assert (drift.kind, defect.kind, defect.cause) == ("drift", "defect", "heat")
    assert drift.id in defect.message


def test_a_big_step_is_one_event_however_it_arrives():
    [alert] = alerts(oven.batches(620, heat=(600, 14)), 600, 601, 602, 605)
    assert (alert.kind, alert.batch, alert.cause) == ("defect", "B600", "heat")


def test_another_cause_or_a_return_after_calm_is_another_alert():
    twice = np.concatenate([np.full(30, 3), np.zeros(100), np.full(30, 3)])
    found = alerts(oven.batches(760, heat=(600, twice), flow=(620, -4, 640)), 600, 620, 700)
    assert [alert.cause for alert in found] == ["heat", "flow", "heat"]


def test_a_wild_value_counts_only_if_the_batch_may_be_harmed():
    batches = oven.batches(700, heat=(610, 7, 611))
    batches.loc["B690", "flow"] = 70  # the gauge's fault: the weight is as usual
    assert [(a.kind, a.batch, a.cause) for a in alerts(batches, 600)] == [("spike", "B610", "heat")]


def test_a_change_in_the_mix_of_products_is_no_drift():
    batches = oven.batches(800)
    assert alerts(pd.concat([batches[:600], batches[600:].query("grade == 'B'")]), 600) == []


def test_a_new_product_is_charted_once_it_has_a_history_of_its_own():
    batches = oven.batches(800, heat=(760, 4))
    batches.loc["B600":, "heat"] += np.where(batches["grade"][600:] == "A", 90, 60)
    batches.loc["B600":, "grade"] = "C"
    [alert] = alerts(batches, 600, 620, 760)
    assert (alert.cause, alert.conditions) == ("heat", "grade=C")


def test_history_raises_nothing_but_a_drift_that_is_still_on():
    batches = oven.batches(900, heat=(100, 12, 110), flow=(880, 3))
    assert [(a.kind, a.cause) for a in alerts(batches)] == [("drift", "flow")]


def test_history_that_comes_late_or_in_parts_raises_nothing():
    batches, arrivals = oven.batches(900, heat=(100, 12, 110)), Arrivals()
    assert arrivals.become(batches[400:]) == arrivals.become(batches) == []
    assert alerts(batches, 60) == []


def test_a_result_that_comes_late_is_news():
    batches, arrivals = oven.batches(800, heat=(600, 14, 601)), Arrivals()
    arrivals.become(batches.assign(weight=batches["weight"].drop("B600")))
    assert [(a.batch, a.cause) for a in arrivals.become(batches)] == [("B600", "heat")]


def test_more_failures_of_a_verdict_are_put_down_to_their_cause():
    plant = OVEN.model_copy(update={"qualities": (Quality(name="weight", bad=("fail",)),)})
    batches, arrivals = oven.batches(900, heat=(800, 2)), Arrivals(plant)
    batches["weight"] = np.where(batches["weight"] > 103.5, "fail", "pass")
    arrivals.table = BatchTable(plant, batches[:0])
    arrivals.become(batches[:800])
    drifts = [alert for alert in arrivals.become(batches) if alert.kind == "drift"]
    assert [(alert.cause, "weight" in alert.message) for alert in drifts] == [("heat", True)]
