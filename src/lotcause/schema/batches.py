"""Batches as a table, and their results labelled against the limits."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lotcause.schema.names import fold
from lotcause.schema.ontology import EdgeType, NodeType, ValueType
from lotcause.schema.plant import Plant, Quality
from lotcause.schema.sources import PRODUCT, censored_column

DEFECT_STATES = ("low", "high", "fail")
DTYPES: dict[ValueType, Any] = {
    "text": "str",
    "number": "float64",
    "integer": "Int64",
    "time": "datetime64[us]",
}
_FEWEST_TO_CAP = 20  # the quartiles of fewer like batches are too unsteady


def value_type(column: pd.Series) -> ValueType:
    types: dict[str, ValueType] = {"f": "number", "i": "integer", "M": "time"}
    return types.get(column.dtype.kind, "text")


def among(keys: "pd.Series | pd.Index", others: Collection[str]) -> NDArray[np.bool_]:
    """`keys.isin(others)`, which pandas runs in a Python loop when `others` is many strings."""
    listed = others if isinstance(others, pd.Series | pd.Index) else list(others)
    wanted, among_these = (pa.array(pd.Index(part, dtype="str").array) for part in (keys, listed))
    return np.array(pc.is_in(wanted, among_these), bool)


def fold_category(text: str) -> str:
    """A category without what typing and spreadsheets change: case, spaces, a last `.` or `.0`."""
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", fold(text))


def rounded(values: pd.Series) -> pd.Series:
    """Computed numbers without the noise of arithmetic, so that one on a limit stays on it."""
    return values.map(lambda value: float(f"{value:.12g}")).astype("float64")


def judge(value: pd.Series, lower: pd.Series, upper: pd.Series, censored: pd.Series) -> pd.Series:
    """The state of each value. A bound such as <0.01 has one only if all that it allows agree."""
    below, above = (censored.eq(sign).to_numpy(bool) for sign in "<>")
    x, least, most = (part.to_numpy() for part in (value, lower, upper))
    has_least, has_most = ~np.isnan(least), ~np.isnan(most)
    low = ~above & ((x < least) | (below & (x == least)))
    high = ~below & ((x > most) | (above & (x == most)))
    # What is censored is an amount, so "less than" stops at zero.
    open_below = below & ((x > most) | (least > 0) | (has_least & (x <= 0)))
    open_above = above & ((x < least) | has_most)
    judged = ~np.isnan(x) & (has_least | has_most) & ~open_below & ~open_above
    states = pd.array(["low", "high", "ok", None], dtype="str")
    return pd.Series(states.take(np.select([low, high, judged], [0, 1, 2], 3)), index=value.index)


@dataclass(frozen=True)
class BatchTable:
    """A row per batch, indexed by id in order of arrival.

    `values` has a column for each of the plant's `held_columns` that was ever loaded.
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
            value, state = self._limit(None), np.where(tested.isin(failing), "fail", "ok")
            states = pd.Series(state, index=tested.index, dtype="str").where(tested.notna())
        else:
            value, states = tested, judge(tested, lower, upper, self.censored(quality.name))
        return pd.DataFrame({"value": value, "lower": lower, "upper": upper, "state": states})

    def censored(self, name: str) -> pd.Series:
        """`<` or `>` for each batch whose value in a column is only a bound."""
        if (signs := censored_column(name)) in self.values:
            return self.values[signs]
        return pd.Series(None, index=self.values.index, dtype="str")

    def capped(self) -> "BatchTable":
        """For modelling: the parameters under `cap`, pulled in to the fences of like batches."""
        plant, numbers = self.plant, self.values.select_dtypes("float64")
        if not (names := [name for name in plant.cap if name in numbers]):
            return self
        like = [self.column(kind).fillna("") for kind in plant.conditions]
        groups = numbers[names].groupby(like or [pd.Series(0, index=numbers.index)])
        first, third = (groups.transform("quantile", share) for share in (0.25, 0.75))
        steady = (third > first) & (groups.transform("count") >= _FEWEST_TO_CAP)
        reach = (plant.cap_at * (third - first)).where(steady)
        values = self.values.copy(deep=False)
        values[names] = numbers[names].clip(first - reach, third + reach)
        return BatchTable(plant, values)

    def count_defects(self) -> int:
        return sum(
            int(self.results(quality)["state"].isin(DEFECT_STATES).sum())
            for quality in self.plant.qualities
        )

    def _limit(self, limit: float | str | None) -> pd.Series:
        if isinstance(limit, str):
            return self.column(limit)
        return pd.Series(limit, index=self.values.index, dtype="float64")


Records = Mapping[NodeType | EdgeType, pd.DataFrame]
"""What sources bring besides cells, as the graph holds it: tests, specifications and so on."""


@dataclass(frozen=True)
class Observed:
    """All that ingests have loaded."""

    tables: Mapping[str, BatchTable]
    """For each kind of batch."""
    records: Records


@dataclass(frozen=True)
class Update:
    """The stored batches with an ingest applied, and which of them it changes."""

    table: BatchTable
    added: pd.Index
    changed: pd.Index
    corrected: bool
    """Whether any of those changes is more than the filling of a blank."""
    new_columns: tuple[str, ...]
    plant_changed: bool
    parents: Mapping[str, "Update"] = field(default_factory=dict)
    """The same for each other kind of batch."""
    records: Records = field(default_factory=dict)
    """In full, each kind of record that changes."""

    @property
    def by_kind(self) -> dict[str, "Update"]:
        return {**self.parents, PRODUCT: self}

    @property
    def is_empty(self) -> bool:
        return not (self.plant_changed or self.records) and not any(
            len(part.added) or len(part.changed) or part.new_columns
            for part in self.by_kind.values()
        )
