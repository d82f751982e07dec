import numpy as np
import pytest

from lotcause.learn.conformal import bound
from lotcause.learn.prediction import Predictor
from tests.learn.plants import columns, fit


def predict(history, new, coverage=0.9):
    rows = new.drop(columns="y").reset_index(drop=True)
    return Predictor(*fit(history)).predict(rows, list(new.index), coverage)


def test_a_bound_is_the_conformal_rank_and_a_group_has_one_vote():
    scores = np.arange(1.0, 20)
    assert bound(scores, np.arange(19), 0.9) == 18
    assert bound(scores, np.arange(19), 0.96) == np.inf
    assert bound(np.r_[np.zeros(500), scores], np.r_[np.full(500, -1), np.arange(19)], 0.9) == 18


def test_intervals_cover_where_the_noise_is_small_and_where_it_is_large(few_families):
    frame = columns(4000)
    noisy = frame.x1.to_numpy() > 0
    frame["y"] = 3 * frame.x0 + np.where(noisy, 2, 0.3) * frame.y
    found = predict(frame[:1000], frame[1000:])
    lower, upper = np.array([(each.lower, each.upper) for each in found]).T
    covered = frame.y[1000:].between(lower, upper)
    for part in (noisy[1000:], ~noisy[1000:]):
        assert covered[part].mean() == pytest.approx(0.9, abs=0.05)
    assert np.mean([each.outside for each in found]) < 0.04


def test_a_verdict_gets_a_chance_and_rare_failures_are_not_passed(few_families):
    frame = columns(4000)
    fails = 2 * frame.x0 + frame.y > 3
    frame["y"] = np.where(fails, "FAIL", "good")
    found = predict(frame[:1000], frame[1000:])
    chances, outcomes = map(np.array, zip(*((p.predicted, p.outcome) for p in found), strict=True))
    assert 0 <= chances.min() < chances.max() <= 1
    assert chances.mean() == pytest.approx(fails.mean(), abs=0.02)
    assert np.mean(outcomes[fails[1000:]] == "pass") < 0.15
    assert np.mean(outcomes[~fails[1000:]] == "pass") > 0.7


def test_a_column_that_the_model_passed_over_can_still_put_a_row_outside(few_families):
    frame = columns(200)
    frame = frame.assign(x1=frame.x0 + 0.1 * frame.x1, x2=5.0, y=frame.x0 + 0.01 * frame.y)
    new = frame[:3].assign(x0=1.0, x1=[1.0, -1.0, 1.0], x2=[5.0, 5.0, 6.0], x3=0.0)
    usual, untied, never_moved = (each.reason for each in predict(frame, new))
    assert usual == ""
    assert "x1 -1" in untied
    assert never_moved == "x2 is 6, and the data has 5 to 5"


def test_too_few_settings_claim_only_the_coverage_that_they_allow(few_families, caplog):
    frame = columns(12)
    [found] = predict(frame, frame[:1], coverage=0.99)
    assert found.coverage == pytest.approx(12 / 13, abs=0.001)
    assert 1 < found.upper - found.predicted < 4
    assert "cover only 0.923" in caplog.text
