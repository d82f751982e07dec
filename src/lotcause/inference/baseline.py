"""What is normal for one variable in each class. A thin class borrows from those like it."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.like_batches import Classes

# |x| stays below these multiples of a normal's standard deviation so often.
_NORMAL_QUANTILES = ((0.5, 0.6745), (0.75, 1.1503), (0.9, 1.6449))
_PULLED_IN_AT = 2.5
_LEFT_OUT_BEYOND = 3.5
_PRIOR_BATCHES = 3  # the weight of the common spread in a class's own
_HELD_MOVE = 8.0  # a usual move of a normally constant value counts as this many spreads


@dataclass(frozen=True)
class Baseline:
    """Each array has an entry for each class."""

    centre: Floats
    spread: Floats
    doubt: Floats
    """The variance of `centre` as an estimate."""
    borrowed: Floats
    """The part of `doubt` that comes from leaning on other classes."""


def fit_baseline(values: Floats, classes: Classes, usual: Mask, floor: float = 0.0) -> Baseline:
    """From the `usual` batches alone, so that a defect never shifts what it is compared with."""
    seen = np.isfinite(values)
    use = seen & usual if (seen & usual).any() else seen
    x, member = values[use], classes.of_batch[use]

    def total(weights: Floats | Mask) -> Floats:
        return np.bincount(member, weights, len(classes))

    sizes = np.bincount(member, minlength=len(classes))
    middle = _medians(x, member, sizes)
    offsets = x - middle[member]
    telling = np.abs(offsets[sizes[member] >= min(sizes.max(), 5)])
    common = _common_spread(telling)
    if common == 0:
        moves = np.abs(values[seen] - middle[classes.of_batch[seen]])
        common = float(np.median(moves[moves > 0])) / _HELD_MOVE if moves.any() else 1.0
        floor = max(floor, common)
    common, floor = max(common, floor), max(floor, common / 20)

    def spread_of(squares: Floats, counts: Floats | Indices) -> Floats:
        variance = total(squares) + _PRIOR_BATCHES * common**2
        return np.maximum(np.sqrt(variance / (np.maximum(counts - 1, 0) + _PRIOR_BATCHES)), floor)

    spread: Floats = np.full(len(classes), common)
    for _ in range(2):
        spread = spread_of(np.minimum(offsets**2, (_PULLED_IN_AT * spread[member]) ** 2), sizes)
    kept = np.abs(offsets) <= _LEFT_OUT_BEYOND * spread[member]
    counts = total(kept)
    shift = total(offsets * kept) / np.maximum(counts, 1)
    spread = spread_of((offsets - shift[member]) ** 2 * kept, counts)
    # The log of a standard deviation has variance 1 / 2n for normal data; real tails double it.
    spread = np.exp(_shrink(np.log(spread), np.maximum(counts - 1, 0), classes)[0])
    spread = np.maximum(spread, floor)
    precision = counts / spread**2
    centre, doubt = _shrink(middle + shift, precision, classes)
    return Baseline(centre, spread, doubt, doubt * np.maximum(1 - doubt * precision, 0))


def _medians(values: Floats, member: Indices, sizes: Indices) -> Floats:
    """Of each class, or of all for an empty one. pandas takes several times as long."""
    order = np.argsort(values)
    overall = values[order[[(len(values) - 1) // 2, len(values) // 2]]].mean()
    order = order[np.argsort(member[order].astype(np.min_scalar_type(len(sizes))), kind="stable")]
    starts = np.cumsum(sizes) - sizes
    middles = order.take([starts + (sizes - 1) // 2, starts + sizes // 2], mode="clip")
    return np.where(sizes > 0, values[middles].mean(axis=0), overall)


def _common_spread(sizes: Floats) -> float:
    """From the lowest quantile that is not zero; 0 if nine values in ten are the same."""
    for share, multiple in _NORMAL_QUANTILES:
        if (quantile := float(np.quantile(sizes, share))) > 0:
            return quantile / multiple
    return 0.0


def _shrink(estimates: Floats, precision: Floats, classes: Classes) -> tuple[Floats, Floats]:
    """Empirical Bayes: each grouping moves a class as far as such groups are seen to differ.

    Returns the shrunk estimates and their variances.
    """
    if not precision.any():
        return estimates, np.zeros_like(estimates)
    fitted = np.full(len(estimates), np.average(estimates, weights=precision))
    doubt = np.zeros_like(fitted)
    for groups in classes.groupings:
        weight = np.bincount(groups, precision)
        seen = weight > 0
        means = np.bincount(groups, precision * (estimates - fitted)) / np.where(seen, weight, 1)
        noise = 1 / weight[seen]
        excess = means[seen] ** 2 - noise
        between = max(float(excess.mean()), 0)
        trust = (noise + between) ** -2.0
        between = max(float(excess @ trust / trust.sum()), 0)
        own = between * weight / (1 + between * weight)
        fitted += (own * means)[groups]
        # A group with no batches inherits the doubt so far; one with many settles it.
        doubt = (1 - own[groups]) * (doubt + between)
    return fitted, np.where(
        precision > 0, np.minimum(doubt, 1 / np.maximum(precision, 1e-300)), doubt
    )
