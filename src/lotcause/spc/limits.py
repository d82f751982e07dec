"""Estimates control limits from a baseline."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.charts import Baseline, Design, Limits
from lotcause.spc.charts import apply_limits, plotted
from lotcause.spc.subgroups import usual_spread, within_sigma
from lotcause.spc.widening import widen

_ENOUGH_POINTS = 20  # the least that textbooks ask of a baseline
_ENOUGH_CORRELATED_VALUES = 100
_NAMED_SPREADS = {
    "xbar-r": "range",
    "median": "range",
    "range": "range",
    "xbar-s": "standard deviation",
    "s": "standard deviation",
}


class BaselineError(InputError):
    """These points cannot give limits."""


def estimate_limits(points: pd.DataFrame, design: Design, baseline: Baseline) -> Limits:
    """From the points of `summarise`."""
    kept, center, sigma = points.loc[: baseline.first], baseline.center, baseline.sigma
    known = center is not None and (sigma is not None or design.kind == "p")
    if len(kept) < (1 if known else 2):
        later = points.index[len(kept) :]
        raise BaselineError(
            f"Limits take at least 2 points, and the baseline has {len(kept)}."
            + (f" The next with a value is point {later[0]:,}." if len(later) else "")
        )

    def estimate(kept: pd.DataFrame) -> Limits:
        limits = _textbook(kept, design, center, sigma)
        if baseline.textbook or known or sigma is not None:
            return limits
        return widen(limits, kept, chosen=baseline.first is not None)

    whole, limits = kept.index, estimate(kept)
    while baseline.clean and len(worst := _worst_signals(kept, limits)):
        kept = kept.drop(worst)
        if 2 * len(kept) <= len(whole) or len(kept) < 2:
            raise BaselineError(
                "Cleaning would remove half of the baseline, so the process was not stable then. "
                "Choose another period."
            )
        limits = estimate(kept)
    removed = tuple(whole.difference(kept.index).tolist()) if baseline.clean else ()
    notes = () if known else (*limits.notes, *_cautions(limits))
    return replace(limits, removed=removed, notes=notes)


def _textbook(
    points: pd.DataFrame, design: Design, center: float | None, sigma: float | None
) -> Limits:
    sizes, values = points["size"].to_numpy(), plotted(points, design.kind)
    if center is None:  # measured from the first, so that a constant comes out exactly
        center = float(values[0] + np.average(values - values[0], weights=sizes))
    spread = usual_spread(points)
    if design.kind == "p":
        center = min(max(center, 0.0), 1.0)
        spread, sigma = "binomial", math.sqrt(center * (1 - center))
    elif spread != "moving range":
        spread = _NAMED_SPREADS.get(design.kind, spread)
    if sigma is None:
        sigma = within_sigma(points, spread)[0]
    usual = int(points["size"].mode().max())
    return Limits(design, center, sigma, spread, usual, len(points))


def _worst_signals(points: pd.DataFrame, limits: Limits) -> pd.Index:
    """The wildest go first, since they drag the centre away from points that are sound."""
    if limits.design.kind in ("ewma", "cusum"):  # their signals outlast the points to blame
        limits = replace(limits, design=replace(limits.design, kind="xbar"))
    chart = apply_limits(points, limits)
    charts = [chart, chart.spread] if chart.spread and limits.spread != "moving range" else [chart]
    scores = pd.concat([c.points["score"].loc[c.signals["point"]].abs() for c in charts])
    return scores.index[scores >= scores.max() / 2].unique()


def _cautions(limits: Limits) -> list[str]:
    if limits.sigma == 0:
        return ["The baseline shows no spread, so the limits have no width: any change signals."]
    if limits.points < _ENOUGH_POINTS:
        return [f"The limits rest on fewer than {_ENOUGH_POINTS} points. Take them as provisional."]
    if limits.extra_sigma and limits.points * limits.size < _ENOUGH_CORRELATED_VALUES:
        return ["The baseline is short for a process that wanders. Take the limits as provisional."]
    return []
