"""A rule's rates, their interval and the counts for its plot."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.features import Features, quantile_cuts
from lotcause.inference.drivers.search import roundest
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.terms import PLACE, Measure, Rule, columns_of
from lotcause.inference.drivers.wording import describe, moment, title, written
from lotcause.inference.evidence import RANGE_SPREADS
from lotcause.schema.drivers import Basis, Breakdown, Driver

_ON_A_CURVE = np.array(
    [0.01, 0.03, 0.07, 0.13, 0.22, 0.35, 0.5, 0.65, 0.78, 0.87, 0.93, 0.97, 0.99]
)
_ON_A_MAP = np.array([0.08, 0.27, 0.5, 0.73, 0.92])
_MOST_BARS = 20
_MOST_ON_A_MAP = 8
_NEIGHBOURS = 25


class _Axis(NamedTuple):
    groups: Indices
    """Of each batch, or -1."""
    labels: list[str]
    edges: list[str]


def summarise(
    defects: Study,
    rule: Rule,
    held: Mask,
    *,
    quality: str,
    defect: str,
    basis: Basis,
    established: bool,
    through: str | None,
) -> Driver:
    """`defects` has every tested batch, and `held` says for which of them the rule holds."""
    features, failed = defects.features, defects.events
    batches, count = int(held.sum()), int(failed[held].sum())
    rate, elsewhere = count / batches, float(failed[~held].sum() / max(len(held) - batches, 1))
    low, high = wilson_interval(rate, batches / _design_effect(defects, held))
    return Driver(
        quality=quality,
        rank=0,
        parameters=parameters_of(features, rule),
        rule=describe(features, rule),
        batches=batches,
        rate=round(rate, 4),
        rate_elsewhere=round(elsewhere, 4),
        excess_defects=round(count - batches * elsewhere, 1),
        standing="established" if established else "lead",
        defect=defect,
        basis=basis,
        defects=count,
        rate_low=round(low, 4),
        rate_high=round(high, 4),
        through=through,
        breakdown=_breakdown(defects, rule, held),
        lots="; ".join(map(written, rule[0].levels)) if basis == "lot" else None,
    )


def parameters_of(features: Features, rule: Rule) -> tuple[str, ...]:
    named = columns_of(rule)
    return tuple(name for name in features.history.plant.causes if name in named)


def wilson_interval(rate: float, count: float) -> tuple[float, float]:
    pseudo = RANGE_SPREADS**2 / count
    middle = (rate + pseudo / 2) / (1 + pseudo)
    reach = math.sqrt(pseudo * (rate * (1 - rate) + pseudo / 4)) / (1 + pseudo)
    return max(middle - reach, 0.0), min(middle + reach, 1.0)


def _design_effect(defects: Study, held: Mask) -> float:
    """Kish's: how many of the rule's batches are worth one, where neighbours fail together."""
    residuals = defects.events[held] - defects.events[held].mean()
    groupings = [defects.classes[held], *(groups[held] for groups in defects.lots.values())]
    if defects.is_ordered:
        groupings.append(np.flatnonzero(held) // _NEIGHBOURS)
    squares = [(np.bincount(groups, residuals) ** 2).sum() for groups in groupings]
    return max(float(max(squares) / (residuals @ residuals + 1e-9)), 1.0)


def _breakdown(defects: Study, rule: Rule, held: Mask) -> Breakdown:
    """By its first one or two measures, among the batches that meet its other terms."""
    features = defects.features
    axes = list(dict.fromkeys(term.measure for term in rule))[:2]
    axes.sort(key=lambda measure: (measure != PLACE, measure.as_levels))
    rest = tuple(term for term in rule if term.measure not in axes)
    kept = defects.holds(rest)
    shown, held = defects.part(kept), held[kept]
    grouped = [
        _grouped(shown, rule, measure, _ON_A_MAP if axes[1:] else _ON_A_CURVE) for measure in axes
    ]
    sizes = [len(own.labels) for own in reversed(grouped)]
    drawn = np.all([own.groups >= 0 for own in grouped], axis=0)
    cells = np.ravel_multi_index([own.groups[drawn] for own in reversed(grouped)], sizes)
    tested, failed, inside = (
        np.bincount(cells, weights, math.prod(sizes)).astype(int)
        for weights in (None, shown.events[drawn], held[drawn])
    )
    is_curve = len(axes) == 1 and rule[0].test in ("above", "below")
    values = features.values(axes[0], shown.rows)[drawn] if is_curve else np.zeros(0)
    titles = [title(features, measure) for measure in axes]
    if rest:
        titles[0] += f", where {describe(features, rest)}"
    return Breakdown(
        shape="map" if axes[1:] else "curve" if is_curve else "bars",
        titles=tuple(titles),
        labels=tuple(tuple(own.labels) for own in grouped),
        edges=tuple(tuple(own.edges) for own in grouped),
        tested=tuple(tested.tolist()),
        failed=tuple(failed.tolist()),
        inside=tuple((2 * inside > tested).tolist()),
        places=tuple(
            float(f"{np.median(values[cells == cell]):.6g}")
            for cell in range(len(tested) * is_curve)
        ),
        cuts=tuple(term.cut for term in rule) if is_curve else (),
    )


def _grouped(shown: Study, rule: Rule, measure: Measure, shares: Floats) -> _Axis:
    features, terms = shown.features, [term for term in rule if term.measure == measure]
    values = features.values(measure, shown.rows)
    if terms[0].test == "blank":
        return _Axis(np.isnan(values).astype(np.intp), ["recorded", "blank"], [])
    if terms[0].test == "among":
        most = _MOST_BARS if len(rule) == 1 else _MOST_ON_A_MAP
        return _by_level(shown, measure, values, terms[0].levels, most)
    seen = np.isfinite(values)
    cuts = _cuts(np.sort(values[seen]), [term.cut for term in terms], shares)
    groups = np.where(seen, np.searchsorted(cuts, values), -1)
    if measure == PLACE:
        ends = [
            moment(features, math.ceil(cut)).partition(" ")[0 if features.history.plant.time else 2]
            for cut in cuts
        ]
    else:
        ends = list(map(written, cuts))
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    return _Axis(groups, [f"< {ends[0]}", *between, f"> {ends[-1]}"] if ends else ["all"], ends)


def _cuts(ordered: Floats, own: list[float], shares: Floats) -> list[float]:
    """The rule's own, and round numbers near some quantiles. No group is empty, or all but so."""
    reach = 0.15 * float(np.subtract(*np.quantile(ordered, [0.75, 0.25]))) / len(shares) ** 0.5
    rounded = [
        roundest(cut - reach, cut + reach) for cut in quantile_cuts(ordered, shares)[:_MOST_BARS]
    ]
    cuts, ends = [], [0, len(ordered)]
    for cut in (*own, *rounded):
        below = int(np.searchsorted(ordered, cut, "right"))
        room = 1 if cut in own else max(0.3 * shares[0] * len(ordered), 3)
        if all(abs(below - end) >= room for end in ends):
            cuts.append(cut)
            ends.append(below)
    return sorted(cuts)


def _by_level(
    shown: Study, measure: Measure, values: Floats, named: tuple[str | float, ...], most: int
) -> _Axis:
    """The rule's own levels, then those with most defects, then all others as one."""
    factor = shown.features.factor(measure.columns[0])
    codes = np.nan_to_num(values, nan=-1).astype(np.intp)
    tested, failed = (
        np.bincount(codes + 1, weights, len(factor.levels) + 1)[1:]
        for weights in (None, shown.events)
    )
    order = np.lexsort((-failed / (tested + 2), ~factor.among(named)[:-1]))
    order = order[tested[order] > 0]
    group = np.full(len(factor.levels) + 1, most)
    group[order[:most]], group[-1] = np.arange(len(order[:most])), -1
    labels = [written(factor.levels[code]) for code in order[:most]]
    others = [f"{len(order) - most:,} others"] if len(order) > most else []
    return _Axis(group[codes], labels + others, [])
