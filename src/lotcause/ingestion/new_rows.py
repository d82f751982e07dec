"""Reads rows to predict, in the terms of the batches that a model learned from."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lotcause.ingestion.categories import known_as
from lotcause.ingestion.plain_table import PlainTable
from lotcause.ingestion.tables.sheet import batch_ids
from lotcause.schema.batches import value_type
from lotcause.schema.layout import ROW_KEY
from lotcause.schema.plant import Plant


@dataclass(frozen=True)
class NewRows:
    values: pd.DataFrame
    """Indexed by row number, with those of the history's columns that the file has."""
    batches: list[str | None]
    notes: list[str]


def read_new_rows(path: Path, plant: Plant, history: pd.DataFrame) -> NewRows:
    table = PlainTable(path, list(history.columns), plant.layout(path))
    names = [name for name in history.columns if table.has(name)]
    text = [name for name in names if value_type(history[name]) == "text"]
    numbers = [name for name in names if name not in text]
    keyed = all(table.has(key) and key not in (ROW_KEY, *numbers) for key in plant.batch)
    keys = plant.batch if keyed and names else ()
    cells = table.read(
        numbers=numbers,
        text=[*keys, *text] if names else table.names[:1],
        bounds=True,
    )
    values = pd.DataFrame({name: cells[table.spelled(name)] for name in names}, index=cells.index)
    for name in text:
        stored = {level: level for level in history[name].dropna().unique()}
        values[name] = known_as(values[name], stored).fillna(values[name])
    batches: list[str | None] = [None] * len(values)
    if keys:
        batches = [key or None for key in batch_ids(cells, list(map(table.spelled, keys)))]
    return NewRows(values, batches, table.notes)
