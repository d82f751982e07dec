"""Whether values are normal, and the curve that fits them if they are skewed."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from lotcause.spc.constants import Floats

_MOST_TESTED = 5_000  # beyond it Shapiro and Wilk's p-value is not accurate
_FEWEST_TO_FIT = 20
_CLEAR_SKEW = 0.4
# A lighter tail promises more, so it must fit twice as well.
_FROM_ZERO = (("lognormal", stats.lognorm, 1.0), ("gamma", stats.gamma, 2.0))


@dataclass(frozen=True)
class Curve:
    name: str
    family: Any
    """One of scipy's distributions. Freezing it would take longer than all else here."""
    parameters: tuple[float, ...]

    def below(self, values: ArrayLike) -> Any:
        return self.family.cdf(values, *self.parameters)

    def share_outside(self, low: float, high: float) -> float:
        return float(self.below(low) + self.family.sf(high, *self.parameters))

    def quantiles(self, *shares: float) -> Floats:
        return self.family.ppf(shares, *self.parameters)

    def density(self, values: Floats) -> Floats:
        return self.family.pdf(values, *self.parameters)

    def fits(self, values: Floats) -> bool:
        """By the Kolmogorov distance, which large samples are not held to beyond a tenth."""
        tested = values[:: math.ceil(len(values) / _MOST_TESTED)]
        distance = np.abs(self.below(np.sort(tested)) - np.linspace(0, 1, len(tested)))
        return bool(distance.max() < max(0.1, 1.36 / math.sqrt(len(tested))))


def normal_curve(values: Floats, bounds: Floats) -> Curve:
    """`bounds` is -1 where a value is only an upper bound, 1 for a lower one, and otherwise 0."""
    mean, sigma = values.mean(), values.std(ddof=1)
    if bounds.any():
        shift, factor = stats.norm.fit(_censored((values - mean) / sigma, bounds))
        mean, sigma = mean + shift * sigma, factor * sigma
    return Curve("normal", stats.norm, (mean, sigma))


def normality_p_value(values: Floats, independent: float) -> float | None:
    """Shapiro and Wilk's test, on values far enough apart to be `independent` in number."""
    tested = values[:: math.ceil(len(values) / min(independent, _MOST_TESTED))]
    if len(tested) < 3 or not np.ptp(tested):
        return None
    return float(stats.shapiro((tested - tested.mean()) / tested.std()).pvalue)


def skewed_curve(values: Floats, bounds: Floats) -> Curve | None:
    """The best of a few curves, if the values lean and it suits them better than the normal."""
    every = math.ceil(len(values) / _MOST_TESTED)
    order = np.lexsort((bounds[::every], values[::every]))
    values, bounds = values[::every][order], bounds[::every][order]
    if len(values) < _FEWEST_TO_FIT or not np.ptp(values):
        return None
    if abs(skew := stats.skew(values - values.mean(), bias=False)) < _CLEAR_SKEW:
        return None
    curves = [(normal_curve(values, bounds), 1.0)]
    if values[0] > 0 and skew > 0:
        sample = _censored(values, bounds) if bounds.any() else values
        for name, family, handicap in _FROM_ZERO:
            with warnings.catch_warnings(action="ignore"), suppress(ValueError, stats.FitError):
                curves.append((Curve(name, family, family.fit(sample, floc=0)), handicap))
    if not bounds.any():  # it has a third parameter, so it must fit better still
        free = (skew, values.mean(), values.std(ddof=1))
        curves.append((Curve("Pearson type III", stats.pearson3, free), 3.0))
    best = min(curves, key=lambda pair: pair[1] * _misfit(pair[0], values, bounds))[0]
    return None if best.name == "normal" else best


def _misfit(curve: Curve, ordered: Floats, bounds: Floats) -> float:
    """Anderson and Darling's distance, which weighs the tails, over the values that are exact."""
    shares = (stats.rankdata(ordered + bounds * 1e-9 * np.ptp(ordered)) - 0.5) / len(ordered)
    gaps = (curve.below(ordered) - shares) ** 2 / (shares * (1 - shares))
    return float(np.nan_to_num(gaps[bounds == 0].sum(), nan=np.inf))


def _censored(values: Floats, bounds: Floats) -> Any:
    return stats.CensoredData(
        values[bounds == 0], left=values[bounds < 0], right=values[bounds > 0]
    )
