"""Regions, lots and derived parameters, on other seeds than the benchmark's."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from lotcause.inference.changes import changes
from lotcause.inference.related import related
from lotcause.inference.tracing import Tracer
from lotcause.inference.what_if import what_if
from lotcause.schema.claims import Claim
from lotcause.simulate.situations import SITUATIONS, nothing_matters, staged
from tests.plants import diagnoses, first, noise, table

FAILS = {"bad": ["fail"]}


def verdicts(failed):
    return np.where(failed, "fail", "pass")


def hot_and_dry(measured=True, batches=1500):
    own = noise(1, batches, heat=[], damp=[], hum=[], y=[])
    inside = (own["heat"] > 0.8) & (own["damp"] < -0.8)
    columns = {**own, "heat": 80 + 2 * own["heat"]}
    if measured:
        return table({**columns, "y": own["y"] + 8 * inside}, quality={"upper": 4.5}), inside
    return table({**columns, "y": verdicts(inside)}, quality=FAILS), inside


def one_bad_machine(measured=True):
    rng = np.random.default_rng(2)
    product, machine = rng.choice(list("abcd"), 1500), rng.choice(["M1", "M2", "M3"], 1500)
    inside = (product == "b") & (machine == "M2")
    y = rng.standard_normal(1500) + 8 * inside if measured else verdicts(inside)
    columns = {"product": product, "machine": machine, "hum": rng.standard_normal(1500), "y": y}
    return table(
        columns, quality={"upper": 4.5} if measured else FAILS, conditions=["product"]
    ), inside


def ids(mask):
    return {f"b{row}" for row in np.flatnonzero(mask)}


def same_cause(tracer, batch):
    found = related(tracer, batch, {}, tracer.history.values.index, similar=0)
    return {each.batch for each in found} | {batch}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_planted_cause_explains_its_defects(situation):
    hits = []
    for seed in (512, 523):  # one measured and one pass or fail, both small
        simulation = SITUATIONS[situation](seed)
        for found in Tracer(simulation.table).diagnose():
            planted = simulation.truth.get((found.batch, found.quality), set()) - {"(unexplained)"}
            hits += [found.verdict == "explained" and first(found) in planted] * bool(planted)
    assert len(hits) > 30
    assert np.mean(hits) >= 0.9


def test_where_nothing_matters_drift_and_shifts_establish_next_to_nothing():
    plants = (staged(nothing_matters, seed).table for seed in range(500, 520))
    standings = [{driver.standing for driver in Tracer(plant).drivers()} for plant in plants]
    assert sum("established" in own for own in standings) <= 1


def test_a_driver_gives_its_rule_in_the_plants_units_with_the_true_counts():
    history, inside = hot_and_dry()
    history = replace(history, plant=history.plant.model_copy(update={"units": {"heat": "°C"}}))
    [driver] = Tracer(history).drivers()
    above, below = map(float, re.fullmatch(r"heat > (.+) °C and damp < (.+)", driver.rule).groups())
    assert (driver.parameters, driver.standing) == (("heat", "damp"), "established")
    held = (history.values["heat"] > above) & (history.values["damp"] < below)
    failed = history.values["y"] > 4.5
    assert (held != inside).sum() <= 1
    assert (driver.batches, driver.defects) == (held.sum(), (held & failed).sum())
    assert driver.rate_elsewhere == pytest.approx(failed[~held].mean(), abs=1e-4)
    interval = binomtest(driver.defects, driver.batches).proportion_ci(method="wilson")
    assert (driver.rate_low, driver.rate_high) == pytest.approx(interval, abs=0.01)
    assert (sum(driver.breakdown.tested), sum(driver.breakdown.failed)) == (1500, failed.sum())


def test_both_parameters_of_a_region_are_causes_together():
    history, inside = hot_and_dry()
    one, other = diagnoses(history)[min(ids(inside))].causes[:2]
    assert {one.name, other.name} == {"heat", "damp"}
    assert (one.basis, one.together_with, other.together_with) == (
        "region",
        (other.name,),
        (one.name,),
    )
    assert min(one.probability, other.probability) > 0.9
    assert one.group != other.group


def test_a_result_far_beyond_what_a_region_does_is_not_put_down_to_it():
    history, inside = hot_and_dry()
    history.values.loc[batch := min(ids(inside)), "y"] = 40
    assert first(diagnoses(history)[batch]) == "(unexplained)"


def test_a_disturbed_parent_takes_the_blame_for_pushing_a_batch_into_a_region():
    own = noise(3, 3000, feed=range(7, 3000, 83), heat=[])
    heat = 0.5 * own["feed"] + own["heat"]
    steps = [{"settings": ["feed"]}, {"readings": ["heat"]}]
    found = diagnoses(table({**own, "heat": heat, "y": verdicts(heat > 1.9)}, steps, FAILS))
    pushed = [first(each) for batch, each in found.items() if int(batch[1:]) % 83 == 7]
    others = [first(each) for batch, each in found.items() if int(batch[1:]) % 83 != 7]
    assert pushed.count("feed") > 0.9 * len(pushed) > 25
    assert others.count("heat") > 0.9 * len(others) > 90


def test_two_columns_that_say_the_same_share_a_region_and_its_probability():
    own = noise(4, heat=[], hum=[])
    history = table(
        {**own, "copy": 2 * own["heat"], "y": verdicts(own["heat"] > 1.5)}, quality=FAILS
    )
    found = list(diagnoses(history).values())
    assert {each.verdict for each in found} == {"explained"}
    for each in found:
        assert {cause.name for cause in each.causes if cause.group == 1} == {"heat", "copy"}
        assert each.causes[0].probability < 0.6


def test_a_link_that_an_expert_forbids_is_in_no_rule():
    history, _ = hot_and_dry()
    forbidden = Claim("damp", "manual", effect="y", stance="refutes", status="confirmed")
    assert all("damp" not in driver.parameters for driver in Tracer(history, [forbidden]).drivers())


def test_a_lot_that_changes_near_a_shift_is_no_cause_but_one_that_matches_at_both_ends_is():
    rows, own = np.arange(1500), noise(5, hum=[], y=[])
    columns = {**own, "lot": np.char.add("L", (rows // 50).astype(str))}
    for harm, cause in (((rows >= 712) & (rows < 771), "(unexplained)"), (rows // 50 == 14, "lot")):
        found = diagnoses(table({**columns, "y": own["y"] + 8 * harm}, quality={"upper": 4.5}))
        assert {first(each) for each in found.values()} == {cause}


def test_a_property_is_the_cause_across_many_lots_and_not_in_one():
    rng, lot = np.random.default_rng(6), np.arange(3000) // 10
    damp = rng.standard_normal(300)
    columns = {"lot": np.char.add("L", lot.astype(str)), "damp": damp[lot]}
    for bad, cause in ((damp > 1.4, "damp"), (damp == damp.max(), "lot")):
        history = table({**columns, "y": verdicts(bad[lot])}, quality=FAILS, time=None)
        assert Tracer(history).drivers()[0].parameters == (cause,)


def test_lots_that_each_move_a_result_a_little_are_a_driver():
    rng, lot = np.random.default_rng(7), np.arange(1200) // 5
    y = 0.6 * rng.standard_normal(240)[lot] + rng.standard_normal(1200)
    columns = {"lot": np.char.add("L", lot.astype(str)), "hum": rng.standard_normal(1200), "y": y}
    [driver] = Tracer(table(columns, quality={"upper": 2.4})).drivers()
    assert (driver.parameters, driver.basis, driver.standing) == (("lot",), "lot", "established")


def test_each_defect_code_has_its_own_drivers_and_causes():
    own = noise(8, 3000, heat=range(5, 3000, 41), clamp=[], luck=[])
    burn = (own["heat"] > 5) & (own["luck"] > -0.5)
    codes = np.select([burn, own["clamp"] < -1.2], ["Burn", "flash"], "ok")
    del own["luck"]
    tracer = Tracer(table({**own, "y": codes}, quality={"bad": ["burn", "flash"]}))
    assert {(d.defect, d.parameters) for d in tracer.drivers()} == {
        ("burn", ("heat",)),
        ("flash", ("clamp",)),
    }
    found = tracer.diagnose()
    assert {(each.code, first(each)) for each in found} == {("Burn", "heat"), ("flash", "clamp")}
    assert any(own["heat"][int(each.batch[1:])] > 5 for each in found if each.code == "flash")


def test_a_defect_that_is_not_explained_shows_the_leads_that_hold_for_it():
    history, _ = hot_and_dry(measured=False)
    tracer = Tracer(history)
    leads = [replace(f, driver=replace(f.driver, standing="lead")) for f in tracer.network.findings]
    found = Tracer(history, network=lambda *_: replace(tracer.network, findings=leads)).diagnose()
    assert "explained" not in {each.verdict for each in found}
    assert all(any(c.standing == "lead" and c.rule for c in each.causes) for each in found)


@pytest.mark.parametrize("time", [None, "at"])
def test_the_order_of_the_rows_changes_nothing(time):
    history, _ = hot_and_dry(measured=False)
    values = history.values.assign(
        at=pd.Timestamp("2026") + pd.to_timedelta(np.arange(1500) // 7, "D")
    )
    plant = history.plant.model_copy(update={"ordered_by": time})
    orders = values.sort_values("y"), values.sample(frac=1, random_state=0)
    one, other = (Tracer(replace(history, plant=plant, values=own)) for own in orders)
    assert one.diagnose() == other.diagnose()
    assert one.drivers() == other.drivers()


def test_a_selection_has_drivers_of_its_own():
    history, _ = one_bad_machine()
    tracer, product = Tracer(history), history.values["product"]
    assert [d.rule for d in tracer.drivers()] == ["machine is M2 and product is b"]
    assert [d.rule for d in tracer.drivers(product.index[product == "b"])] == ["machine is M2"]
    assert tracer.drivers(product.index[product == "a"]) == []


@pytest.mark.parametrize("measured", [True, False])
def test_what_if_knows_the_change_that_cures_and_the_one_that_spoils(measured):
    history, inside = one_bad_machine(measured)
    tracer, values = Tracer(history), history.values

    def chance(batch, machine):
        return what_if(tracer, batch, (), {"machine": machine})[0].chance_in_specification

    bad, good = min(ids(inside)), values.query("product == 'b' and machine == 'M1'").index[0]
    other = values.query("product == 'a' and machine == 'M1'").index[0]
    assert min(chance(bad, "m1"), chance(other, "M2")) > 0.9
    assert max(chance(bad, "M2"), chance(good, "M2")) < 0.1


@pytest.mark.parametrize("measured", [True, False])
def test_what_if_needs_only_one_parameter_of_a_pair_to_leave_the_region(measured):
    history, inside = hot_and_dry(measured)
    tracer, batch = Tracer(history), min(ids(inside))
    cured, normal, idle = (
        what_if(tracer, batch, *asked)[0].chance_in_specification
        for asked in (((), {"heat": 80}), (["damp"], {}), (["hum"], {}))
    )
    assert cured > 0.9 and 0.65 < normal < 0.95 and idle < 0.1


def test_related_holds_the_batches_under_the_rule_and_of_many_bad_lots_only_its_own():
    history, inside = one_bad_machine()
    assert same_cause(Tracer(history), min(ids(inside))) == ids(inside)
    cavity = np.random.default_rng(9).integers(100, size=2000) * 1.0
    history = table({"cavity": cavity, "y": verdicts(np.isin(cavity, [7, 31, 90]))}, quality=FAILS)
    assert same_cause(Tracer(history), min(ids(cavity == 31))) == ids(cavity == 31)


@pytest.mark.parametrize("smooth", [True, False])
def test_related_on_a_worn_tool_holds_only_the_end_of_its_life(smooth):
    own, life = noise(10, 3000, wear=[], y=[]), np.arange(3000) % 250 / 250
    y = own["y"] + (9 * life if smooth else 13 * (life > 0.92))
    tracer = Tracer(table({"wear": 12 * life + 0.4 * own["wear"], "y": y}, quality={"upper": 9}))
    found = [
        each for each in tracer.diagnose() if first(each) == "wear" and each.verdict == "explained"
    ]
    held = same_cause(tracer, found[len(found) // 2].batch)
    assert len(held) < 0.27 * 3000
    assert np.mean([each.batch in held for each in found]) > 0.85


def test_changes_names_the_tool_that_went_bad():
    rng, rows = np.random.default_rng(11), np.arange(1500)
    chamber = rng.choice(list("ABCDEF"), 1500)
    history = table(
        {"chamber": chamber, "y": verdicts((chamber == "C") & (rows > 1200))}, quality=FAILS
    )
    index = history.values.index
    found = {change.what: change for change in changes(Tracer(history), index[1200:], index[:1200])}
    assert (found["cause"].name, found["cause"].share_of_rise) == ("chamber", 1)
    assert found["driver"].name.startswith("chamber is C since batch b12")
