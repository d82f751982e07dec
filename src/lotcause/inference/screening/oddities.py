"""Warnings about a history: a file sorted by outcome, a time of only defects, a stuck sensor."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.derivation import in_order_of_time
from lotcause.schema.batches import DEFECT_STATES, BatchTable, value_type
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.plant import Quality

_FEWEST = 20
_SORTED = 0.1  # of the changes from row to row that a shuffled column would have
_BY_CHANCE = 1e-4
_MOSTLY_MOVES = 0.8


def oddities(table: BatchTable) -> list[str]:
    ordered, found = in_order_of_time(table), list[str]()
    for quality in table.plant.qualities:
        found += _sorted_by(table, quality) or _only_defects(ordered, quality)
    return [*found, *_stuck(ordered)]


def _sorted_by(table: BatchTable, quality: Quality) -> list[str]:
    column = table.column(quality.name).dropna()
    if table.plant.time or len(column) < 2 * _FEWEST or column.nunique() < 2:
        return []
    shares = column.value_counts(normalize=True).to_numpy()
    changes, expected = len(_runs(column.to_numpy())[0]) - 1, len(column) * (1 - shares @ shares)
    in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    if expected < _FEWEST or not (in_order or changes < _SORTED * expected):
        return []
    harm = (
        'With `time = "(row)"` that passes for the order made, and misleads: take it out.'
        if table.plant.is_ordered
        else "Their order is not used. If good and bad batches come from different days or runs, "
        "whatever differed between those will look like a cause."
    )
    return [f"The rows are sorted by {quoted(quality.name)}. {harm}"]


def _only_defects(table: BatchTable, quality: Quality) -> list[str]:
    states = table.results(quality)["state"].dropna()
    failed = states.isin(DEFECT_STATES).to_numpy()
    if not table.plant.is_ordered or failed.all() or not failed.any():
        return []
    starts, lengths = _runs(failed)
    longest = int((lengths * failed[starts]).argmax())
    start, length = int(starts[longest]), int(lengths[longest])
    if length < _FEWEST or len(failed) * failed.mean() ** length > _BY_CHANCE:
        return []
    first, last = states.index[start], states.index[start + length - 1]
    return [
        f"All {length:,} batches from {first} to {last} fail {quoted(quality.name)}. Check that "
        "good batches were recorded then too, and the test itself: whatever else changed at that "
        "time will go with the defects."
    ]


def _stuck(table: BatchTable) -> Iterator[str]:
    stuck = {}
    for name in (name for step in table.plant.steps for name in step.readings):
        column = table.column(name).dropna()
        if table.plant.is_ordered and value_type(column) == "number" and len(column) > 2 * _FEWEST:
            starts, lengths = _runs(column.to_numpy())
            start, length = int(starts[lengths.argmax()]), int(lengths.max())
            moves = np.count_nonzero(lengths == 1) / max(
                len(column) - lengths[lengths >= _FEWEST].sum(), 1
            )
            if length >= _FEWEST and moves > _MOSTLY_MOVES and len(starts) > _FEWEST:
                stuck[name] = (column, start, length)
    names = sorted(stuck, key=lambda name: -stuck[name][2])
    for name in names[:3]:
        yield _describe_stuck(name, *stuck[name])
    if names[3:]:
        yield f"These also stand still for long: {listing(names[3:])}."


def _describe_stuck(name: str, column: pd.Series, start: int, length: int) -> str:
    return (
        f"{quoted(name)} reads {column.iloc[start]:g} for {counted(length, 'batch')} in a row from "
        f"{column.index[start]}, though it mostly moves. If its sensor was stuck, a fault there "
        "went unseen."
    )


def _runs(values: Floats) -> tuple[Indices, Indices]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return starts, np.diff(starts, append=len(values))
