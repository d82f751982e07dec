"""Intervals from a model's held-out errors, which assume no shape for those errors."""

import numpy as np
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestRegressor

from lotcause.learn.arrays import Floats, Indices, sample
from lotcause.learn.folds import grouped_folds

_FEWEST_FOR_UNEQUAL_NOISE = 100  # groups
_UNEQUAL_NOISE = 0.05  # the p-value at which the size of errors counts as predictable
_MOST_ROWS = 2000
_LEAST_SCALE = 0.1  # of the mean error
_ROUNDING = 1e-9


def bound(scores: Floats, groups: Indices, coverage: float) -> float:
    """What the score of a new group stays under with chance `coverage`; infinite with too few.

    Each group has one vote, shared by its rows, and the new group has one that is cast for
    infinity: the hierarchical conformal prediction of Lee, Barber and Willett.
    """
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(scores)
    votes = np.cumsum(1 / sizes[groups[order]]) / (len(sizes) + 1)
    return float(np.append(scores[order], np.inf)[np.searchsorted(votes, coverage - _ROUNDING)])


def half_widths(errors: Floats, groups: Indices, x: Floats, new: Floats, coverage: float) -> Floats:
    """For the rows `new`, from the held-out `errors` of the rows `x`: wider where those were."""
    sizes = np.abs(errors)
    scales, new_scales = _expected_sizes(sizes, groups, x, new)
    return bound(sizes / scales, groups, coverage) * new_scales


def outcomes(
    failed: Floats, chances: Floats, groups: Indices, new: Floats, coverage: float
) -> list[str]:
    """`pass`, `fail` or `either`. Failures are covered as often as passes, however rare."""
    bad = failed == 1
    may_fail = 1 - new <= bound(1 - chances[bad], groups[bad], coverage)
    may_pass = new <= bound(chances[~bad], groups[~bad], coverage)
    fails = np.where(may_fail | may_pass, may_fail, new >= 0.5)
    return np.where(may_fail & may_pass, "either", np.where(fails, "fail", "pass")).tolist()


def _expected_sizes(
    sizes: Floats, groups: Indices, x: Floats, new: Floats
) -> tuple[Floats, Floats]:
    """No error is scaled by a forest that saw it, since that would make it look ordinary."""
    if len(np.unique(groups)) >= _FEWEST_FOR_UNEQUAL_NOISE and np.ptp(sizes):
        scales, forests = np.empty(len(sizes)), []
        for train, test in grouped_folds(groups):
            rows = sample(train, _MOST_ROWS)
            leaf = max(15, len(rows) // 50)
            forest = RandomForestRegressor(
                20, min_samples_leaf=leaf, max_features=0.8, random_state=0
            )
            forests.append(forest.fit(x[rows], sizes[rows]))
            scales[test] = forest.predict(x[test])
        if np.ptp(scales) and spearmanr(scales, sizes, alternative="greater")[1] < _UNEQUAL_NOISE:
            least = _LEAST_SCALE * sizes.mean()
            new_scales = np.mean([each.predict(new) for each in forests], axis=0)
            return np.maximum(scales, least), np.maximum(new_scales, least)
    return np.ones(len(sizes)), np.ones(len(new))
