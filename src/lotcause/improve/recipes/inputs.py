"""What a response may depend on: settings, incoming material, the product and the time.

A reading that follows the settings is never among them. Holding one still would hide the very
effect that a setting has through it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.improve.recipes.product import Product
from lotcause.improve.recipes.roles import Roles, find_roles
from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.like_batches import classify
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.names import quoted
from lotcause.schema.recipes import Value

# No column can have these names, since a plant's are stripped.
CLASS, OWN, TIME = " class", " own", " time"

_RECENT = 600
_FEWEST_ALIKE = 30
_FEWEST_OF_A_LEVEL = 3
_MOST_LEVELS = 60
_WILD = 10.0  # a value this many times the central range beyond it is a slip, as -9999 is


@dataclass(frozen=True)
class Inputs:
    """Each array has an entry for each of the product's `batches`."""

    batches: BatchTable
    own: Mask
    recent: Indices
    """The product's latest batches, which stand for today."""
    roles: Roles
    values: dict[str, Floats]
    """Of those that vary. A blank is filled, and a controller's correction is taken off."""
    usual: dict[str, Floats]
    """The median or commonest value in each batch's class."""
    levels: dict[str, list[str]]

    @property
    def settings(self) -> list[str]:
        return [name for name in self.batches.plant.settings if name in self.values]

    def encoded(self, name: str, value: Value) -> float:
        if isinstance(value, str):
            return self.levels[name].index(value) if value in self.levels[name] else -1
        return value

    def decoded(self, name: str, value: float) -> Value:
        return self.levels[name][int(value)] if name in self.levels else float(f"{value:.12g}")


def gather_inputs(product: Product, fixed: Mapping[str, Value]) -> Inputs:
    batches, plant = product.batches, product.batches.plant
    classes = classify(batches)
    roles = find_roles(batches, classes, fixed)
    names = [*plant.settings, *roles.incoming]
    for name in fixed:
        if name not in (*names, *plant.conditions):
            raise InputError(
                f"{quoted(name)} is a reading that follows from the settings, so it cannot be "
                "held fixed. If it is known before they are chosen, list it in an earlier step "
                "of plant.toml."
            )
    columns = {name: batches.column(name) for name in names}
    columns[CLASS] = pd.Series(classes.of_batch).astype("str")
    columns[OWN] = pd.Series(product.own * 1.0)
    if plant.time:
        columns[TIME] = pd.Series(np.arange(len(batches), dtype=float))
    values, usual, levels = {}, {}, {}
    for name, column in columns.items():
        if value_type(column) == "text":
            counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            known = counts.index[counts >= _FEWEST_OF_A_LEVEL][:_MOST_LEVELS]
            levels[name], own = known.tolist(), known.get_indexer(pd.Index(column)) * 1.0
            centre = pd.Series(own).groupby(classes.of_batch).transform(lambda v: v.mode()[0])
        else:
            own = tamed(column.to_numpy(float)) - roles.corrections.get(name, 0)
            centre = pd.Series(own).groupby(classes.of_batch).transform("median")
            centre = centre.fillna(centre.median())
            own = np.where(np.isnan(own), centre, own)
        if own.min() < own.max():
            values[name], usual[name] = own, centre.to_numpy()
    recent = _like_today(batches, np.flatnonzero(product.own), fixed, roles)
    return Inputs(batches, product.own, recent, roles, values, usual, levels)


def tamed(values: Floats) -> Floats:
    """With a blank for each wild value."""
    if np.isnan(values).all():
        return values
    low, high = np.nanquantile(values, [0.02, 0.98], method="nearest")
    reach = _WILD * (high - low) or np.inf
    return np.where((values < low - reach) | (values > high + reach), np.nan, values)


def _like_today(
    batches: BatchTable, rows: Indices, fixed: Mapping[str, Value], roles: Roles
) -> Indices:
    """The latest of `rows`, narrowed to the given material as far as leaves enough of them."""
    for name, value in fixed.items():
        column = batches.column(name).iloc[rows]
        if name in roles.incoming and not isinstance(value, str):
            gaps = (column - value).abs().to_numpy()
            alike = np.sort(rows[np.argsort(gaps, kind="stable")[: len(rows) // 5]])
        else:
            alike = rows[column.eq(value)]
        if len(alike) >= _FEWEST_ALIKE and (name in roles.incoming or not isinstance(value, str)):
            rows = alike
    return rows[-_RECENT:] if batches.plant.time else rows
