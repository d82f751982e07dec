"""Whether capability has changed by more than noise."""

import math
from dataclasses import dataclass

from scipy import stats

from lotcause.spc.capability import SIGNIFICANT, Z_95, Capability, Index


@dataclass(frozen=True)
class Change:
    before: Capability
    after: Capability
    difference: Index
    """Of `performance`."""
    p_value: float
    mean_p_value: float | None
    spread_p_value: float | None
    """These two are None if the sides are on different scales."""
    verdict: str
    """`better`, `worse` or `no clear change`."""


def compare(before: Capability, after: Capability) -> Change:
    """Whether performance differs by more than noise, allowing for autocorrelation."""
    sides = (before, after)
    # A percentile index is compared only with another.
    skewed = before.percentile_ppk and after.percentile_ppk
    first, second = (side.performance if skewed else side.ppk for side in sides)
    errors = [(index.high - index.low) / (2 * Z_95) for index in (first, second)]
    freedoms = [max(side.worth.for_spread - 1, 1) for side in sides]
    gain = second.value - first.value
    p_value, margin = _welch(gain, errors, freedoms)
    mean_p_value = spread_p_value = None
    if before.scale == after.scale:
        errors = [side.sigma_overall / math.sqrt(side.worth.for_mean) for side in sides]
        counts = [side.worth.for_mean - 1 for side in sides]
        mean_p_value = _welch(after.mean - before.mean, errors, counts)[0]
        share = stats.f.cdf((before.sigma_overall / after.sigma_overall) ** 2, *freedoms)
        spread_p_value = float(2 * min(share, 1 - share))
    verdict = "no clear change" if p_value >= SIGNIFICANT else "better" if gain > 0 else "worse"
    difference = Index(gain, gain - margin, gain + margin)
    return Change(before, after, difference, p_value, mean_p_value, spread_p_value, verdict)


def _welch(difference: float, errors: list[float], freedoms: list[float]) -> tuple[float, float]:
    """The p-value of a difference between two estimates, and its 95% margin."""
    error = math.hypot(*errors)
    freedom = 1 / sum((part / error) ** 4 / df for part, df in zip(errors, freedoms, strict=True))
    p_value = 2 * stats.t.sf(abs(difference) / error, freedom)
    return float(p_value), float(stats.t.ppf(0.975, freedom) * error)
