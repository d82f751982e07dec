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
_TAIL, _SLIP = 0.02, 30  # a slip is this many times the range without its tails beyond that range
_ROUNDING = 1e-10


class Column(NamedTuple):
    """A number, or 1 for the batches that have a `level`, or for those that are `blank`."""

    source: str
    level: str | None = None
    blank: bool = False

    @property
    def is_number(self) -> bool:
        return self.level is None and not self.blank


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
        self.columns = _encoded(few.inputs)
        self.telling = 0
        x, usual = self._learn(few)
        if len(varying := np.flatnonzero(x.any(axis=0))):
            kept, self.telling = screen(x[:, varying], few.actual - usual)
            varying = varying[kept]
        self.columns = [self.columns[place] for place in varying]
        self.training = self._learn(training)

    def __call__(self, inputs: pd.DataFrame) -> Prepared:
        centred, usual = self._centred(self._values(inputs), inputs)
        # A smooth model says wild things far from the data.
        return Prepared(np.clip(centred, -self._reach, self._reach) * self._scale, usual)

    def _learn(self, training: Examples) -> Prepared:
        inputs, values = training.inputs, _without_slips(self._values(training.inputs))
        self._means = ProductMeans(
            inputs[self.products], np.column_stack([training.actual, values])
        )
        centred, usual = self._centred(values, inputs)
        spread = centred.std(axis=0)
        varies = spread > _ROUNDING * np.abs(np.nan_to_num(values)).max(axis=0)
        # A rare category is not stretched until it outweighs every number.
        spread = np.where([column.is_number for column in self.columns], spread, 0.5)
        self._scale = varies / np.where(varies, spread, 1)
        self._reach = 2 * np.abs(centred).max(axis=0)
        return Prepared(centred * self._scale, usual)

    def _values(self, inputs: pd.DataFrame) -> Floats:
        values = np.empty((len(inputs), len(self.columns)))
        numbers = {place: c.source for place, c in enumerate(self.columns) if c.is_number}
        values[:, list(numbers)] = inputs[list(numbers.values())]
        for place, (source, level, blank) in enumerate(self.columns):
            if place not in numbers:
                absent = inputs[source].isna()
                values[:, place] = (
                    absent if blank else np.where(absent, np.nan, inputs[source] == level)
                )
        return values

    def _centred(self, values: Floats, inputs: pd.DataFrame) -> Prepared:
        means = self._means.of(inputs)
        # A condition stays as it is, so that an effect may differ between products.
        own = [column.source in self._conditions for column in self.columns]
        return Prepared(np.nan_to_num(values - np.where(own, 0, means[:, 1:])), means[:, 0])


def _encoded(inputs: pd.DataFrame) -> list[Column]:
    columns = [Column(name) for name in inputs.select_dtypes("number").columns]
    for name in inputs.select_dtypes(exclude="number").columns:
        counts = inputs[name].value_counts()
        levels = counts.index[counts > 1][: _MOST_LEVELS if len(counts) > 2 else 1]
        columns += [Column(name, level) for level in levels]
    often_blank = inputs.columns[inputs.isna().mean() > _OFTEN_BLANK]
    return columns + [Column(name, blank=True) for name in often_blank]


def _without_slips(values: Floats) -> Floats:
    """Blanks for the likes of 9999, beside which all other values of a column would look alike."""
    ordered = np.sort(values[sample(np.arange(len(values)), 1_000)], axis=0)  # blanks last
    last = np.count_nonzero(~np.isnan(ordered), axis=0) - 1
    tail = np.ceil(_TAIL * last).astype(int)
    low, high = np.take_along_axis(ordered, np.array([tail, last - tail]), axis=0)
    reach = np.where(high > low, _SLIP * (high - low), np.inf)
    return np.where((values < low - reach) | (values > high + reach), np.nan, values)


def _products_differ(training: Examples) -> bool:
    products, y = training.products, training.actual - training.actual.mean()
    between = (np.bincount(products, y) ** 2 / np.bincount(products)).sum()
    if not 1 < (count := products.max() + 1) < len(y) or not between:
        return False
    within = max(y @ y - between, _ROUNDING * between) / (len(y) - count)
    return bool(fdtrc(count - 1, len(y) - count, between / (count - 1) / within) < _PRODUCTS_DIFFER)
