"""Widens textbook limits where a healthy process would keep crossing them, and says why.

Each allowance needs clear evidence, and is measured with shifts, trends and outliers set aside, so
that what a chart should show does not widen its limits.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, ndtr, stdtrit

from lotcause.schema.charts import Limits
from lotcause.spc import serial
from lotcause.spc.charts import plotted, point_sigma, smoothed
from lotcause.spc.constants import Floats
from lotcause.spc.level import without_changes
from lotcause.spc.subgroups import spread_factors, spreads

_ONE_IN_1000 = 3.09  # the one-sided normal quantile
_ONE_IN_200 = 2.576
_MAD_TO_SIGMA = 1.4826
_MAD_ERROR = 1.166  # the standard error of its logarithm, times the root of the count
_OUTLYING = 3.5  # robust sigmas (Iglewicz and Hoaglin, 1993)
_FEWEST = 12  # fewer points cannot show any of this
_SLIGHT = 1.05
_CLEAR_SKEW = 0.5
_BODY = 2.5  # robust sigmas. Skew must show inside them, or a few faults would pass for it
_FEWEST_FLICKERS = 6
# Set by simulation. A baseline that someone chose is less likely to hold a shift.
_CHANGE_PENALTY = {True: 18.0, False: 11.0}


def widen(limits: Limits, points: pd.DataFrame, *, chosen: bool) -> Limits:
    """`chosen` says that someone picked these points as a healthy period."""
    points = points.iloc[: serial.MOST_STUDIED]
    if len(points) < _FEWEST or limits.sigma == 0:
        return limits
    limits = _for_rounding(limits, points)
    penalty = max(_CHANGE_PENALTY[chosen], 3 * math.log(len(points)))
    rest, changes = without_changes(plotted(points, limits.design.kind), penalty)
    rest = rest - np.median(rest)
    if changes and chosen:
        note = "The baseline itself shifts, trends or has outliers. Choose a steadier one."
        limits = replace(limits, notes=(*limits.notes, note))
    limits = _for_wandering(limits, points, rest)
    if limits.design.kind not in ("p", "ewma", "cusum"):
        limits = _for_skew(limits, rest)
    return _for_uneven_spread(limits, points) if limits.widened else limits


def _because(limits: Limits, reason: str, **changes: float) -> Limits:
    return replace(limits, widened=(*limits.widened, reason), **changes)  # type: ignore[arg-type]


def _for_rounding(limits: Limits, points: pd.DataFrame) -> Limits:
    """Ranges of coarsely rounded values are mostly zero, and then every flicker would signal."""
    if limits.spread == "binomial":
        return limits
    gaps = spreads(points, "moving range" if limits.spread == "moving range" else "range")
    gaps = gaps[np.isfinite(gaps)]
    step = gaps[gaps > 0].min(initial=np.inf)
    flickers = np.count_nonzero((gaps > 0) & (gaps < 1.5 * step))
    if limits.sigma >= step / 2 or flickers < max(_FEWEST_FLICKERS, len(gaps) / 100):
        return limits
    reason = f"the values are rounded to steps of {step:.6g}, too coarse to show their spread"
    return _because(limits, reason, sigma=float(step / 2))


def _for_wandering(limits: Limits, points: pd.DataFrame, rest: Floats) -> Limits:
    textbook = point_sigma(limits, points["size"].to_numpy())
    bound = _OUTLYING * np.maximum(_robust_sigma(rest), textbook)
    ordinary = rest[np.abs(rest) <= bound]
    deviations, inside = ordinary - ordinary.mean(), _correlation_inside(points)
    # Defects that come in runs give a long tail that is the process's own.
    in_runs = limits.spread == "binomial" and inside > serial.ONE_IN_100
    bounded = rest if in_runs else np.clip(rest, -bound, bound)
    correlation = serial.unbiased_lag_one(deviations)
    if serial.is_correlated(deviations):
        reason = f"successive points are autocorrelated (lag-one correlation {correlation:.2f})"
    elif not (reason := _why_subgroups_stray(limits, bounded, textbook, inside)):
        return limits
    variance = bounded.var(ddof=1) * _allowance(len(deviations), correlation) ** 2
    extra = math.sqrt(max(variance - np.mean(textbook**2), 0))
    if limits.design.kind not in ("ewma", "cusum"):
        return _because(limits, reason, extra_sigma=extra) if extra else limits
    persistence = _persistence(deviations, correlation)
    return _because(limits, reason, extra_sigma=extra, lag_one=correlation, persistence=persistence)


def _why_subgroups_stray(limits: Limits, rest: Floats, textbook: Floats, inside: float) -> str:
    """Blank unless most subgroups stray further than their own spread explains, not just a few."""
    if limits.spread == "moving range" or rest.var() < _SLIGHT**2 * np.mean(textbook**2):
        return ""
    if inside > serial.ONE_IN_100:
        return "successive values inside the subgroups are autocorrelated"
    ratio = max(_robust_sigma(rest / textbook), 0.1)
    straying = math.log(ratio) * math.sqrt(len(rest)) / _MAD_ERROR
    if limits.spread == "binomial":
        reason = "the share varies more between subgroups than chance explains (overdispersion)"
        return reason if straying > _ONE_IN_1000 else ""
    hints = inside + serial.correlation_score(rest - rest.mean())
    reason = "subgroups differ from each other more than the spread inside them explains"
    return reason if max(straying, (straying + hints) / math.sqrt(2)) > _ONE_IN_1000 else ""


def _robust_sigma(rest: Floats) -> float:
    return _MAD_TO_SIGMA * float(np.median(np.abs(rest)))


def _correlation_inside(points: pd.DataFrame) -> float:
    """Von Neumann's test inside the subgroups, which nothing between them can sway."""
    known = points[points["jitter"].notna()]
    sizes = known["size"].to_numpy(dtype=float)
    error = math.sqrt(np.sum(4 * (sizes - 2) / (sizes**2 - 1)))
    return float((2 - known["jitter"]).sum() / error) if error else 0.0


def _allowance(count: int, correlation: float) -> float:
    """Correlated points understate their spread, and leave it and their centre less certain."""
    correlation = min(correlation, 1 - 5 / count)
    centre = (1 + correlation) / (1 - correlation) / count
    freedom = count * (1 - correlation**2) / (1 + correlation**2)
    return float((1 + centre) * stdtrit(freedom, 0.95) / 1.645)


def _persistence(deviations: Floats, correlation: float) -> float:
    """Noise on top of a slow wander hides most of the wander from the lag-one correlation."""
    fresh, weight = deviations[1:] - correlation * deviations[:-1], 0.1
    expected = fresh.var() * weight / (2 - weight)
    return max(1.0, math.sqrt(smoothed(fresh, weight).var() / expected)) if expected else 1.0


def _for_skew(limits: Limits, rest: Floats) -> Limits:
    """Puts the far limit where a gamma curve with the same deciles has a 3-sigma tail."""
    # Where most values sit on a floor, the next quarter of them gives the scale.
    body = rest[np.abs(rest) <= _BODY * (_robust_sigma(rest) or np.quantile(np.abs(rest), 0.75))]
    deviations = body - body.mean()
    if deviations.std() < 1e-6 * limits.sigma:
        return limits
    skew = np.mean(deviations**3) / deviations.std() ** 3
    error = math.sqrt(4 / serial.worth(body).for_spread)  # 6 for a whole normal sample
    if abs(skew) < max(_CLEAR_SKEW, _ONE_IN_200 * error):
        return limits
    outward = np.sign(skew) * rest
    near, middle, far = np.quantile(outward, [0.1, 0.5, 0.9])
    shapes = np.geomspace(400, 0.4, 60)
    curves = gammaincinv(shapes, np.array([[0.1], [0.5], [0.9], [ndtr(3)]]))
    nearness = (curves[1] - curves[0]) / (curves[2] - curves[1])
    fitted = curves[:, np.abs(nearness * (far - middle) - (middle - near)).argmin()]
    limit = middle + (far - middle) * (fitted[3] - fitted[1]) / (fitted[2] - fitted[1])
    usual = 3 * point_sigma(limits, np.array([limits.size]))[0]
    stretch = float((limit - outward.mean()) / usual)
    side, name = ("upper", "stretch_above") if skew > 0 else ("lower", "stretch_below")
    if stretch < _SLIGHT or limits.design.side not in (side, "both"):
        return limits
    return _because(limits, f"the values are skewed towards the {side} limit", **{name: stretch})


def _for_uneven_spread(limits: Limits, points: pd.DataFrame) -> Limits:
    """Skewed or correlated values also give ranges that vary more than the tables say."""
    if limits.spread == "binomial":
        return limits
    mean, error = spread_factors(limits.spread, points["size"].to_numpy())
    scores = (spreads(points, limits.spread) / limits.sigma - mean) / error
    scores = scores[np.isfinite(scores)]
    unevenness = np.quantile(scores, 0.9) / 1.3 if len(scores) else 1.0
    stretch = max(1.0, float(unevenness), limits.stretch_above, limits.stretch_below)
    return replace(limits, stretch_spread=stretch)
