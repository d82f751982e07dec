"""How well a process fits its specification limits, and whether that has changed."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from lotcause.errors import InputError
from lotcause.schema.names import counted
from lotcause.spc import serial
from lotcause.spc.constants import Floats
from lotcause.spc.shapes import Curve, normal_curve, normality_p_value, skewed_curve
from lotcause.spc.subgroups import summarise, usual_spread, within_sigma

SIGNIFICANT = 0.05
_Z = 1.959964  # for 95% intervals
_TAIL = 0.00135  # beyond three sigmas of a normal curve
_ENOUGH = 30
_UNSTEADY = 1.3  # overall over within sigma
_SURPRISING = 0.001


class CapabilityError(InputError):
    """These values cannot give an index."""


class Index(NamedTuple):
    """With its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Capability:
    values: Floats = field(repr=False)
    """On the `scale`, like the limits, the mean and the sigmas."""
    scale: str
    """Blank for the values' own units. Limits that differ between batches need another."""
    lower: float | None
    upper: float | None
    mean: float
    sigma_within: float
    sigma_overall: float
    cp: Index | None
    cpk: Index | None
    pp: Index | None
    ppk: Index
    percentile_pp: float | None
    percentile_ppk: Index | None
    """Only for skewed values."""
    curve: Curve
    normality_p_value: float | None
    expected_ppm: float
    """Under `curve`."""
    expected_ppm_within: float | None
    observed_ppm: float
    worth: serial.Worth
    notes: tuple[str, ...]

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def performance(self) -> Index:
        """The index to judge by."""
        return self.percentile_ppk or self.ppk


def assess(
    values: ArrayLike,
    lower: ArrayLike | None,
    upper: ArrayLike | None,
    *,
    subgroup: "int | pd.Series | None" = None,
    censored: "pd.Series | None" = None,
) -> Capability:
    """Values in the order made. Each limit is a number, one for each value, or None.

    `censored` holds `<` or `>` for a value that is only a bound.
    """
    scaled, low, high, scale, notes = _on_one_scale(np.asarray(values, dtype=float), lower, upper)
    known = np.isfinite(scaled)
    sample, bounds = scaled[known], np.zeros(np.count_nonzero(known))
    if censored is not None:
        bounds = ((censored == ">").to_numpy(float) - (censored == "<").to_numpy(float))[known]
    if (exact := int(np.sum(bounds == 0))) < 2:
        raise CapabilityError(
            f"Capability takes at least 2 measured values, and there are {exact}."
        )
    if not np.ptp(sample[bounds == 0]):
        raise CapabilityError("The values are all the same, so they show no spread to judge by.")
    normal = normal_curve(sample, bounds)
    mean, overall = map(float, normal.parameters)
    points = summarise(scaled, subgroup)
    if len(points) < 2 or usual_spread(points) == "moving range":
        points = summarise(sample)
    within, freedom = within_sigma(points, usual_spread(points))
    within *= overall / float(sample.std(ddof=1))  # bounds hide as much of the one as of the other

    worth = serial.worth(sample)
    p_value = normality_p_value(sample, worth.for_spread)
    is_normal = p_value is None or p_value >= SIGNIFICANT
    if not is_normal:  # heavy tails make a standard deviation less certain
        heaviness = max(float(np.mean(((sample - mean) / overall) ** 4)) - 1, 2) / 2
        worth = serial.Worth(worth.for_mean, 1 + (worth.for_spread - 1) / heaviness, worth.lag_one)
        freedom /= heaviness
    curve = (None if is_normal else skewed_curve(sample, bounds)) or normal

    def indices(centre: float, below: float, above: float, df: float) -> tuple[Index | None, Index]:
        return _indices(low, high, centre, below, above, worth.for_mean, max(df, 1))

    cp, cpk = indices(mean, 3 * within, 3 * within, freedom) if within else (None, None)
    pp, ppk = indices(mean, 3 * overall, 3 * overall, worth.for_spread - 1)
    wide, placed = None, None
    if curve is not normal:
        least, median, most = curve.quantiles(_TAIL, 0.5, 1 - _TAIL)
        wide, placed = indices(median, median - least, most - median, worth.for_spread - 1)
    outside = int(np.sum(((sample < low) & (bounds <= 0)) | ((sample > high) & (bounds >= 0))))
    expected = curve.share_outside(low, high)
    notes += _cautions(len(sample), exact, outside, expected, curve, worth, is_normal=is_normal)
    if curve is not normal and exact == len(sample) and not curve.fits(sample):
        notes.append("Even that curve fits poorly, as when products are mixed. Take both as rough.")
    if overall > _UNSTEADY * within and len(sample) >= _ENOUGH:
        notes.append("The process moves over time, so Cpk says only what it could do, unlike Ppk.")
    steady = replace(normal, parameters=(mean, within))
    return Capability(
        values=sample,
        scale=scale,
        lower=low if math.isfinite(low) else None,
        upper=high if math.isfinite(high) else None,
        mean=mean,
        sigma_within=within,
        sigma_overall=overall,
        cp=cp,
        cpk=cpk,
        pp=pp,
        ppk=ppk,
        percentile_pp=wide.value if wide else None,
        percentile_ppk=placed,
        curve=curve,
        normality_p_value=p_value,
        expected_ppm=1e6 * expected,
        expected_ppm_within=1e6 * steady.share_outside(low, high) if cpk else None,
        observed_ppm=1e6 * outside / len(sample),
        worth=worth,
        notes=tuple(notes),
    )


def _on_one_scale(
    values: Floats, lower: ArrayLike | None, upper: ArrayLike | None
) -> tuple[Floats, float, float, str, list[str]]:
    """The values, blank where they lack the usual limits; those limits; the scale; and notes."""
    lows, highs = (
        np.broadcast_to(np.asarray(side, float), values.shape) for side in (lower, upper)
    )
    measured = np.isfinite(values)
    sides = (np.isfinite(lows) + 2 * np.isfinite(highs)) * measured
    if not measured.any():
        raise CapabilityError("There are no values.")
    if not sides.any():
        raise CapabilityError("Capability needs a specification limit: give --lower or --upper.")
    usual = sides == np.bincount(sides)[1:].argmax() + 1
    notes = []
    if others := int(np.sum(measured & ~usual)):
        notes.append(f"Left out {counted(others, 'value')} without the limits that the rest have.")
    if (crossed := usual & (lows >= highs)).any():
        low, high = lows[crossed][0], highs[crossed][0]
        raise CapabilityError(f"The lower limit ({low:g}) must be below the upper ({high:g}).")
    values = np.where(usual, values, np.nan)
    low, high = float(np.fmax(lows[usual][0], -np.inf)), float(np.fmin(highs[usual][0], np.inf))
    if not (np.ptp(lows[usual]) > 0 or np.ptp(highs[usual]) > 0):
        return values, low, high, "", notes
    if math.isinf(low):
        return values - highs, low, 0.0, "distance from the limit", notes
    if math.isinf(high):
        return values - lows, 0.0, high, "distance from the limit", notes
    return (values - lows) / np.where(usual, highs - lows, 1), 0.0, 1.0, "share of tolerance", notes


def _indices(
    low: float, high: float, centre: float, below: float, above: float, count: float, df: float
) -> tuple[Index | None, Index]:
    """Width and position, for a process that reaches so far `below` and `above` its centre."""
    placed = float(min((centre - low) / max(below, 1e-300), (high - centre) / max(above, 1e-300)))
    # Bissell, Applied Statistics, 1990.
    margin = _Z * math.hypot(1 / (3 * math.sqrt(count)), placed / math.sqrt(2 * df))
    position = Index(placed, placed - margin, placed + margin)
    if math.isinf(high - low):
        return None, position
    width = float((high - low) / (below + above))
    least, most = width * np.sqrt(stats.chi2.ppf([0.025, 0.975], df) / df)
    return Index(width, float(least), float(most)), position


def _cautions(
    count: int,
    exact: int,
    outside: int,
    expected: float,
    curve: Curve,
    worth: serial.Worth,
    *,
    is_normal: bool,
) -> list[str]:
    cautions = {
        f"With only {count} values, go by the intervals.": count < _ENOUGH,
        f"{count - exact:,} of the values are only bounds, and were fitted as such.": exact < count,
        f"The values are autocorrelated ({worth.lag_one:.2f}), so the intervals were widened: "
        f"they tell as much as {worth.for_mean:,.0f} independent ones.": worth.lag_one > 0,
        f"The values are skewed. Judge by the percentile Ppk, which like the expected ppm comes "
        f"from a {curve.name} curve.": curve.name != "normal",
        "The values are not normal, so the expected ppm is rough.": not is_normal
        and curve.name == "normal",
        "Far more are out of specification than the curve expects. Go by the observed ppm.": (
            outside > 2 * count * expected
            and stats.binom.sf(outside - 1, count, expected) < _SURPRISING
        ),
    }
    return [caution for caution, applies in cautions.items() if applies]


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
    errors = [(index.high - index.low) / (2 * _Z) for index in (first, second)]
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
