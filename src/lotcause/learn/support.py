"""Where there is data: whether a row is like past batches, and if not why."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from lotcause.learn.arrays import Floats, Indices, sample
from lotcause.learn.products import ProductMeans
from lotcause.schema.names import quoted

_MARGIN = 0.05  # of a column's range: new batches set a small record now and then
_INSIDE = 0.99  # the share of past batches that are no farther from another than the edge is
_MOST_ROWS = 4000
_LEAST_VARIANCE = 0.005  # of any mix of standardised columns, so that rounding is no novelty
_EXPECTED_TOGETHER = 5  # two categories that chance would have paired this often are kept apart

Finding = tuple[np.intp, str]
"""The position of a row, and what is new about it."""


class Support:
    """`history` has columns of numbers and of text; `conditions` names those that make a product.

    Distance is to the nearest past batch, after each product's means are taken off and the columns
    are decorrelated. So it finds both holes in the data and broken ties between columns.
    """

    def __init__(self, history: pd.DataFrame, conditions: Sequence[str] = ()) -> None:
        self._history, self._conditions = history, [name for name in conditions if name in history]
        numbers = history.select_dtypes("number")
        self._numbers = list(numbers.columns[numbers.max() > numbers.min()])
        if not self._numbers:
            return
        values = history[self._numbers].to_numpy(dtype=float)
        self._usual = ProductMeans(history[self._conditions], values)
        # A filled blank would pass for a broken tie, and move the edge out.
        whole = ~np.isnan(values).any(axis=1)
        centred = self._centred(history[whole] if whole.mean() > 0.5 else history)
        # A setting that is constant within each product has no spread of its own.
        self._spread = np.maximum(centred.std(axis=0), 0.01 * np.nanstd(values, axis=0))
        points = np.unique(centred / self._spread, axis=0)  # a repeat is no neighbour
        self._points = points = points[sample(np.arange(len(points)), _MOST_ROWS)]
        variances, axes = np.linalg.eigh(points.T @ points / len(points))
        self._whiten = axes / np.sqrt(np.maximum(variances, _LEAST_VARIANCE))
        self._index = NearestNeighbors(n_neighbors=1).fit(points @ self._whiten)
        apart = self._index.kneighbors()[0] if len(points) > 1 else [1.0]
        self._edge = float(np.quantile(apart, _INSIDE, method="higher"))

    def distance(self, rows: pd.DataFrame) -> Floats:
        """How far each row's numbers are from the data: 0 on a past batch, and over 1 outside."""
        return self._nearest(rows)[0] if self._numbers else np.zeros(len(rows))

    def reasons(self, rows: pd.DataFrame) -> list[list[str]]:
        """For each row, why it is outside the data; nothing if it is inside."""
        found: list[list[str]] = [[] for _ in range(len(rows))]
        for name in self._history:
            for row in np.flatnonzero(rows[name].isna()):
                found[row].append(f"{name} is blank")
        for row, reason in unseen_values(self._history, rows):
            found[row].append(reason)
        # A combination is news only when each of its parts is known.
        for row, reason in self.new_combinations(rows):
            found[row] = found[row] or [reason]
        return found

    def new_combinations(self, rows: pd.DataFrame) -> list[Finding]:
        """A blank is no part of one."""
        return [*self._new_pairings(rows), *self._far_rows(rows)]

    def _centred(self, rows: pd.DataFrame) -> Floats:
        return np.nan_to_num(rows[self._numbers].to_numpy(dtype=float) - self._usual.of(rows))

    def _nearest(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        """The distance to the nearest past batch, and the step from it in each column."""
        points = self._centred(rows) / self._spread
        distances, nearest = self._index.kneighbors(points @ self._whiten)
        return distances[:, 0] / self._edge, points - self._points[nearest[:, 0]]

    def _far_rows(self, rows: pd.DataFrame) -> Iterator[Finding]:
        if not self._numbers:
            return
        distances, steps = self._nearest(rows)
        parts = np.abs(steps * (steps @ self._whiten @ self._whiten.T))
        # Of a long history only a sample is searched, and the rest is no less known.
        far = np.flatnonzero(distances > 1)
        for row in far[_absent(rows.iloc[far], self._history, self._numbers + self._conditions)]:
            count = np.count_nonzero(parts[row] > 0.1 * parts[row].max())
            largest = np.argsort(-parts[row])[: np.clip(count, 1 if self._conditions else 2, 3)]
            names = [self._numbers[column] for column in largest]
            yield row, _combination(rows, row, [*names, *self._conditions[-1:]])

    def _new_pairings(self, rows: pd.DataFrame) -> Iterator[Finding]:
        history = self._history
        if self._conditions:
            for row in _absent(rows, history, self._conditions):
                yield row, _combination(rows, row, self._conditions)
        shares = {
            name: rows[name].map(history[name].value_counts(normalize=True)).to_numpy(dtype=float)
            for name in map(str, history.select_dtypes(exclude="number"))
        }
        for first, second in combinations(shares, 2):
            expected = shares[first] * shares[second] * len(history)
            for row in _absent(rows, history, [first, second]):
                if expected[row] >= _EXPECTED_TOGETHER:
                    yield row, _combination(rows, row, [first, second])


def unseen_values(
    history: pd.DataFrame, rows: pd.DataFrame, margin: float = _MARGIN
) -> Iterator[Finding]:
    """Categories that `history` lacks, and numbers past its range by `margin` of that range."""
    for name in history:
        past, new = history[name], rows[name]
        if pd.api.types.is_numeric_dtype(past):
            low, high = past.min(), past.max()
            reach = margin * (high - low)
            for row in np.flatnonzero((new < low - reach) | (new > high + reach)):
                yield row, f"{name} is {new.iloc[int(row)]:g}, and the data has {low:g} to {high:g}"
        else:
            for row in np.flatnonzero(new.notna() & ~new.isin(past.unique())):
                yield row, f"{name} {quoted(new.iloc[int(row)])} is not in the data"


def _absent(rows: pd.DataFrame, history: pd.DataFrame, names: list[str]) -> Indices:
    new, past = (pd.util.hash_pandas_object(each[names], index=False) for each in (rows, history))
    return np.flatnonzero(~new.isin(past) & rows[names].notna().all(axis=1))


def _combination(rows: pd.DataFrame, row: np.intp, names: Sequence[str]) -> str:
    cells = ((name, rows[name].iloc[int(row)]) for name in names)
    shown = (f"{n} {quoted(cell) if isinstance(cell, str) else f'{cell:g}'}" for n, cell in cells)
    return f"the data has nothing like {' with '.join(shown)}"
