import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause.learn.bootstrap import interval
from lotcause.learn.folds import forward_folds, grouped_folds, repeats, stretches

ROWS = st.lists(st.tuples(st.integers(0, 15), st.integers(0, 30)), min_size=1, max_size=80)


def test_rows_that_are_the_same_in_every_column_are_repeats():
    frame = pd.DataFrame({"heat": [1, 2, 1, None, None, 1], "crew": list("aaaaab")})
    assert repeats(frame).tolist() == [0, 1, 0, 2, 2, 3]


@given(ROWS)
def test_each_row_is_tested_once_and_never_beside_its_repeats(rows):
    groups = np.array(rows)[:, 0]
    folds = grouped_folds(groups)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(rows)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


@given(ROWS)
def test_time_order_and_repeats_are_respected_together(rows):
    groups, times = np.array(rows).T
    tested = set()
    for train, test in forward_folds(groups, times):
        assert times[train].max() < times[test].min()
        assert not set(groups[test]) & (set(groups[train]) | tested)
        tested |= set(groups[test])


def test_settings_that_recur_all_year_leave_enough_to_learn_from():
    folds = forward_folds(np.arange(3000) % 30, np.arange(3000))
    assert len(folds) == 5
    assert min(len(fold.train) for fold in folds) > 400


def test_stretches_follow_time_and_keep_groups_whole():
    groups, times = np.array([0, 1, 2, 3, 0]), np.array([1, 9, 2, 8, 10])
    assert stretches(groups, 2, times).tolist() == [0, 1, 0, 1, 0]


def test_an_interval_covers_though_rows_come_in_few_groups():
    rng, groups, covered = np.random.default_rng(1), np.arange(120) // 10, []
    for _ in range(600):
        values = rng.normal(size=12)[groups] + 0.1 * rng.normal(size=120)
        low, high = interval(np.divide, np.column_stack([values, np.ones(120)]), groups)
        covered.append(low < 0 < high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)
