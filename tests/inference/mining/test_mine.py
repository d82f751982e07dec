from collections import Counter

import numpy as np
import pytest

from lotcause.errors import InputError
from lotcause.inference.mining import held_out, mine
from lotcause.inference.mining.candidates import Candidate, apply_rule
from lotcause.inference.mining.forest import GRID
from lotcause.schema.mining import Rule
from lotcause.schema.plant import Quality
from tests.small_plants import claims_on, history_of, ordinary, plant_fault


def blamed(mined):
    return {(claim.batch, claim.cause) for claim in mined.claims}


def test_claims_name_the_planted_cause_of_each_defect():
    frame = ordinary()
    planted = {(batch, "x1") for batch in plant_fault(frame, "x1", slice(0, None, 30))}
    planted |= {(batch, "x2") for batch in plant_fault(frame, "x2", slice(7, None, 30), -8)}
    low = plant_fault(frame, "x3", slice(13, None, 30), result=-9)
    mined = mine(history_of(frame))
    assert blamed(mined) == planted | {(batch, "x3") for batch in low}
    assert {claim.batch for claim in mined.claims if claim.state == "low"} == set(low)
    for claim in mined.claims:
        assert claim.counts and claim.value > 0 and claim.probability > 0.65
        assert claim.model in [f"{settings}; p=0.65, k=1.5, n=2" for settings in GRID]
    (report,) = mined.reports
    assert (report.good, report.defects, report.claims, report.note) == (540, 60, 60, None)
    assert report.sensitivity == 1 and report.specificity > 0.95
    assert report.g_mean == pytest.approx(report.specificity**0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("rule", "causes"),
    [
        (Rule(), "ab"),
        (Rule(p=0.8), ""),
        (Rule(n=1), "a"),
        (Rule(n=5), "abc"),
        (Rule(k=1.1, n=5), "a"),
        (Rule(k=4, n=5), "abcd"),
    ],
)
def test_the_p_k_n_rule(rule, causes):
    values = [("a", 0.75), ("b", 0.6), ("c", 0.5), ("d", 0.2), ("e", 0.1)]
    candidate = Candidate("B1", "y", "high", 0.8, "forest", 0.75, values)
    assert "".join(claim.cause for claim in apply_rule([candidate], rule)) == causes


@pytest.mark.parametrize("bad", [{"p": 1}, {"p": np.nan}, {"k": 0.5}, {"n": 0}, {"n": 1.5}])
def test_a_rule_that_makes_no_sense_is_refused(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} should be"):
        Rule(**bad)


@pytest.mark.parametrize("seed", range(4))
def test_noise_gets_no_claims_even_in_thin_classes(seed):
    frame = ordinary(400, 40, seed)
    rng = np.random.default_rng(seed)
    frame["grade"] = rng.integers(50, size=400).astype(str)
    frame.loc[rng.random(400) < 0.2, "y"] = 9
    mined = mine(history_of(frame, ["grade"]), Rule(p=0))
    assert not mined.claims
    assert "does not beat chance" in mined.reports[0].note
    assert mined.reports[0].g_mean < 0.62


def test_recognising_the_product_that_fails_most_is_not_beating_chance():
    frame = ordinary()
    frame["grade"] = frame["tool"] = ["hard", "easy", "easy"] * 200
    frame.loc[(frame["grade"] == "hard") & (np.random.default_rng(1).random(600) < 0.4), "y"] = 9
    mined = mine(history_of(frame, ["grade"]))
    assert mined.reports[0].g_mean > 0.7
    assert not mined.claims


def test_parameters_that_wander_beside_a_wandering_quality_get_no_claims():
    for seed in range(12):
        frame = ordinary(600, 20, seed).cumsum()
        frame["y"] = np.where(frame["y"] > frame["y"].quantile(0.9), 9.0, 0.0)
        assert not mine(history_of(frame)).claims


def test_one_run_of_defects_with_a_clear_cause_beats_chance():
    frame = ordinary(200)
    faulty = plant_fault(frame, "x1", slice(30))
    assert blamed(mine(history_of(frame))) == {(batch, "x1") for batch in faulty}


def test_no_forest_learns_from_a_batch_that_it_scores(monkeypatch):
    frame = ordinary()
    plant_fault(frame, "x1", slice(0, None, 20))
    scored = []

    class Watched(held_out.Forest):
        def __init__(self, table, *others):
            super().__init__(table, *others)
            self.learned = set(map(bytes, table))

        def votes(self, table):
            scored.append(len(table))
            assert not self.learned & set(map(bytes, table))
            return super().votes(table)

    monkeypatch.setattr(held_out, "Forest", Watched)
    mine(history_of(frame))
    assert sum(scored) == len(frame) * len(GRID)


@pytest.mark.parametrize(
    ("defects", "note"),
    [
        (0, "It has no defects."),
        (3, "Too few high results to learn from: 3, of 6 needed."),
        (590, "Too few good batches to learn from: 10, of 30 needed."),
    ],
)
def test_too_little_to_learn_from_gets_a_reason(defects, note):
    frame = ordinary()
    plant_fault(frame, "x1", slice(defects))
    mined = mine(history_of(frame))
    assert (mined.claims, mined.reports[0].note, mined.reports[0].g_mean) == ([], note, None)


def test_constant_parameters_get_a_reason():
    frame = ordinary(parameters=1).assign(x0=1.0)
    frame.loc[frame.index[::10], "y"] = 9
    assert mine(history_of(frame)).reports[0].note == "No recorded parameter varies."


def test_a_rare_state_does_not_stop_the_common_one():
    frame = ordinary()
    high = plant_fault(frame, "x1", slice(0, None, 20))
    plant_fault(frame, "x2", [5, 6], result=-9)
    mined = mine(history_of(frame))
    assert blamed(mined) == {(batch, "x1") for batch in high}
    assert "Too few low results" in mined.reports[0].note


def test_a_blank_is_never_blamed():
    frame = ordinary()
    faulty = plant_fault(frame, "x1", slice(0, None, 10))
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)
    frame.loc[faulty[::3], "x1"] = np.nan
    claims = mine(history_of(frame)).claims
    assert not any(np.isnan(frame.loc[claim.batch, claim.cause]) for claim in claims)
    seen = frame.loc[faulty, ["x1", "y"]].dropna().index
    assert {claim.batch for claim in claims if claim.cause == "x1"} == set(seen)


@pytest.mark.parametrize("cause", ["lot", "x1"])
def test_a_category_of_200_levels_is_blamed_only_when_it_is_the_cause(cause):
    frame = ordinary(2000)
    frame["lot"] = [f"L{lot}" for lot in np.random.default_rng(0).integers(199, size=2000)]
    faulty = plant_fault(frame, cause, slice(0, None, 50), "L199" if cause == "lot" else 8)
    assert blamed(mine(history_of(frame))) == {(batch, cause) for batch in faulty}


def test_a_verdict_is_mined_even_when_most_batches_fail():
    frame = ordinary()
    frame["y"] = np.where(frame["x4"] > -0.7, "reject", "pass")
    mined = mine(history_of(frame, qualities=[Quality(name="y", bad="reject")]))
    causes = Counter((claim.cause, claim.state) for claim in mined.claims)
    assert causes["x4", "fail"] > 0.9 * max(causes.total(), mined.reports[0].defects)


def test_the_cause_is_found_among_a_thousand_parameters():
    frame = ordinary(300, 1000)
    faulty = plant_fault(frame, "x777", slice(0, None, 15))
    assert blamed(mine(history_of(frame))) == {(batch, "x777") for batch in faulty}


def two_causes_together():
    frame = ordinary()
    plant_fault(frame, "x2", slice(0, None, 15), 3)
    return frame, plant_fault(frame, "x1", slice(0, None, 15), 4)


def test_tuning_widens_the_rule_to_reach_confirmed_causes():
    frame, faulty = two_causes_together()
    confirmed = claims_on("x2", faulty, "lab", status="confirmed")
    mined = mine(history_of(frame), Rule(k=1), tune=True, known=confirmed)
    assert mined.tuning.against == "confirmed causes"
    assert mined.rule.k > 1 and mined.tuning.mrr > mined.tuning.mrr_before
    assert mined.claims == mine(history_of(frame), mined.rule).claims


def test_a_confirmed_cause_does_not_help_to_find_itself():
    frame, faulty = two_causes_together()
    confirmed = claims_on("x5", faulty, "lab", status="confirmed")
    assert mine(history_of(frame), tune=True, known=confirmed).tuning.mrr < 0.4


def test_with_few_confirmed_causes_tuning_follows_the_published_protocol():
    frame, faulty = two_causes_together()
    confirmed = claims_on("x2", faulty[:5], "lab", status="confirmed")
    tuning = mine(history_of(frame), tune=True, known=confirmed).tuning
    assert tuning.against == "held-out mined claims"
    assert tuning.mrr >= tuning.mrr_before > 0.5


def test_with_no_claims_tuning_leaves_the_rule(caplog):
    mined = mine(history_of(ordinary()), tune=True)
    assert (mined.rule, mined.tuning) == (Rule(), None)
    assert "too few claims to tune" in caplog.text


def test_the_wide_search_tries_other_forests():
    frame = ordinary(90)
    faulty = plant_fault(frame, "x1", slice(0, None, 6))
    mined = mine(history_of(frame), wide=True)
    assert blamed(mined) == {(batch, "x1") for batch in faulty}
    assert all("trees=100" in claim.model for claim in mined.claims)
