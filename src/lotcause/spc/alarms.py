"""Limits for charts that run unattended, many at once: an EWMA, and a bound on single values.

Values are counted in spreads from the centre of like batches, and have no blanks.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from lotcause.schema.alerts import AlarmLimits
from lotcause.spc.charts import smoothed
from lotcause.spc.constants import Floats

# For each side of each rule. Twenty charts then give under one false alarm in 1,000 batches.
_FALSE_ALARM = 1e-5
_WEIGHT = 0.2  # Montgomery's usual choice, quick for shifts of one to two spreads
_VERDICT_WEIGHT = 0.05  # a single pass or fail says little
# The EWMA counts no value as farther off than this many times its limit, so it takes three to pass.
_PULLED_IN_AT = 2.4
_WILD = 4.0  # a fault in the baseline counts as no more than this
_TAIL = np.array([0.5, 0.9, 0.99])


def measure_limits(baseline: Floats, good: NDArray[np.bool_]) -> AlarmLimits:
    """`good` marks the batches with no defect: what they showed is no reason for an alarm."""
    calm = baseline.clip(-_WILD, _WILD)
    sigma, usual = _swing(calm, _WEIGHT), baseline[good] if good.any() else calm
    # Batches that follow each other closely are worth fewer independent ones.
    width = _width(len(baseline) * (_sigma(_WEIGHT) / sigma) ** 2)
    return AlarmLimits(
        *(_WEIGHT, sigma, *_leaning(width, usual.clip(-_WILD, _WILD), _WEIGHT)),
        *(-_reach(-usual, width), _reach(usual, width), len(baseline)),
    )


def verdict_limits(baseline: Floats) -> AlarmLimits:
    """For failures and passes. Only a rise in failures signals."""
    _, above = _leaning(_width(len(baseline)), baseline, _VERDICT_WEIGHT)
    sigma = _swing(baseline, _VERDICT_WEIGHT)
    return AlarmLimits(_VERDICT_WEIGHT, sigma, None, above, None, None, len(baseline))


def ewma(values: Floats, doubt: Floats, limits: AlarmLimits) -> tuple[Floats, Floats, Floats]:
    """The EWMA and its lower and upper limits, which widen where a class's centre is in doubt."""
    sigma = np.sqrt(limits.sigma**2 + smoothed(doubt, limits.weight))
    if limits.below is None:
        return smoothed(values, limits.weight), np.full(len(values), -np.inf), limits.above * sigma
    lower, upper = -limits.below * sigma, limits.above * sigma
    pulled_in = values.clip(_PULLED_IN_AT * lower, _PULLED_IN_AT * upper)
    return smoothed(pulled_in, limits.weight), lower, upper


def onset(values: Floats) -> int:
    """Where a shift that lasts to the end most likely began."""
    sums = np.cumsum(values[::-1]) / np.sqrt(np.arange(1, len(values) + 1))
    return len(values) - 1 - int(np.abs(sums).argmax())


def _sigma(weight: float) -> float:
    return float(np.sqrt(weight / (2 - weight)))


def _swing(values: Floats, weight: float) -> float:
    """The EWMA's sigma. Where neighbours are alike, it is seen to be more than theory says."""
    low, high = np.quantile(smoothed(values, weight), [0.1, 0.9])
    return max(_sigma(weight), float((high - low) / (2 * ndtri(0.9))))


def _width(batches: float) -> float:
    """In sigmas, by Student's t since they are estimated: 4.3 for a long baseline."""
    return float(-stdtrit(batches - 1, _FALSE_ALARM))


def _reach(values: Floats, width: float) -> float:
    """Where the upper tail is as thin as a normal one is at `width`, if it goes on as it began."""
    seen, normal = np.quantile(values, _TAIL), ndtri(_TAIL)
    inner, outer = np.diff(seen) / np.diff(normal)
    # The slope of a lognormal's quantiles grows by the same factor with each sigma.
    growth = max(outer / inner, 1) if inner > 0 else 1
    slope = outer * growth ** ((width - normal[1]) / normal[2])
    return max(width, float(seen[2] + slope * (width - normal[2])))


def _leaning(width: float, values: Floats, weight: float) -> tuple[float, float]:
    """Cornish and Fisher's allowance for skew, on the side that the EWMA leans to."""
    skew = float(np.mean((values - values.mean()) ** 3) / max(values.std(), 1e-3) ** 3)
    skew *= weight**3 / (1 - (1 - weight) ** 3) / _sigma(weight) ** 3
    allowance = (width**2 - 1) * skew / 6
    return width + max(-allowance, 0), width + max(allowance, 0)
