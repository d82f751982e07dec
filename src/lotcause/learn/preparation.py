"""Encoding, filling, scaling and screening, all learned from the training batches alone."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from lotcause.learn.arrays import Floats, sample
from lotcause.learn.examples import Examples
from lotcause.learn.products import ProductMeans
from lotcause.learn.screening import screen

_MOST_LEVELS = 30
_OFTEN_BLANK = 0.05  # then being blank may itself mean something
_PRODUCTS_DIFFER = 0.01  # the p-value of a one-way analysis of variance
_ROUNDING = 1e-10


class Column(NamedTuple):
    """A number, or 1 for the batches that have a `level`, or for those that are `blank`."""

    source: str
    level: str | None = None
    blank: bool = False

    def of(self, inputs: pd.DataFrame) -> Floats:
        cells = inputs[self.source]
        if self.blank:
            return cells.isna().to_numpy(dtype=float)
        if self.level is None:
            return cells.to_numpy(dtype=float)
        return np.where(cells.isna(), np.nan, cells == self.level)


class Prepared(NamedTuple):
    x: Floats
    usual: Floats
    """The mean quality of like batches, which is what a model has to beat."""


class Preparation:
    """Where products differ, each column is measured from the mean of the batch's own product.

    Models then spend themselves on what varies within a product. A blank is filled with that mean.
    """

    def __init__(self, training: Examples, most_screened: int) -> None:
        self._conditions = training.conditions
        self.products = training.conditions if _products_differ(training) else []
        few = training.take(sample(np.arange(len(training)), most_screened))
        self.columns = [c for name in few.inputs.columns for c in _encoded(few.inputs[name])]
        self.telling = 0
        x, usual = self._learn(few)
        if len(varying := np.flatnonzero(x.any(axis=0))):
            kept, self.telling = screen(x[:, varying], few.actual - usual)
            varying = varying[kept]
        self.columns = [self.columns[place] for place in varying]
        self.training = self._learn(training)

    def __call__(self, inputs: pd.DataFrame) -> Prepared:
        centred, usual = self._centred(self._values(inputs), inputs)
        # One slip of a decimal point must not throw a smooth model out of all proportion.
        return Prepared(np.clip(centred, -self._reach, self._reach) * self._scale, usual)

    def _learn(self, training: Examples) -> Prepared:
        inputs, values = training.inputs, self._values(training.inputs)
        self._means = ProductMeans(
            inputs[self.products], np.column_stack([training.actual, values])
        )
        centred, usual = self._centred(values, inputs)
        spread = centred.std(axis=0)
        varies = spread > _ROUNDING * np.abs(np.nan_to_num(values)).max(axis=0)
        # A rare category is not stretched until it outweighs every number.
        spread = np.where([c.blank or c.level is not None for c in self.columns], 0.5, spread)
        self._scale = varies / np.where(varies, spread, 1)
        self._reach = 2 * np.abs(centred).max(axis=0)
        return Prepared(centred * self._scale, usual)

    def _values(self, inputs: pd.DataFrame) -> Floats:
        columns = [column.of(inputs) for column in self.columns]
        return np.array(columns).reshape(len(columns), len(inputs)).T

    def _centred(self, values: Floats, inputs: pd.DataFrame) -> Prepared:
        means = self._means.of(inputs)
        # A condition stays as it is, so that an effect may differ between products.
        own = [column.source in self._conditions for column in self.columns]
        return Prepared(np.nan_to_num(values - np.where(own, 0, means[:, 1:])), means[:, 0])


def _encoded(cells: pd.Series) -> list[Column]:
    name = str(cells.name)
    blank = [Column(name, blank=True)] if cells.isna().mean() > _OFTEN_BLANK else []
    if pd.api.types.is_numeric_dtype(cells):
        return [Column(name), *blank]
    counts = cells.value_counts()
    levels = counts.index[counts > 1][: _MOST_LEVELS if len(counts) > 2 else 1]
    return [*(Column(name, level) for level in levels), *blank]


def _products_differ(training: Examples) -> bool:
    products, y = training.products, training.actual - training.actual.mean()
    between = (np.bincount(products, y) ** 2 / np.bincount(products)).sum()
    if not 1 < (count := products.max() + 1) < len(y) or not between:
        return False
    within = max(y @ y - between, _ROUNDING * between) / (len(y) - count)
    return bool(fdtrc(count - 1, len(y) - count, between / (count - 1) / within) < _PRODUCTS_DIFFER)
