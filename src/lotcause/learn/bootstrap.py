"""Intervals that resample whole groups, since the rows of one group are not independent."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, stdtrit

from lotcause.learn.arrays import Floats, Indices

LEVEL = 0.95
_DRAWS = 2000
_MOST_GROUPS = 400  # more are pooled, which leaves the spread of a sum as it was


def interval(
    statistic: Callable[..., Floats], terms: Floats, groups: Indices, level: float = LEVEL
) -> tuple[float, float] | None:
    """The bootstrap interval of a statistic of sums; None if the groups cannot give one.

    `terms` has a row for each row of data, and `statistic` is given the sum of each column, as an
    array over the draws. For precision: `lambda hits, alarms: hits / alarms`.
    """
    groups = np.unique(groups, return_inverse=True)[1] % _MOST_GROUPS
    sums = np.column_stack([np.bincount(groups, column) for column in terms.T])
    if (count := len(sums)) < 2:
        return None
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(*(drawn @ sums).T)
    if not len(values := values[np.isfinite(values)]):
        return None
    # Plain percentiles are too narrow for few groups: this is Hesterberg's expanded interval.
    tail = ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, (1 - level) / 2))
    low, high = np.quantile(values, [tail, 1 - tail])
    return float(low), float(high)
