"""Draws points against limits, and finds the signals."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.schema.charts import Limits, Lines
from lotcause.spc.constants import Floats, for_sizes, median_error
from lotcause.spc.rules import broken_rules
from lotcause.spc.subgroups import spread_factors, spreads

_RAREST_ORDINARY_COUNT = 0.01  # a p chart's limit never cuts off more of the binomial than this
_WANDERING_COVER = 0.995


@dataclass(frozen=True)
class Chart:
    statistic: str
    """What is plotted, such as `mean`."""
    limits: Limits
    lines: Lines
    """For EWMA, once they are steady."""
    points: pd.DataFrame
    """By number: `size`, `last`, `value`, `center`, `lower`, `upper` and `score`, which is in
    sigmas from the centre. CUSUM's `value` is the larger of its sums `above` and `below`."""
    signals: pd.DataFrame
    """`point` and `rule`, in that order."""
    spread: "Chart | None" = None
    """The chart of ranges or standard deviations that goes under it."""


def apply_limits(points: pd.DataFrame, limits: Limits) -> Chart:
    """Chart the points of `summarise`. Later points never change the signals of earlier ones."""
    kind = limits.design.kind
    if kind in ("range", "s"):
        return _spread_chart(points, limits)
    if kind in ("ewma", "cusum"):
        return (_ewma if kind == "ewma" else _cusum)(points, limits)
    sizes = np.append(points["size"].to_numpy(), limits.size)
    reach = limits.design.width * point_sigma(limits, sizes)
    lower = limits.mean - reach * limits.stretch_below
    upper = limits.mean + reach * limits.stretch_above
    if kind == "p":
        lower, upper = _with_rare_counts(limits, sizes, lower, upper)
        return _chart("share", points, limits, plotted(points, kind), limits.mean, lower, upper)
    statistic = {"individuals": "value", "median": "median"}.get(kind, "mean")
    chart = _chart(statistic, points, limits, plotted(points, kind), limits.mean, lower, upper)
    plain = replace(limits, design=replace(limits.design, rules=(1,), side="both"))
    return replace(chart, spread=_spread_chart(points, plain))


def plotted(points: pd.DataFrame, kind: str) -> Floats:
    return points["median" if kind == "median" else "mean"].to_numpy()


def point_sigma(limits: Limits, sizes: NDArray[np.int64]) -> Floats:
    """The standard deviation of the mean, median or share of subgroups of these sizes."""
    error = for_sizes(median_error, sizes) if limits.design.kind == "median" else sizes**-0.5
    return (
        np.hypot(limits.sigma * error, limits.extra_sigma)
        if limits.extra_sigma
        else limits.sigma * error
    )


def smoothed(values: Floats, weight: float) -> Floats:
    """The exponentially weighted moving average, starting from zero."""
    return pd.Series(np.append(0.0, values)).ewm(alpha=weight, adjust=False).mean().to_numpy()[1:]


def _spread_chart(points: pd.DataFrame, limits: Limits) -> Chart:
    values = spreads(points, limits.spread)
    points, values = points[np.isfinite(values)], values[np.isfinite(values)]
    sizes = np.append(points["size"].to_numpy(), max(limits.size, 2))
    mean, error = (limits.sigma * factor for factor in spread_factors(limits.spread, sizes))
    reach = limits.design.width * error * limits.stretch_spread
    return _chart(limits.spread, points, limits, values, mean, mean - reach, mean + reach)


def _with_rare_counts(
    limits: Limits, sizes: NDArray[np.int64], lower: Floats, upper: Floats
) -> tuple[Floats, Floats]:
    """With few defects to a subgroup, three sigmas would make a signal of ordinary counts."""
    if limits.sigma == 0:
        return lower, upper
    from scipy.stats import beta, binom

    distinct, places = np.unique(sizes, return_inverse=True)
    least, most = binom.interval(1 - 2 * _RAREST_ORDINARY_COUNT, distinct, limits.mean) / distinct
    if limits.extra_sigma:  # a share that wanders has a longer tail still
        worth = np.maximum((limits.sigma / point_sigma(limits, distinct)) ** 2 - 1, 0.1)
        tails = beta.interval(_WANDERING_COVER, limits.mean * worth, (1 - limits.mean) * worth)
        least, most = np.minimum(least, tails[0]), np.maximum(most, tails[1])
    return np.minimum(lower, least[places]), np.maximum(upper, most[places])


def _independent(points: pd.DataFrame, limits: Limits) -> tuple[Floats, Floats]:
    """Deviations with the previous point's echo taken out, and their sigmas.

    They are scaled so that a lasting shift keeps its size.
    """
    echo, deviations = limits.lag_one, _settled(points["mean"].to_numpy() - limits.mean, limits)
    gain = math.sqrt((1 + echo) / (1 - echo))
    sigmas = point_sigma(limits, np.append(points["size"].to_numpy(), limits.size))
    fresh = np.append(gain * deviations[:1], (deviations[1:] - echo * deviations[:-1]) / (1 - echo))
    return fresh, sigmas * gain * limits.persistence


def _centre_doubt(limits: Limits) -> float:
    """Its standard error in sigmas, which sums pile up. The textbook's limits leave it out."""
    return limits.points**-0.5 if limits.lag_one or limits.extra_sigma else 0.0


def _ewma(points: pd.DataFrame, limits: Limits) -> Chart:
    weight = limits.design.weight
    deviations, sigmas = _independent(points, limits)
    variances = np.append(smoothed(sigmas[:-1] ** 2, weight * (2 - weight)), sigmas[-1] ** 2)
    reach = limits.design.width * np.sqrt(
        variances * (weight / (2 - weight) + _centre_doubt(limits) ** 2)
    )
    mean = limits.mean
    values = mean + smoothed(deviations, weight)
    return _chart("EWMA", points, limits, values, mean, mean - reach, mean + reach)


def _cusum(points: pd.DataFrame, limits: Limits) -> Chart:
    design = limits.design
    deviations, sigmas = _independent(points, limits)
    scores = _ratio(deviations, sigmas[:-1])
    # A sum that is held at zero is the plain sum less its lowest value so far.
    slack = design.slack + 3 * _centre_doubt(limits)
    totals = (np.cumsum(way * scores - slack) for way in (1, -1))
    above, below = (total - np.minimum.accumulate(np.minimum(total, 0)) for total in totals)
    above, below = above * (design.side != "lower"), below * (design.side != "upper")
    reach = np.full(len(sigmas), design.decision)
    values = np.where(above >= below, above, -below)
    chart = _chart("CUSUM", points, limits, values, 0.0, -reach, reach)
    return replace(chart, points=chart.points.assign(above=above, below=0.0 - below))


def _chart(
    statistic: str,
    points: pd.DataFrame,
    limits: Limits,
    values: Floats,
    center: "float | Floats",
    lower: Floats,
    upper: Floats,
) -> Chart:
    """The lines have one entry more than the points, which is for the usual subgroup."""
    side, centers = limits.design.side, np.broadcast_to(center, upper.shape)
    deviations = values - centers[:-1]
    deviations = deviations if statistic == "CUSUM" else _settled(deviations, limits)
    reach = np.where(deviations > 0, (upper - centers)[:-1], (centers - lower)[:-1])
    scores = _ratio(deviations, reach / limits.design.width).round(9)
    found = broken_rules(scores, limits.design)
    rules = np.array(list(found), dtype=np.int64)
    places, columns = np.nonzero(np.column_stack(list(found.values())))
    signals = pd.DataFrame({"point": points.index[places], "rule": rules[columns]})
    if statistic in ("share", limits.spread):
        lower, upper = (
            np.maximum(lower, 0),
            np.minimum(upper, 1 if statistic == "share" else np.inf),
        )
    lows = np.nan if side == "upper" else lower[:-1]
    highs = np.nan if side == "lower" else upper[:-1]
    drawn = points[["size", "last"]].assign(
        value=values, center=centers[:-1], lower=lows, upper=highs, score=scores
    )
    lines = Lines(
        float(centers[-1]),
        None if side == "upper" else float(lower[-1]),
        None if side == "lower" else float(upper[-1]),
    )
    return Chart(statistic, limits, lines, drawn, signals)


def _settled(deviations: Floats, limits: Limits) -> Floats:
    """Without the noise of arithmetic, which limits of no width would take for a change."""
    return np.where(np.abs(deviations) <= 1e-14 * abs(limits.mean), 0.0, deviations)


def _ratio(deviations: Floats, sigmas: Floats) -> Floats:
    """Against a baseline that never varied, any change counts as ten sigmas."""
    return np.divide(deviations, sigmas, out=10 * np.sign(deviations), where=sigmas > 0)
