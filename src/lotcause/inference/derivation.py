"""Puts batches in order, and works out the parameters that follow from times and neighbours."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Indices
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.derived import step_times


def in_order_of_time(history: BatchTable) -> BatchTable:
    """Ids settle ties, and a batch with no time follows the id before its own.

    So the order of a file never shows. With no `time`, the batches stay as they arrived.
    """
    if not history.plant.time:
        return history
    times = history.column(history.plant.time)
    if times.isna().all() or (times.is_monotonic_increasing and times.is_unique):
        return history
    by_id = order_of_ids(times.index)
    order = by_id[times.iloc[by_id].ffill().bfill().argsort(kind="stable")]
    return replace(history, values=history.values.iloc[order])


def order_of_ids(ids: pd.Index) -> Indices:
    """Shorter ones first, so that B9 comes before B10."""
    alphabetical = ids.argsort()
    return alphabetical[np.argsort(ids.str.len().to_numpy()[alphabetical], kind="stable")]


def in_order_of_content(history: BatchTable) -> BatchTable:
    """An order that is the same however the rows were sorted, and that means nothing."""
    values = history.values.iloc[order_of_ids(history.values.index)]
    hashes = pd.util.hash_pandas_object(values[sorted(values.columns)], index=False)
    return replace(history, values=values.iloc[hashes.argsort(kind="stable")])


def with_derived(history: BatchTable) -> BatchTable:
    """`history`, which is in order of time, with its waits and its previous conditions."""
    columns = {}
    for name, derived in history.plant.derived.items():
        if derived.kind == "previous" and derived.of in history.values:
            columns[name] = history.values[derived.of].shift()
        elif derived.kind == "wait" and (wait := _wait(history, derived.of)) is not None:
            columns[name] = wait
    return replace(history, values=history.values.assign(**columns)) if columns else history


def process_tiers(history: BatchTable) -> list[list[str]]:
    """Parameters in the order that they arise: each step's wait, its settings, its readings.

    The first tier holds what a batch starts with: its parent lots, and what was made before it.
    """
    derived = {name: own for name, own in history.plant.derived.items() if name in history.values}
    waits = {own.of: [name] for name, own in derived.items() if own.kind == "wait"}
    tiers = [[name for name, own in derived.items() if own.kind != "wait"]]
    for step in history.plant.steps:
        tiers += [waits.get(step.name, []), list(step.settings), list(step.readings)]
    return tiers


def _wait(history: BatchTable, step: str) -> pd.Series | None:
    """Minutes from the end of the nearest earlier step that has one."""
    times = step_times(history.plant)

    def is_timed(name: str) -> bool:
        return value_type(column := history.column(name)) == "time" and bool(column.count())

    earlier = list(times)[: list(times).index(step)]
    start, ends = times[step][0], [times[name][1] for name in earlier if is_timed(times[name][1])]
    if not (ends and is_timed(start)):
        return None
    waited = pd.to_timedelta(history.values[start] - history.values[ends[-1]])
    return (waited.dt.total_seconds() / 60).round(3)
