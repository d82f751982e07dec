"""The factors of control chart tables, worked out for normal subgroups of any size."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr

Floats = NDArray[np.float64]

MOVING_RANGE_D2 = 1.128  # as tables round it, which published limits for single values rest on
_NODES = 120


def for_sizes(factor: Callable[[int], float], sizes: NDArray[np.int64]) -> Floats:
    codes, distinct = pd.factorize(sizes)
    return np.array([factor(int(size)) for size in distinct])[codes]


def d2(size: int) -> float:
    """The mean range."""
    return _range_moments(size)[0]


def d3(size: int) -> float:
    """The standard deviation of the range."""
    return _range_moments(size)[1]


def c4(size: int) -> float:
    """The mean of the sample standard deviation."""
    if size < 2:
        return math.nan
    return math.sqrt(2 / (size - 1)) * math.exp(math.lgamma(size / 2) - math.lgamma((size - 1) / 2))


def c5(size: int) -> float:
    """The standard deviation of the sample standard deviation."""
    return math.sqrt(1 - c4(size) ** 2)


@cache
def median_error(size: int) -> float:
    """The standard deviation of the median."""
    low, gap, weight = _grid(9 / math.sqrt(size), min(12, 50 / size))
    high = low + gap if size % 2 == 0 else low  # an odd subgroup has one middle value
    log_density = (size - 1) // 2 * (log_ndtr(low) + log_ndtr(-high)) - low**2 / 2
    if size % 2 == 0:
        log_density = log_density - high**2 / 2
    density = weight * np.exp(log_density - log_density.max())
    return math.sqrt((density * ((low + high) / 2) ** 2).sum() / density.sum())


@cache
def _range_moments(size: int) -> tuple[float, float]:
    if size < 2:
        return math.nan, math.nan
    low, gap, weight = _grid(8, 14)
    high = low + gap
    density = weight * np.exp(-(low**2 + high**2) / 2) * (ndtr(high) - ndtr(low)) ** (size - 2)
    mean, square = ((density * gap**power).sum() / density.sum() for power in (1, 2))
    return mean, math.sqrt(square - mean**2)


def _grid(reach: float, widest_gap: float) -> tuple[Floats, Floats, Floats]:
    """For integrating over a value and the gap to a higher one."""
    nodes, weights = _legendre()
    return reach * nodes[:, None], widest_gap * (nodes + 1) / 2, np.outer(weights, weights)


@cache
def _legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(_NODES)
