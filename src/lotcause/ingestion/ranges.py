"""Valid ranges: what a sensor cannot have read is a blank."""

import pandas as pd

from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.names import counted, listing, quoted


def invalid_as_blank(table: BatchTable) -> tuple[dict[str, pd.Series], list[str]]:
    """The cells to blank, and notes."""
    columns, notes = {}, []
    for name, (lowest, highest) in table.plant.valid.items():
        if name not in table.values:
            continue
        if value_type(values := table.values[name]) != "number":
            notes.append(f"{quoted(name)} holds no numbers, so its range under [valid] is unused.")
        elif len(outside := values[(values < lowest) | (values > highest)]):
            columns[name] = pd.Series(float("nan"), index=outside.index)
            notes.append(
                f"{quoted(name)} is outside {lowest:g} to {highest:g}, and so blank, for "
                f"{counted(len(outside), 'batch')}: {listing(outside.index.tolist())}."
            )
    return columns, notes
