"""Gives each batch its steps' durations, and the summaries of their tags."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.historian.trend import Trend
from lotcause.schema.batches import BatchTable, rounded
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.plant import Plant, Step
from lotcause.schema.sources import Historian

_NO_SAMPLES = Trend.of([])[0]


def summarise_step(
    step: Step,
    stored: BatchTable,
    table: BatchTable,
    trends: Mapping[str, Trend],
    before: Plant | None,
) -> tuple[dict[str, pd.Series], list[str]]:
    """The cells that change, and notes. `table` is `stored` with this ingest's windows."""
    plant, windows = table.plant, _windows(step, table)
    _check_windows(step, windows)
    columns = {}
    if step.start and windows.notna().any(axis=None):
        minutes = (windows["end"] - windows["start"]).dt.total_seconds() / 60
        columns[step.duration_column] = rounded(minutes)
    if not (historian := plant.historian):
        return columns, []
    old = _windows(step, stored).reindex(windows.index)
    moved = ~((old == windows) | (old.isna() & windows.isna())).all(axis="columns")
    known, lacking = windows.notna().all(axis="columns"), {}
    for name, tag in step.tags.items():
        reached = table.column(step.coverage_column(name))
        outdated = reached.notna() & (
            moved | (_recipe(before, step, name) != _recipe(plant, step, name))
        )
        valid = plant.valid_range_of_tag(name, tag)
        found = _summaries(trends.get(tag, _NO_SAMPLES), windows[known], historian, valid)
        found = found.reindex(windows.index)
        # Part of a window must not replace what was worked out from more of it.
        due = outdated | (found["reached"] >= reached.fillna(0))
        if due.any():
            columns[step.coverage_column(name)] = found["reached"][due]
            for summary in historian.summaries:
                columns[step.summary_column(name, summary)] = found[summary][due]
        first = historian.summaries[0]
        now = found[first].where(due, table.column(step.summary_column(name, first)))
        if (trends or outdated.any()) and (blank := known & now.isna()).any():
            lacking[tag] = blank
    if not lacking:
        return columns, []
    batches = windows.index[np.any(list(lacking.values()), axis=0)].tolist()
    return columns, [
        f"Step {quoted(step.name)}: good samples of {listing(list(lacking))} cover too little of "
        f"it, so summaries are blank, for {counted(len(batches), 'batch')}: {listing(batches)}. "
        "Load the historian's export for that time, or see `gap` and `coverage` under [historian]."
    ]


def _windows(step: Step, table: BatchTable) -> pd.DataFrame:
    if step.start and step.end:
        return pd.DataFrame({"start": table.column(step.start), "end": table.column(step.end)})
    made = table.column(table.plant.time or "")
    start, end = (made - pd.Timedelta(seconds=lag) for lag in step.before or (0, 0))
    return pd.DataFrame({"start": start, "end": end}).astype("datetime64[us]")


def _check_windows(step: Step, windows: pd.DataFrame) -> None:
    if backward := windows.index[windows["end"] < windows["start"]].tolist():
        raise InputError(
            f"Step {quoted(step.name)} ends ({step.end}) before it starts ({step.start}) for "
            f"{counted(len(backward), 'batch')}: {listing(backward)}.\nNothing was loaded. "
            "If the clocks went back during it, set `timezone` or give the times' offsets."
        )


def _recipe(plant: Plant | None, step: Step, name: str) -> object:
    """All in a plant description that a tag's summaries depend on."""
    same = [other for other in plant.steps if other.name == step.name] if plant else []
    if not (plant and plant.historian and same and (tag := same[0].tags.get(name))):
        return None
    window, historian = (same[0].start, same[0].end, same[0].before), plant.historian
    return tag, window, historian.gap, historian.coverage, plant.valid_range_of_tag(name, tag)


def _summaries(
    trend: Trend, windows: pd.DataFrame, historian: Historian, valid: tuple[float, float]
) -> pd.DataFrame:
    """Also how much of each window any sample `reached`, good or bad; blank if none did."""
    starts, ends = (windows[side].to_numpy().view("int64") for side in ("start", "end"))
    gap, good = math.ceil(historian.gap * 1e6), trend.good(*valid)
    found = pd.DataFrame(good.over(starts, ends, gap), index=windows.index)
    covered = found.pop("covered")
    reached = covered if good is trend else trend.over(starts, ends, gap)["covered"]
    found[covered < historian.coverage] = np.nan
    return found.assign(mean=rounded(found["mean"]), reached=np.where(reached > 0, reached, np.nan))
