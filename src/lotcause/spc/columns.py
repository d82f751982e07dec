"""What charts and studies take from a table of batches: numbers, times, classes and subgroups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.errors import InputError
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.charts import PERIODS
from lotcause.schema.names import fold, listing, quoted, spelled
from lotcause.schema.plant import Quality

MOST_CLASSES = 1_000
_PERIOD_NAMES = {"hour": "%Y-%m-%d %H:00", "month": "%Y-%m"}
_TELLING = 0.25  # of the variance


def in_order_made(table: BatchTable) -> BatchTable:
    if not (time := table.plant.time) or time not in table.values:
        return table
    return replace(table, values=table.values.sort_values(time, kind="stable"))


def cells(table: BatchTable, name: str) -> pd.Series:
    """A column in any letter case, or a part of the batch key."""
    plant = table.plant
    name = spelled(name, [*plant.columns, *plant.batch], "column")
    if name in plant.columns:
        return table.column(name)
    keys = table.values.index.to_series(name=name)
    return keys.str.split("/").str[plant.batch.index(name)] if len(plant.batch) > 1 else keys


def numbers(table: BatchTable, name: str) -> pd.Series:
    column = cells(table, name)
    if value_type(column) != "number":
        raise InputError(
            f"{quoted(str(column.name))} holds no numbers, but "
            f"{listing(column.dropna().astype(str).unique().tolist(), 3)}. "
            "A verdict takes a p chart."
        )
    return column


def quality_named(table: BatchTable, name: str) -> Quality | None:
    return next((quality for quality in table.plant.qualities if quality.name == name), None)


def clock_times(table: BatchTable) -> pd.Series | None:
    """When each batch was made, on the plant's clocks."""
    if not table.plant.time:
        return None
    times, zone = table.column(table.plant.time), table.plant.timezone
    return times.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None) if zone else times


def periods(table: BatchTable, period: str) -> pd.Series:
    """The hour, day, week or month of each batch, named for its start."""
    if (times := clock_times(table)) is None:
        raise InputError(f"Batches cannot be grouped by {period}: plant.toml names no `time`.")
    codes, distinct = pd.factorize(times.dt.to_period(PERIODS[period]))
    names = pd.PeriodIndex(distinct).start_time.strftime(_PERIOD_NAMES.get(period, "%Y-%m-%d"))
    return pd.Series(pd.Categorical.from_codes(codes, names), times.index, name=period)


def subgrouping(table: BatchTable, subgroup: str | int | None) -> "int | pd.Series | None":
    """A size, or the labels of a column or of a period."""
    if subgroup in (None, ""):
        return None
    if (text := str(subgroup)).removeprefix("-").isdecimal():
        if int(text) < 1:
            raise InputError(f"A subgroup holds at least 1 value, not {text}.")
        return int(text)
    if fold(text) in PERIODS and fold(text) not in map(fold, table.plant.columns):
        return periods(table, fold(text))
    return cells(table, text)


def part_of(
    subgroup: "int | pd.Series | None", places: NDArray[np.intp]
) -> "int | pd.Series | None":
    return subgroup.iloc[places] if isinstance(subgroup, pd.Series) else subgroup


def classes(table: BatchTable, by: Sequence[str]) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """Each combination of values, as `product=A, line=2`, and the positions of its batches."""
    columns = {str(column.name): column for column in (cells(table, name) for name in by)}
    if not (names := [name for name in table.plant.columns if name in columns]):
        yield "", np.arange(len(table))
        return
    groups = table.values.groupby([columns[name] for name in names], dropna=False).ngroup()
    if (count := groups.max() + 1) > MOST_CLASSES:
        raise InputError(
            f"Splitting by {listing(names)} gives {count:,} classes, and the limit is "
            f"{MOST_CLASSES:,}. Choose fewer columns with --by."
        )
    for places in groups.groupby(groups.to_numpy()).indices.values():
        shown = (f"{name}={label(columns[name].iloc[places[0]])}" for name in names)
        yield ", ".join(shown), np.asarray(places)


def label(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.15g}"
    return str(value)


def sets_the_level(values: pd.DataFrame, column: str, conditions: Sequence[str]) -> bool:
    """Whether batches of different conditions differ too much to share a chart."""
    if not conditions or value_type(values[column]) != "number":
        return False
    groups = values.groupby(list(conditions), dropna=False)[column]
    if not 1 < groups.ngroups <= min(MOST_CLASSES, len(values) / 10):
        return False
    left = (values[column] - groups.transform("mean")).to_frame().var().iloc[0]
    return bool(left < (1 - _TELLING) * values[[column]].var().iloc[0])
