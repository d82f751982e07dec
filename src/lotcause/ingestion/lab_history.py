"""The lab's results as they stood at an earlier time."""

from dataclasses import replace

import pandas as pd

from lotcause.ingestion.lab import current_cells, merged_tests
from lotcause.schema.batches import BatchTable, among
from lotcause.schema.sources import censored_column


def tested_by(table: BatchTable, tests: pd.DataFrame, moment: pd.Timestamp) -> BatchTable:
    """A later test is taken back, and the one that it superseded counts again."""
    plant, values = table.plant, table.values.copy()
    later = tests["at"] > moment
    if not (plant.lab and later.any()):
        return table
    for name, batches in tests[later].groupby("name")["batch"]:
        held = [column for column in (name, censored_column(str(name))) if column in values]
        values.loc[among(values.index, batches), held] = None
    earlier = merged_tests(tests[~later], tests[:0])
    names = [name for name in tests["name"][later].unique() if name in values]
    for name, cells in current_cells(earlier, names, values.index, plant.lab, plant).items():
        values[name] = values[name].fillna(cells) if name in values else cells
    return replace(table, values=values)
