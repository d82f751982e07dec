"""Compares some batches with others: what changed, and which causes the rise in defects has."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.counterfactual import Remake
from lotcause.inference.evidence import tidy
from lotcause.inference.tracing import Tracer
from lotcause.inference.variables import Number
from lotcause.schema.batches import DEFECT_STATES, among, value_type
from lotcause.schema.inquiries import Change

_FEWEST_BATCHES = 10
_BLOCKS = 20
_FALSE_ALARM = 0.01  # over all parameters together
_SMALLEST_SHIFT = 0.3  # spreads; with thousands of batches, anything is significant
_SMALLEST_MIX = 0.02


def changes(tracer: Tracer, chosen: pd.Index, others: pd.Index) -> list[Change]:
    ids = tracer.history.values.index
    after, before = among(ids, chosen), among(ids, others)
    if min(after.sum(), before.sum()) < _FEWEST_BATCHES:
        raise InputError(
            f"The selection has {after.sum():,} batches, and {before.sum():,} to compare them "
            f"with. Each side needs {_FEWEST_BATCHES}."
        )
    return [
        *_causes(tracer, before, after),
        *sorted(_shifts(tracer, before, after), key=lambda change: change.p_value or 0),
        *_mixes(tracer, before, after),
        *_drivers(tracer, before, after),
    ]


def _causes(tracer: Tracer, before: Mask, after: Mask) -> Iterator[Change]:
    """Each defect counts once, for its first cause, so that the shares of a rise add up to 1."""
    history = tracer.history
    ids = history.values.index
    diagnoses, later = tracer.diagnose(ids[before | after], top=1), set(ids[after])
    for quality in history.plant.qualities:
        states = history.results(quality)["state"]
        sides = [side & states.notna().to_numpy() for side in (before, after)]
        if not all(side.any() for side in sides):
            continue
        failed = states.isin(DEFECT_STATES).to_numpy(float)
        old, new = (float(failed[side].mean()) for side in sides)
        yield Change(
            "defect rate",
            quality.name,
            quality.name,
            tidy(old),
            tidy(new),
            p_value=_p_value(failed, *sides),
        )
        counts = Counter(
            (
                found.causes[0].name if found.verdict == "explained" else f"({found.verdict})",
                found.batch in later,
            )
            for found in diagnoses
            if found.quality == quality.name
        )
        rates = {
            name: (counts[name, False] / sides[0].sum(), counts[name, True] / sides[1].sum())
            for name, _ in counts
        }
        for name, (was, now) in sorted(rates.items(), key=lambda item: item[1][0] - item[1][1]):
            share = round(float((now - was) / (new - old)), 3) if new > old else None
            yield Change("cause", name, quality.name, tidy(was), tidy(now), share_of_rise=share)


def _shifts(tracer: Tracer, before: Mask, after: Mask) -> Iterator[Change]:
    """Numbers whose own mechanism moved. One that merely followed another is left out."""
    network = tracer.network
    moves, found = np.zeros((len(network.variables), 1)), {}
    for node, mechanism in network.mechanisms.items():
        strays, seen = mechanism.strays().clip(-10, 10), ~network.blank[node]
        sides = before & seen, after & seen
        if min(side.sum() for side in sides) < _FEWEST_BATCHES:
            continue
        size, p_value = strays[sides[1]].mean() - strays[sides[0]].mean(), _p_value(strays, *sides)
        if abs(size) > _SMALLEST_SHIFT and p_value < _FALSE_ALARM / len(network.variables):
            moves[node] = size * np.sqrt(np.median(mechanism.variance[mechanism.class_of[after]]))
            found[node] = p_value
    member = np.array([np.bincount(network.classes.of_batch[after]).argmax()])
    effects: dict[str, Floats] = {}
    for name, outcome in network.outcomes.items():
        parts = outcome.by_delay(len(network.variables)).values()
        undone = sum(
            Remake(network, part, np.zeros_like(moves), -moves, member).effects for part in parts
        )
        if outcome.number:
            effects[name] = -np.ravel(undone) * outcome.number.unit[member]
    for node, p_value in found.items():
        variable = network.variables[node]
        assert isinstance(variable, Number)
        # As for the selection's commonest class, so that another mix of products is no shift.
        old = variable.natural(float(network.values[node, before].mean()), member[0])
        new = variable.natural(float(network.values[node, after].mean()), member[0])
        moved = {name: tidy(effect[node]) for name, effect in effects.items() if effect[node]}
        for quality, effect in moved.items() or [(None, None)]:
            yield Change(
                "parameter", variable.name, quality, tidy(old), tidy(new), None, effect, p_value
            )


def _mixes(tracer: Tracer, before: Mask, after: Mask) -> Iterator[Change]:
    """Conditions and categories that became more or less common."""
    history = tracer.history
    columns = map(history.column, (*history.plant.conditions, *history.plant.parameters))
    levels = [
        (column, level)
        for column in columns
        if value_type(column) == "text"
        for level in sorted(column.value_counts().index[:50])
    ]
    for column, level in levels:
        has = (column == level).to_numpy(float)
        old, new = float(has[before].mean()), float(has[after].mean())
        p_value = _p_value(has, before, after)
        if abs(new - old) > _SMALLEST_MIX and p_value < _FALSE_ALARM / len(levels):
            yield Change(
                "mix", f"{column.name}={level}", None, tidy(old), tidy(new), p_value=p_value
            )


def _drivers(tracer: Tracer, before: Mask, after: Mask) -> Iterator[Change]:
    """The regions and lots that more batches, or fewer, fell under."""
    hazards = [own for own in tracer.network.findings if own.is_a_hazard and own.driver.rank]
    for finding in hazards:
        inside = np.bincount(finding.rows, minlength=len(before)).astype(float)
        old, new = float(inside[before].mean()), float(inside[after].mean())
        p_value, driver = _p_value(inside, before, after), finding.driver
        # A bad lot is one event in time, which no test can tell from luck; it is news all the same.
        if p_value < _FALSE_ALARM / len(hazards) or (
            driver.basis == "lot" and min(old, new) == 0 < old + new
        ):
            yield Change(
                "driver", driver.rule, driver.quality, tidy(old), tidy(new), p_value=p_value
            )


def _p_value(values: Floats, before: Mask, after: Mask) -> float:
    """Of a difference in means. Blocks of batches give the error, as neighbours are alike."""
    sides = values[before], values[after]
    independent = values[before | after].var() * sum(1 / len(side) for side in sides)
    blocks = [[part.mean() for part in np.array_split(s, min(_BLOCKS, len(s)))] for s in sides]
    variance = max(independent, sum(np.var(means, ddof=1) / len(means) for means in blocks), 1e-12)
    return float(
        f"{math.erfc(abs(sides[1].mean() - sides[0].mean()) / math.sqrt(2 * variance)):.2g}"
    )
