"""What a p chart counts."""

from collections.abc import Sequence

import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.batches import DEFECT_STATES, BatchTable, fold_category, value_type
from lotcause.schema.names import listing, quoted
from lotcause.spc.columns import cells, label, numbers, quality_named


def count_defects(
    table: BatchTable, column: str, bad: Sequence[str], size: str
) -> "tuple[pd.Series, pd.Series | None]":
    """The defects in each row, and how many it inspected if that is not one."""
    if size:
        return _out_of(table, numbers(table, column), size)
    written = cells(table, column)
    if bad:
        words = {fold_category(label(word)): word for word in written.dropna().unique()}
        failing = [words[word] for word in map(fold_category, bad) if word in words]
        if not failing and len(words) > 1:
            held = listing(list(words))
            raise InputError(f"{quoted(column)} never says {listing(bad)}. It holds {held}.")
        return written.isin(failing).astype(float).where(written.notna()), None
    if (quality := quality_named(table, column)) and (
        states := table.results(quality)["state"]
    ).count():
        return states.isin(DEFECT_STATES).astype(float).where(states.notna()), None
    if value_type(written) == "number" and written.dropna().isin((0, 1)).all():
        return written, None
    raise InputError(
        f"A p chart counts defects, and {quoted(column)} holds "
        f"{listing(list(map(label, written.dropna().unique()[:20])), 4)}. Name the words for a "
        "defect with --bad, or give with --size how many were inspected for each count."
    )


def _out_of(table: BatchTable, counts: pd.Series, size: str) -> tuple[pd.Series, pd.Series]:
    inspected = pd.Series(float(size), counts.index) if size.isdecimal() else numbers(table, size)
    wrong = (counts < 0) | (counts > inspected) | (counts % 1 > 0) | (inspected % 1 > 0)
    if wrong.any():
        place = int(wrong.to_numpy().argmax())
        raise InputError(
            f"{str(counts.index.name or 'batch').capitalize()} {counts.index[place]}, column "
            f"{quoted(str(counts.name))}: {counts.iloc[place]:g} out of "
            f"{inspected.iloc[place]:g} is no count of defects."
        )
    return counts, inspected
