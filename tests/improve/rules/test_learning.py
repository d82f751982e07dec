import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from lotcause.improve.rules.conditions import roundest
from lotcause.improve.rules.events import find_events
from lotcause.improve.rules.learning import learn_rules
from lotcause.improve.rules.scores import score
from lotcause.simulate.operators import Operator, cold_mill, gearbox


def learned_from(log, setting):
    return learn_rules(find_events(log.set_index(log.columns[0]), setting), "log.csv")


def thresholds(learned, column):
    return {r.action: c.value for r in learned.rules for c in r.conditions if c.column == column}


def test_the_gearbox_gives_its_thresholds_back_in_two_rules():
    learned = learned_from(gearbox(11, up=2_870, down=1_330, driver=(driver := Operator())), "gear")
    assert learned.events == driver.events == sum(rule.support for rule in learned.rules)
    assert learned.f1 >= 0.98
    assert thresholds(learned, "rpm") == pytest.approx({"raise": 2_870, "lower": 1_330}, rel=0.005)
    assert thresholds(learned, "gear") == {"raise": 4, "lower": 2}
    assert learned.reaction == (0, 0, 0)


def test_a_slow_roller_gives_thresholds_and_not_the_force_that_the_moves_cause():
    learned = learned_from(cold_mill(12, 6_000, roller=Operator((2, 2), 6)), "roll_gap")
    assert set(learned.needed) == {"thickness_error", "speed"}
    found = thresholds(learned, "thickness_error")
    assert found == pytest.approx({"raise": -9, "lower": 12}, abs=0.2)
    assert learned.reaction[:2] == (2, 2)


def test_a_category_is_switched_by_thresholds_of_its_own():
    level, pump, rows = 50.0, "off", []
    for second, flow in enumerate(np.random.default_rng(0).uniform(0, 4, 2_500)):
        level += flow if pump == "on" else -flow
        rows.append((second, pump, level))
        pump = "on" if level < 20 else "off" if level > 85 else pump
    learned = learned_from(pd.DataFrame(rows, columns=["t", "pump", "level"]), "pump")
    assert {rule.in_words("pump") for rule in learned.rules} == {
        "Switch pump to on when level is below 20 and pump is off.",
        "Switch pump to off when level is above 85 and pump is on.",
    }


def test_what_a_change_causes_earns_no_rule():
    random = np.random.default_rng(0)
    moves = random.choice([-1, 0, 1], 1_500, p=[0.02, 0.96, 0.02])
    log = pd.DataFrame({"t": range(1_500), "feed": moves.cumsum(), "jolt": moves})
    learned = learned_from(log.assign(heat=random.normal(size=1_500)), "feed")
    assert not learned.rules
    assert "beats chance" in learned.refusal


def test_a_few_events_give_no_rule_and_no_score():
    learned = learned_from(gearbox(0, 400), "gear")
    assert (learned.rules, learned.f1) == ((), None)
    assert learned.refusal.startswith("Too few events")


def test_scores_agree_with_scikit_learn_and_a_perfect_one_is_not_certain():
    random = np.random.default_rng(0)
    done = random.choice(3, 4_000, p=[0.9, 0.05, 0.05])
    advised = np.where(random.random(4_000) < 0.1, random.choice(3, 4_000), done)
    found = {name: part.value for name, part in score(done, advised).items()}
    known = metrics.precision_recall_fscore_support(done, advised, labels=[1, 2], average="micro")
    assert [found["precision"], found["recall"], found["f1"]] == pytest.approx(known[:3])
    assert found["specificity"] == pytest.approx(metrics.recall_score(done == 0, advised == 0))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(done, advised))
    events = int((done > 0).sum())
    assert score(done, done)["recall"].low == pytest.approx(
        binomtest(events, events).proportion_ci().low
    )


@pytest.mark.parametrize(
    ("low", "high", "round_one"),
    [(2_991, 3_004, 3_000), (0.1234, 0.1271, 0.125), (-9.1, -8.9, -9), (-1, 3, 0), (141, 163, 150)],
)
def test_a_threshold_is_the_roundest_number_that_fits(low, high, round_one):
    assert roundest(low, high) == round_one


def test_a_unit_as_small_as_a_vacuum_changes_nothing():
    log = gearbox(2, 3_000)[["seconds", "gear", "rpm"]]
    found = thresholds(learned_from(log.assign(rpm=log["rpm"] * 1e-12), "gear"), "rpm")
    assert found == pytest.approx({"raise": 3.1e-9, "lower": 1.45e-9}, rel=0.01)
