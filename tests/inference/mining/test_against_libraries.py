import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lotcause.inference.mining.forest import GRID, Forest
from lotcause.inference.mining.smote import borderline, synthesise
from lotcause.inference.mining.validation import calibrate, chance_of, deal_folds, probability


@pytest.fixture
def groups():
    rng = np.random.default_rng(0)
    return rng.normal(1.2, 1, (40, 4)), rng.normal(0, 1, (300, 4))


def test_shap_values_are_those_of_the_shap_package(groups):
    import lightgbm
    import shap

    table = np.vstack(groups)
    table[::7, 1] = np.nan
    forest = Forest(table, np.arange(340) < 40, GRID[0])
    # Given LightGBM's own model, shap would only hand the work back to it.
    explainer = shap.TreeExplainer(lightgbm.Booster(model_str=forest.booster.model_to_string()))
    explainer.model.model_type = "internal"
    summed = explainer.shap_values(table, check_additivity=False)
    found = forest.shap(table)
    assert found == pytest.approx(summed / GRID[0].trees, abs=1e-9)
    assert np.ptp(forest.votes(table) - found.sum(axis=1)) < 1e-9 < np.ptp(found)


def test_the_border_is_the_one_that_imbalanced_learn_finds(groups):
    from imblearn.over_sampling import BorderlineSMOTE

    peer = BorderlineSMOTE(random_state=0)
    peer.fit_resample(np.vstack(groups), [1] * 40 + [0] * 300)
    assert 0 < len(borderline(*groups)) < 40
    assert borderline(*groups).tolist() == peer.in_danger_indices[1].tolist()


def test_new_rows_balance_the_groups_and_mix_only_numbers(groups):
    rare, common = groups
    rare[:, 3], common[:, 3] = np.arange(40) % 2, np.arange(300) % 2
    made = synthesise(rare, common, np.array([True] * 3 + [False]), np.random.default_rng(0))
    assert len(made) == 260 and set(made[:, 3]) == {0, 1}
    assert len(np.unique(made[:, 0])) == 260
    assert (made >= rare.min(axis=0)).all() and (made <= rare.max(axis=0)).all()


def test_calibration_is_a_logistic_regression_with_equal_priors():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    is_defect = rng.random(20_000) < 0.1
    votes = rng.beta(1 + is_defect, 8)
    peer = LogisticRegression(C=1e9, class_weight="balanced").fit(votes[:, None] ** 0.5, is_defect)
    expected = peer.predict_proba(votes[:, None] ** 0.5)[:, 1]
    assert probability(votes, calibrate(votes, is_defect)[0]) == pytest.approx(expected, abs=0.005)


def test_the_test_of_chance_is_mann_whitney_with_twice_the_variance():
    from scipy.stats import mannwhitneyu, norm

    rng = np.random.default_rng(0)
    is_defect = rng.random(5_000) < 0.05
    votes = (rng.normal(size=5_000) + 0.3 * is_defect).round(1)
    peer = mannwhitneyu(votes[is_defect], votes[~is_defect], alternative="greater").pvalue
    found = chance_of(votes, is_defect, np.zeros(5_000, int))
    assert norm.isf(found) == pytest.approx(norm.isf(peer) / 2**0.5, rel=0.02)


def test_series_that_merely_drift_seldom_beat_chance():
    rng = np.random.default_rng(0)
    drifts = np.repeat(rng.normal(size=(200, 2, 30)), 30, axis=2)
    chances = [chance_of(votes, other > 1, np.zeros(900, int)) for votes, other in drifts]
    assert np.mean(np.less(chances, 0.01)) <= 0.02


def test_folds_are_even_and_keep_neighbours_together():
    folds = deal_folds([np.arange(120), np.arange(120, 126)], 127)
    assert np.bincount(folds[:120]).tolist() == [40, 40, 40]
    assert np.count_nonzero(np.diff(folds[:120])) == 2
    assert folds[120:].tolist() == [0, 0, 1, 1, 2, 2, -1]


MINE = """
import sys
from lotcause.inference.mining import mine
from tests.small_plants import history_of, ordinary, plant_fault
frame = ordinary()
plant_fault(frame, "x1", slice(0, None, 10), 2)
print(mine(history_of(frame)))
assert "sklearn" not in sys.modules
"""


def test_mining_gives_one_answer_and_leaves_scikit_learn_alone():
    def run(threads, afterwards=""):
        settings = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
        return subprocess.check_output(
            [sys.executable, "-c", MINE + afterwards],
            env=os.environ | settings | {"PYTHONHASHSEED": threads},
            cwd=Path(__file__).parents[3],
        )

    first = run("1")
    assert b"cause='x1'" in first
    assert first == run("4", "import lightgbm; lightgbm.LGBMRegressor().get_params()")
