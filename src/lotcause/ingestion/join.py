"""Joins files on the batch key, and reports where they disagree or fail to meet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lotcause.ingestion.batch_files import BatchFile
from lotcause.ingestion.categories import respellings
from lotcause.ingestion.problems import Problems
from lotcause.schema.batches import BatchTable, among, fold_category, value_type
from lotcause.schema.names import counted, fold, listing, quoted


@dataclass(frozen=True)
class Joined:
    ids: pd.Index
    """Every batch in the files, in order of first appearance."""
    columns: dict[str, pd.Series]
    """By batch id. Each covers the batches of the files that have that column, blanks included."""
    notes: list[str]


def join(files: Sequence[BatchFile], stored: BatchTable) -> Joined:
    if not files:
        return Joined(stored.values.index[:0], {}, [])
    files, notes = _respelled(files, stored)
    ids = pd.Index(pd.concat([file.ids for file in files]).unique(), name="id")
    problems, columns = Problems(), {}
    keyed = [file.values.set_axis(pd.Index(file.ids)) for file in files]
    for name in stored.plant.held_columns:
        if parts := [values[name] for values in keyed if name in values]:
            cells = pd.concat(parts) if len(parts) > 1 else parts[0]
            columns[name] = cells if cells.index.is_unique else _agreed(cells, files, problems)
    problems.raise_if_any()
    for file in files:
        repeated = file.ids[file.ids.duplicated()].unique().tolist()
        if repeated and len(file.values.columns):
            notes.append(f"{file.path}: rows that agree were merged for {listing(repeated)}.")
    notes += _unmatched(files, ids, columns, stored)
    return Joined(ids, columns, notes)


def _respelled(files: Sequence[BatchFile], stored: BatchTable) -> tuple[list[BatchFile], list[str]]:
    changes, notes = {}, []
    for name in stored.plant.columns:
        parts = [file.values[name] for file in files if name in file.values]
        if parts and value_type(parts[0]) == "text":
            known = stored.column(name).dropna().unique()
            if odd := respellings(pd.concat(parts), [k for k in known if isinstance(k, str)]):
                changes[name] = odd
                pairs = [f"{quoted(old)} as {quoted(new)}" for old, new in list(odd.items())[:5]]
                notes.append(f"Column {quoted(name)}: read {', '.join(pairs)}.")
    return [replace(f, values=f.values.replace(changes)) if changes else f for f in files], notes


def _agreed(cells: pd.Series, files: Sequence[BatchFile], problems: Problems) -> pd.Series:
    """One value for each batch. A blank gives way to a value; two values must be the same."""
    by_batch = cells.groupby(level=0, sort=False)
    agreed = by_batch.first()
    distinct = by_batch.nunique()
    if disputed := distinct.index[distinct > 1].tolist():
        name, batch = str(cells.name), disputed[0]
        places: dict[str, str] = {}
        for file in (file for file in files if name in file.values):
            for row, value in file.values[name][file.ids == batch].dropna().items():
                places.setdefault(str(value), f"{file.path}, row {row}")
        told = " but ".join(f"{quoted(value)} in {places[value]}" for value in list(places)[:2])
        more = f" (likewise {listing(disputed[1:])})" if disputed[1:] else ""
        problems.add(
            f"Rows disagree about column {quoted(name)} of batch {quoted(batch)}: {told}{more}.",
            "Correct one of them; or load the files one at a time, and the later one will stand.",
        )
    return agreed


def _unmatched(
    files: Sequence[BatchFile], ids: pd.Index, columns: dict[str, pd.Series], stored: BatchTable
) -> list[str]:
    """Batches that lack a file's columns. Files with the same columns just add batches."""
    notes, told = [], set()
    for file in files:
        if len(file.ids.unique()) == len(ids):
            continue
        named = file.values.columns.intersection(list(stored.plant.columns), sort=False)
        own = [name for name in named if len(columns[name]) < len(ids)]
        if not own or frozenset(own) in told:
            continue
        told.add(frozenset(own))
        lacking = ids.difference(columns[own[0]].index, sort=False)
        held = stored.values.reindex(index=lacking, columns=own).notna().any(axis="columns")
        if len(lacking := lacking[~held.to_numpy()]):
            notes.append(
                f"No row of {file.path} matches {counted(len(lacking), 'batch')} of the other "
                f"files, loaded with its columns blank: {listing(lacking.tolist(), 20)}."
            )
    return notes


def lookalikes(ids: pd.Index, stored: pd.Index) -> list[str]:
    """Keys are text, so 007 is not 7; but a spreadsheet may have made one from the other."""
    fresh = ids[~among(ids, stored)].unique()
    if fresh.empty:
        return []
    keys = pd.Series(stored.append(fresh), dtype="str")
    # Folding each key is slow, so only those that are roughly like another are folded.
    foreign = ~keys.str.isascii()
    rough = keys.mask(foreign, keys[foreign].map(fold)).str.lower()
    rough = rough.str.replace(r"^[\s_0]+|\.0*[\s_]*$|[\s_]", "", regex=True)
    first: dict[str, str] = {}
    pairs = []
    for place in np.flatnonzero(rough.duplicated(keep=False)):
        key = keys.iloc[place]
        twin = first.setdefault(re.sub(r"^0+(?=\d)", "", fold_category(key)), key)
        if place >= len(stored) and twin != key:
            pairs.append((twin, key))
    if not pairs:
        return []
    more = f" (likewise {listing([key for _, key in pairs[1:]])})" if pairs[1:] else ""
    return [
        f"{quoted(pairs[0][0])} and {quoted(pairs[0][1])} were loaded as two batches, though they "
        f"differ only in zeros, spaces or letter case{more}."
    ]
