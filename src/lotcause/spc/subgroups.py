"""Turns values, in the order they were made, into the points of a chart."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lotcause.spc import constants
from lotcause.spc.constants import Floats, for_sizes

_MOVING_RANGE_FREEDOM = 0.62  # of a degree for each range, since neighbours share a value


def number_subgroups(count: int, subgroup: "int | pd.Series | None") -> NDArray[np.int64]:
    """The point, from 1, of each of `count` values: by a size or by labels. 0 has no label."""
    if not isinstance(subgroup, pd.Series):
        return np.arange(count) // min(subgroup or 1, count + 1) + 1
    numbers = pd.factorize(subgroup)[0] + 1
    labelled = numbers[numbers > 0]
    runs = np.cumsum(np.diff(labelled, prepend=0) != 0)
    # Labels that keep coming back, as shifts do, start a new subgroup each time.
    if len(runs) and 2 * labelled.max() <= runs[-1] <= len(labelled) / 2:
        numbers[numbers > 0] = runs
    return numbers


def summarise(
    values: ArrayLike, subgroup: "int | pd.Series | None" = None, inspected: ArrayLike | None = None
) -> pd.DataFrame:
    """A row for each point that has a value, indexed by its number. A blank keeps its number.

    The columns are `size`, `mean`, `median`, `range`, `sd`, `jitter` (von Neumann's ratio, near 2
    if the order inside the subgroup is random) and `last` (the position of its last value). With
    `inspected`, the values are counts out of so many.
    """
    measured = np.asarray(values, dtype=float)
    numbers = number_subgroups(len(measured), subgroup)
    weights = np.ones(len(measured)) if inspected is None else np.asarray(inspected, dtype=float)
    places = np.flatnonzero(np.isfinite(measured) & (numbers > 0) & (weights > 0))
    places = places[np.argsort(numbers[places], kind="stable")]
    measured, numbers = measured[places], numbers[places]
    starts = np.flatnonzero(np.diff(numbers, prepend=0))
    if len(starts) == len(places):
        size, blank = weights[places], np.full(len(places), np.nan)
        mean = measured / size
        inside = {"median": mean, "range": blank, "sd": blank, "jitter": blank}
    else:
        size = np.add.reduceat(weights[places], starts)
        mean = np.add.reduceat(measured, starts) / size
        inside = _inside(measured, numbers, starts)
        if inspected is not None:
            inside["jitter"] = np.full(len(starts), np.nan)
    last = places[np.append(starts, len(places))[1:] - 1]
    columns = {"size": size.astype(np.int64), "mean": mean, **inside, "last": last}
    return pd.DataFrame(columns, index=pd.Index(numbers[starts], name="point"), copy=False)


def _inside(
    values: Floats, numbers: NDArray[np.int64], starts: NDArray[np.intp]
) -> dict[str, Floats]:
    counts = np.diff(starts, append=len(values))
    groups = pd.Series(values).groupby(numbers, sort=False)
    steps = np.diff(values, prepend=0.0)
    steps[starts] = 0
    variance = groups.var().to_numpy()
    squares = np.where((variance > 0) & (counts > 2), variance * (counts - 1), np.nan)
    reach = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
    return {
        "median": groups.median().to_numpy(),
        "range": np.where(counts > 1, reach, np.nan),
        "sd": np.sqrt(variance),
        "jitter": np.add.reduceat(steps**2, starts) / squares,
    }


def spread_factors(spread: str, sizes: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each point's spread, in sigmas."""
    if spread == "moving range":
        mean = np.full(len(sizes), constants.MOVING_RANGE_D2)
        return mean, mean * constants.d3(2) / constants.d2(2)
    pair = (constants.d2, constants.d3) if spread == "range" else (constants.c4, constants.c5)
    return for_sizes(pair[0], sizes), for_sizes(pair[1], sizes)


def spreads(points: pd.DataFrame, spread: str) -> Floats:
    if spread == "moving range":
        return np.abs(np.diff(points["mean"].to_numpy(), prepend=np.nan))
    return points["range" if spread == "range" else "sd"].to_numpy()


def usual_spread(points: pd.DataFrame) -> str:
    """Ranges waste what large subgroups know, and a few pairs cannot speak for single values."""
    sizes = points["size"].to_numpy()
    if 4 * np.count_nonzero(sizes > 1) < len(sizes):
        return "moving range"
    return "range" if np.median(sizes) <= 10 else "standard deviation"


def within_sigma(points: pd.DataFrame, spread: str) -> tuple[float, float]:
    """The short-term standard deviation of single values, and its degrees of freedom."""
    mean, error = spread_factors(spread, points["size"].to_numpy())
    estimates = spreads(points, spread) / mean
    known = np.isfinite(estimates)
    count = np.count_nonzero(known)
    if spread == "moving range":
        return float(estimates[known].mean()), _MOVING_RANGE_FREEDOM * count
    freedom = count / (2 * np.mean((error / mean)[known] ** 2))
    return float(estimates[known].mean()), float(freedom)
