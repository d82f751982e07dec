"""Says in sentences what an ingest changes."""

import pandas as pd

from lotcause.schema.batches import Observed, Update
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.ontology import MADE_FROM, SAMPLES, SPECIFICATION, TEST
from lotcause.schema.plant import Plant

_MOST_BATCHES = 20
_MOST_CELLS = 5


def describe_records(stored: Observed, update: Update) -> list[str]:
    lines = [
        f"Of kind {quoted(kind)}: {len(part.added):,} new, {len(part.changed):,} changed."
        for kind, part in update.parents.items()
        if len(part.added) or len(part.changed)
    ]
    nouns = {TEST: "Lab tests", SPECIFICATION: "Specifications", MADE_FROM: "Links to parents"}
    for kind, new in update.records.items():
        if kind == SAMPLES:
            lines.append(f"Historian: {counted(int(new['samples'].sum()), 'sample')} kept.")
        else:
            fresh = len(new) - len(new.merge(stored.records[kind]))
            lines.append(f"{nouns[kind]}: {fresh:,} new or changed, {len(new):,} in all.")
    return lines


def describe_cells(stored: Observed, before: Plant | None, update: Update) -> list[str]:
    lines = []
    if before and update.plant_changed:
        old, new = before.model_dump(), update.table.plant.model_dump()
        lines.append(f"plant.toml differs in {listing([k for k in new if new[k] != old[k]])}.")
    if before and update.new_columns:
        lines.append(f"New columns: {listing(update.new_columns, _MOST_BATCHES)}.")
    for kind, part in update.by_kind.items():
        if len(part.added):
            lines.append(f"New: {listing(part.added.tolist())}.")
        for batch in part.changed[:_MOST_BATCHES]:
            now = part.table.values.loc[batch]
            then = stored.tables[kind].values.loc[batch].reindex(now.index)
            cells = [
                f"{name} {_shown(old)} -> {_shown(new)}"
                for name, old, new in zip(now.index, then, now, strict=True)
                if _shown(old) != _shown(new)
            ]
            more = f", and {len(cells) - _MOST_CELLS} more" if len(cells) > _MOST_CELLS else ""
            lines.append(f"{quoted(batch)}: {', '.join(cells[:_MOST_CELLS])}{more}.")
        if len(part.changed) > _MOST_BATCHES:
            lines.append(f"Likewise {listing(part.changed[_MOST_BATCHES:].tolist())}.")
    return lines


def _shown(cell: str | float | pd.Timestamp | None) -> str:
    if pd.isna(cell):
        return "blank"
    if isinstance(cell, str):
        return quoted(cell)
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
