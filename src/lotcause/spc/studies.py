"""Capability of a column of a table: as a whole, by condition, by month, and around a date."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.errors import InputError
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.names import counted, quoted
from lotcause.schema.rows import Rows
from lotcause.schema.selection import span
from lotcause.spc import columns
from lotcause.spc.capability import Capability, CapabilityError, Change, Index, assess, compare
from lotcause.spc.subgroups import number_subgroups

Limit = float | str | None
"""A number, a column, `none`, or None for the plant's."""

_BRIEF = (
    *("cp", "cpk", "pp", "ppk", "ppk_interval", "percentile_ppk"),
    *("expected_ppm", "observed_ppm"),
)
_PLAIN = (
    *("count", "lower", "upper", "mean", "sigma_within", "sigma_overall", "percentile_pp"),
    *("expected_ppm", "expected_ppm_within", "observed_ppm", "normality_p_value"),
)


@dataclass(frozen=True)
class Study:
    column: str
    unit: str | None
    whole: Capability
    conditions: Rows
    """Empty unless the batches were made under several."""
    split: str | None
    change: Change | None
    notes: tuple[str, ...]

    def record(self) -> dict[str, Any]:
        record = {"column": self.column, **_record(self.whole), "notes": list(self.notes)}
        if change := self.change:
            record |= {"before": _record(change.before), "after": _record(change.after)}
            record["change"] = {
                "split": self.split,
                "verdict": change.verdict,
                **_index("difference", change.difference),
                "p_value": change.p_value,
                "mean_p_value": change.mean_p_value,
                "spread_p_value": change.spread_p_value,
            }
        return record | ({"conditions": list(self.conditions)} if self.conditions else {})

    def rows(self) -> Rows:
        """The whole and each side of the split, flat."""
        sides = {"before": self.change.before, "after": self.change.after} if self.change else {}
        records = [
            _flat({"column": self.column, "period": period, **_record(capability)})
            for period, capability in {"all": self.whole, **sides}.items()
        ]
        return Rows(list(records[0]), [list(record.values()) for record in records])


class _Measured:
    """A column with its limits, any part of which can be assessed."""

    def __init__(
        self, table: BatchTable, column: str, lower: Limit, upper: Limit, subgroup: str | int | None
    ) -> None:
        quality = columns.quality_named(table, column)
        self.values = columns.numbers(table, column).to_numpy()
        self.lower = _limit(table, quality.lower if quality and lower is None else lower)
        self.upper = _limit(table, quality.upper if quality and upper is None else upper)
        self.subgroup = columns.subgrouping(table, subgroup)
        signs = table.censored(column)
        self.censored = signs if signs.count() else None

    def assess(self, places: NDArray[np.intp]) -> Capability:
        return assess(
            self.values[places],
            self.lower[places],
            self.upper[places],
            subgroup=columns.part_of(self.subgroup, places),
            censored=None if self.censored is None else self.censored.iloc[places],
        )

    def around(self, places: NDArray[np.intp], sides: Sequence[NDArray[np.bool_]]) -> Change:
        return compare(*(self.assess(places[side[places]]) for side in sides))

    def brief(self, places: NDArray[np.intp]) -> dict[str, Any]:
        """Blank where the values are too few, or all alike."""
        values, record = self.values[places], {}
        outside = (values < self.lower[places]) | (values > self.upper[places])
        if count := int(np.isfinite(values).sum()):
            record["observed_ppm"] = 1e6 * int(outside.sum()) / count
        with suppress(CapabilityError):
            record = _record(self.assess(places))
        return _brief(count, record)


def study_column(
    table: BatchTable,
    column: str,
    *,
    lower: Limit = None,
    upper: Limit = None,
    subgroup: str | int | None = None,
    baseline: int | None = None,
    split: str | date | None = None,
    by: Sequence[str] = (),
) -> Study:
    """The table is in the order made. `baseline` keeps only its first so many subgroups."""
    if baseline is not None:
        numbers = number_subgroups(len(table), columns.subgrouping(table, subgroup))
        table = replace(table, values=table.values[(numbers > 0) & (numbers <= baseline)])
    measured, everything = _Measured(table, column, lower, upper, subgroup), np.arange(len(table))
    whole = measured.assess(everything)
    sides = _sides(table, measured, split) if split else ()
    change = measured.around(everything, sides) if sides else None
    notes, rows = list(whole.notes), []
    if len(classes := list(columns.classes(table, by))) > 1:
        notes.append(f"The batches are of {counted(len(classes), 'condition')}, which may differ.")
        for condition, places in classes:
            rows.append({"condition": condition, **measured.brief(places)})
            if sides:  # a change in the mix of products can pass for a change in the process
                rows[-1]["change"] = None
                with suppress(CapabilityError):
                    rows[-1]["change"] = measured.around(places, sides).verdict
        rows.sort(key=lambda row: row["percentile_ppk"] or row["ppk"] or np.inf)
    conditions = Rows(list(rows[0]) if rows else (), [list(row.values()) for row in rows])
    unit = None if whole.scale else table.plant.units.get(column)
    return Study(
        column, unit, whole, conditions, str(split) if split else None, change, tuple(notes)
    )


def capability_table(
    table: BatchTable, by: Sequence[str], subgroup: str | int | None = None
) -> Rows:
    """A row for each quality, condition and month. A verdict has only its observed ppm."""
    months = (
        columns.periods(table, "month") if table.plant.time else pd.Series("", table.values.index)
    )
    cells = [
        (condition, str(month), places[inside])
        for condition, places in columns.classes(table, by)
        for month, inside in pd.Series(places)
        .groupby(months.iloc[places].to_numpy())
        .indices.items()
    ]
    rows = []
    for quality in table.plant.qualities:
        states = table.results(quality)["state"]
        measured = None if quality.bad else _Measured(table, quality.name, None, None, subgroup)
        for condition, month, places in cells:
            if len(judged := states.iloc[places].dropna()):
                share = {"observed_ppm": 1e6 * float(judged.isin(DEFECT_STATES).mean())}
                brief = measured.brief(places) if measured else _brief(len(judged), share)
                rows.append([quality.name, condition or None, month or None, *brief.values()])
    return Rows(["quality", "condition", "month", *_brief(0, {})], rows)


def _limit(table: BatchTable, limit: Limit) -> NDArray[np.float64]:
    if isinstance(limit, str) and limit != "none":
        return columns.numbers(table, limit).to_numpy()
    return np.full(len(table), np.nan if limit in (None, "none") else limit, dtype=float)


def _sides(table: BatchTable, measured: _Measured, split: str | date) -> list[NDArray[np.bool_]]:
    if not table.plant.time:
        raise InputError("Batches cannot be split by date: plant.toml names no `time`.")
    times, moment = table.column(table.plant.time), span(split, table.plant.timezone)[0]
    sides = {"before": (times < moment).to_numpy(), "from": (times >= moment).to_numpy()}
    for name, side in sides.items():
        if (count := int(np.isfinite(measured.values[side]).sum())) < 2:
            raise InputError(
                f"Only {counted(count, 'value')} {name} {quoted(str(split))}: too few to compare. "
                f"The batches run from {times.min()} to {times.max()}."
            )
    return list(sides.values())


def _record(capability: Capability) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name in ("cp", "cpk", "pp", "ppk", "percentile_ppk"):
        record |= _index(name, getattr(capability, name))
    record |= {name: getattr(capability, name) for name in _PLAIN}
    return record | {"distribution": capability.curve.name, "scale": capability.scale or None}


def _index(name: str, index: Index | None) -> dict[str, Any]:
    interval = [index.low, index.high] if index else None
    return {name: index.value if index else None, f"{name}_interval": interval}


def _brief(count: int, record: dict[str, Any]) -> dict[str, Any]:
    return _flat({"count": count, **{name: record.get(name) for name in _BRIEF}})


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if (stem := name.removesuffix("_interval")) == name:
            flat[name] = value
        else:
            flat[f"{stem}_low"], flat[f"{stem}_high"] = value or (None, None)
    return flat
