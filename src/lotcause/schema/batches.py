"""Batches as a table, and their results labelled against the limits."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.schema.names import fold
from lotcause.schema.ontology import ValueType
from lotcause.schema.plant import Plant, Quality

DEFECT_STATES = ("low", "high", "fail")
DTYPES: dict[ValueType, Any] = {
    "text": "str",
    "number": "float64",
    "integer": "Int64",
    "time": "datetime64[us]",
}


def value_type(column: pd.Series) -> ValueType:
    types: dict[str, ValueType] = {"f": "number", "i": "integer", "M": "time"}
    return types.get(column.dtype.kind, "text")


def among(keys: "pd.Series | pd.Index", others: Collection[str]) -> NDArray[np.bool_]:
    """`keys.isin(others)`, which pandas runs in a Python loop when `others` is many strings."""
    listed = others if isinstance(others, pd.Series | pd.Index) else list(others)
    return pd.Index(listed, dtype="str").unique().get_indexer(pd.Index(keys)) >= 0


def fold_category(text: str) -> str:
    """A category without what typing and spreadsheets change: case, spaces, a last `.` or `.0`."""
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", fold(text))


@dataclass(frozen=True)
class BatchTable:
    """A row per batch, indexed by id in order of arrival.

    `values` has a column for each of the plant's columns that was ever loaded.
    """

    plant: Plant
    values: pd.DataFrame

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> pd.Series:
        """One of the plant's columns; all blank if no file has brought it yet."""
        if name in self.values:
            return self.values[name]
        dtype = DTYPES[self.plant.declared_types.get(name, "number")]
        return pd.Series(None, index=self.values.index, dtype=dtype, name=name)

    def results(self, quality: Quality) -> pd.DataFrame:
        """`value`, `lower`, `upper` and `state` of each batch. An unjudged batch has no state."""
        tested = self.column(quality.name)
        lower, upper = self._limit(quality.lower), self._limit(quality.upper)
        if quality.bad:
            bad = {fold_category(word) for word in quality.bad}
            failing = [word for word in tested.dropna().unique() if fold_category(word) in bad]
            value, judged = self._limit(None), tested.notna()
            state = np.where(tested.isin(failing), "fail", "ok")
        else:
            value, judged = tested, tested.notna() & (lower.notna() | upper.notna())
            state = np.select([value < lower, value > upper], ["low", "high"], "ok")
        states = pd.Series(state, index=tested.index, dtype="str").where(judged)
        return pd.DataFrame({"value": value, "lower": lower, "upper": upper, "state": states})

    def count_defects(self) -> int:
        return sum(
            int(self.results(quality)["state"].isin(DEFECT_STATES).sum())
            for quality in self.plant.qualities
        )

    def _limit(self, limit: float | str | None) -> pd.Series:
        if isinstance(limit, str):
            return self.column(limit)
        return pd.Series(limit, index=self.values.index, dtype="float64")


@dataclass(frozen=True)
class Update:
    """The stored batches with an ingest applied, and which of them it changes."""

    table: BatchTable
    added: pd.Index
    changed: pd.Index
    new_columns: tuple[str, ...]
    plant_changed: bool

    @property
    def is_empty(self) -> bool:
        return not (len(self.added) or len(self.changed) or self.new_columns or self.plant_changed)
