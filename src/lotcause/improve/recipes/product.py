"""Chooses the product that a recipe is for, and the batches to learn it from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Plant, Quality
from lotcause.schema.recipes import Goals, Window

_ENOUGH_TO_LEARN = 1500  # with fewer, related products are learned from too
_MOST_TO_LEARN = 8000  # the latest; more would cost time, and add little but old practice
_FEWEST_OF_A_PRODUCT = 40
_SETS_APART = 0.25  # the share of a column's variance that lies between products


@dataclass(frozen=True)
class Product:
    conditions: dict[str, str]
    chosen: list[str]
    """The conditions that were not given, and had to be chosen."""
    batches: BatchTable
    """Its own and those of related products, in order of time."""
    own: Mask


def choose_product(history: BatchTable, goals: Goals) -> Product:
    """A condition that is not given is averaged over, unless one recipe cannot serve its values."""
    kinds = history.plant.conditions
    conditions = {kind: str(goals.fixed[kind]) for kind in kinds if kind in goals.fixed}
    chosen = []
    for kind in (kind for kind in kinds if kind not in goals.fixed):
        if value := _likeliest(part(history, under(history, conditions)), kind, goals):
            conditions[kind] = value
            chosen.append(kind)
    conditions = {kind: conditions[kind] for kind in kinds if kind in conditions}
    own = related = under(history, conditions)
    for depth in reversed(range(len(conditions))):
        if related.sum() < _ENOUGH_TO_LEARN:
            related = under(history, dict(list(conditions.items())[:depth]))
    room = _MOST_TO_LEARN if related.sum() == own.sum() else 2 * _ENOUGH_TO_LEARN
    rows = latest(own, _MOST_TO_LEARN) | latest(related, room)
    return Product(conditions, chosen, part(history, rows), own[rows])


def aimed_at(plant: Plant, targets: Mapping[str, Window | None]) -> list[Quality]:
    """The qualities that have a target, with its window for their limits."""
    return [
        Quality(name=quality.name, lower=ends[0], upper=ends[1])
        if (ends := targets[quality.name])
        else quality
        for quality in plant.qualities
        if quality.name in targets
    ]


def meets(batches: BatchTable, targets: Mapping[str, Window | None]) -> pd.Series:
    """1 or 0 for each batch, or a blank if there is no target or one was not judged."""
    qualities = aimed_at(batches.plant, targets)
    met = pd.Series(1.0 if qualities else np.nan, index=batches.values.index)
    for state in (batches.results(quality)["state"] for quality in qualities):
        met *= state.eq("ok").astype(float).where(state.notna())
    return met


def share(met: pd.Series) -> float | None:
    return round(float(met.mean()), 3) if met.count() else None


def _likeliest(batches: BatchTable, kind: str, goals: Goals) -> str | None:
    """The value whose batches come nearest to the first window, or else the commonest."""
    values = batches.column(kind)
    counts = values.value_counts().sort_index()
    common = counts[counts >= _FEWEST_OF_A_PRODUCT]
    names = [*batches.plant.settings, *goals.targets, *goals.directions]
    numbers = batches.values.filter(list(dict.fromkeys(names))).select_dtypes("number")
    within = (numbers - numbers.groupby(values).transform("mean")).var()
    if common.empty or len(counts) < 2 or not (within < (1 - _SETS_APART) * numbers.var()).any():
        return None
    for name, window in goals.targets.items():
        if window:
            results = batches.column(name)
            misses = (results - results.clip(*window)).abs()
            nearness = misses.groupby(values).quantile(0.75)[common.index].fillna(np.inf)
            common = common[nearness == nearness.min()]
            break
    return str(common.idxmax())


def under(history: BatchTable, conditions: Mapping[str, str]) -> Mask:
    matches = [history.column(kind).eq(value).to_numpy() for kind, value in conditions.items()]
    return np.all([np.ones(len(history), bool), *matches], axis=0)


def latest(rows: Mask, most: int) -> Mask:
    return rows & (np.cumsum(rows[::-1])[::-1] <= most)


def part(history: BatchTable, rows: Mask) -> BatchTable:
    return history if rows.all() else replace(history, values=history.values[rows])
