"""Turns a plant's columns into the network's variables, on a scale common to all classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.baseline import Baseline, fit_baseline
from lotcause.inference.like_batches import Classes
from lotcause.schema.batches import value_type

FARTHEST = 60.0  # a wilder value is taken as this, so that one -9999 cannot bend a link
_USUAL_FAULT = 20.0
_FEWEST_VALUES = 10
_FEW_VALUES = 5
_MOST_LEVELS = 256
_FEWEST_OF_A_LEVEL = 3


@dataclass(frozen=True)
class Number:
    """Held as its distance from its class's centre, in `unit`s."""

    name: str
    baseline: Baseline
    unit: Floats
    """For each class; the class's spread, unless faults dwarf that."""
    stretch: float
    """`unit` over the spread."""
    floor: float
    """The least noise that it can be said to have, given how coarsely it is recorded."""
    stepped: bool
    """It takes only a few values, as a switch or a choice of recipe does."""

    def natural(self, scaled: float, member: int) -> float:
        return float(self.baseline.centre[member] + self.unit[member] * scaled)


@dataclass(frozen=True)
class Category:
    """Held as the number of its level; a level too rare to learn from is `len(levels)`."""

    name: str
    levels: list[str]
    frequency: Floats
    """Of each level among the good batches of each class: classes by levels."""


Variable = Number | Category


def encode(
    column: pd.Series, classes: Classes, good: Mask, stretch: float | None = None
) -> tuple[Variable, Floats] | None:
    """The variable and its values, with NaN for a blank. None if constant or all but empty."""
    if column.count() < _FEWEST_VALUES or column.min() == column.max():
        return None
    if value_type(column) == "text":
        return _category(column, classes, good)
    return encode_number(column, classes, good, stretch)


def encode_number(
    column: pd.Series, classes: Classes, good: Mask, stretch: float | None
) -> tuple[Number, Floats]:
    name, values = str(column.name), column.to_numpy()
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    rounding = float(steps.min()) / np.sqrt(12)
    baseline = fit_baseline(values, classes, good)
    member = classes.of_batch
    scaled = (values - baseline.centre[member]) / baseline.spread[member]
    if stretch is None:
        sizes = np.abs(scaled[np.isfinite(scaled)])
        stretch = max(1.0, float(np.quantile(sizes, 0.998, method="lower")) / _USUAL_FAULT)
    unit = baseline.spread * stretch
    floor = float(np.clip(rounding / np.median(unit[member]), 0.01 / stretch, 1 / stretch))
    number = Number(name, baseline, unit, stretch, floor, stepped=len(steps) < _FEW_VALUES)
    return number, np.clip(scaled / stretch, -FARTHEST, FARTHEST)


def _category(column: pd.Series, classes: Classes, good: Mask) -> tuple[Category, Floats]:
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    levels = counts.index[counts >= _FEWEST_OF_A_LEVEL][:_MOST_LEVELS]
    codes = levels.get_indexer(pd.Index(column))
    codes[codes < 0] = len(levels)
    seen = column.notna().to_numpy()
    table = np.zeros((len(classes), len(levels) + 1))
    np.add.at(table, (classes.of_batch[seen & good], codes[seen & good]), 1)
    table += np.bincount(codes[seen], minlength=len(levels) + 1) / seen.sum()
    frequency = table / table.sum(axis=1, keepdims=True)
    return Category(str(column.name), levels.tolist(), frequency), np.where(seen, codes, np.nan)
