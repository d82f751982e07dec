"""Reads a plant's files into typed tables, one row per batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from lotcause.ingestion.categories import read_text
from lotcause.ingestion.delimited import Sheet, read_sheet
from lotcause.ingestion.numbers import holds_numbers, read_numbers
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.times import read_times
from lotcause.schema.names import (
    compound_key,
    counted,
    did_you_mean,
    fold,
    listing,
    nearest,
    quoted,
)
from lotcause.schema.plant import Plant

_SUMMARY_ROW = r"(?i)(grand |sub)?(totals?|sum|summe|average|mean|合计|总计)\s*:?"
_MISSPELLING = 0.75  # how like an unused column a name must be to pass for a slip


@dataclass(frozen=True)
class BatchFile:
    path: Path
    ids: pd.Series
    values: pd.DataFrame
    """Like `ids`, indexed by row number."""


def read_batch_files(
    paths: Sequence[Path], plant: Plant, stored_types: Mapping[str, str]
) -> tuple[list[BatchFile], list[str]]:
    """The files, and notes for the user. Raises one InputError with every bad cell."""
    sheets = [
        _without_furniture(read_sheet(path, plant.batch, plant.columns, plant.encoding), plant)
        for path in dict.fromkeys(paths)
    ]
    notes = [note for sheet in sheets for note in sheet.notes]
    notes += [
        f"{sheet.path}: ignored {counted(len(sheet.other_columns), 'column')} that the plant "
        f"description does not name: {listing(sheet.other_columns, 20)}."
        for sheet in sheets
        if sheet.other_columns
    ]
    problems = Problems()
    notes += _check_columns(sheets, plant, stored_types, problems)
    types = {**stored_types, **plant.declared_types}
    for name in plant.parameters:
        columns = [sheet.cells[name] for sheet in sheets if name in sheet.cells]
        if name not in types and columns:
            numeric = holds_numbers(pd.concat(columns), plant.missing)
            if numeric is None:
                notes.append(f"Column {quoted(name)} is blank throughout.")
            else:
                types[name] = "number" if numeric else "text"
    files = [_typed(sheet, plant, types, problems) for sheet in sheets]
    problems.raise_if_any()
    return files, notes


def batch_ids(cells: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    parts = [cells[key].fillna("").str.normalize("NFC").tolist() for key in keys]
    return pd.Series(list(map(compound_key, *parts)), index=cells.index, dtype="str")


def _without_furniture(sheet: Sheet, plant: Plant) -> Sheet:
    """Leave out the rows that are no batches: units, totals and repeats of the header."""
    cells, key = sheet.cells, plant.batch[0]
    kinds = {
        "it repeats the header": cells.index[cells[key].str.lower() == key.lower()],
        "it sums up the other rows": cells.index[cells[key].str.fullmatch(_SUMMARY_ROW)],
        "it holds units": cells.index[: int(_starts_with_units(cells, plant))],
    }
    notes = [
        f"{sheet.path}: skipped row {listing(rows.tolist())}, since {reason}."
        for reason, rows in kinds.items()
        if len(rows)
    ]
    if not notes:
        return sheet
    skipped = {row for rows in kinds.values() for row in rows}
    return replace(sheet, cells=cells.drop(index=list(skipped)), notes=[*sheet.notes, *notes])


def _starts_with_units(cells: pd.DataFrame, plant: Plant) -> bool:
    if len(cells) < 2:
        return False
    first, second = cells.iloc[0], cells.iloc[1]
    key = first[plant.batch[0]]
    if isinstance(key, str) and fold(key).strip("[]()") not in ("-", "", "id", "no", "text"):
        return False
    above_numbers = first[second.str.fullmatch(r"[-+]?[\d.,]+")].dropna()
    return len(above_numbers) > 0 and not above_numbers.str.fullmatch(r"[-+]?[\d.,]+").any()


def _check_columns(
    sheets: Sequence[Sheet], plant: Plant, stored_types: Mapping[str, str], problems: Problems
) -> list[str]:
    """A column that no file has is either misspelled or due in a later file."""
    given = {name for sheet in sheets for name in sheet.cells.columns}
    unused = [name for sheet in sheets for name in sheet.other_columns]
    absent = [name for name in plant.columns if name not in given and name not in stored_types]
    misspelled = [name for name in absent if nearest(name, unused, cutoff=_MISSPELLING)]
    needed = {name for q in plant.qualities if q.name in given for name in q.limit_columns}
    if 2 * len(misspelled) >= len(absent):
        needed.update(misspelled)
    files = " or ".join(str(sheet.path) for sheet in sheets)
    for name in absent:
        if name in needed:
            problems.add(
                f"{plant.columns[name]} in the plant description: there is no column "
                f"{quoted(name)} in {files}.{did_you_mean(name, unused)}"
            )
    for sheet in sheets:
        if sheet.cells.empty:
            problems.add(f"{sheet.path} has a header but no rows.")
    if not absent:
        return []
    hint = did_you_mean(absent[0], unused) if len(absent) == 1 else ""
    return [
        f"No file has brought {counted(len(absent), 'column')} of the plant description, which "
        f"cannot be traced until one does: {listing(absent)}.{hint}"
    ]


def _typed(sheet: Sheet, plant: Plant, types: Mapping[str, str], problems: Problems) -> BatchFile:
    path, cells = sheet.path, sheet.cells
    for key in plant.batch:
        problems.add_cells(path, cells[key][cells[key].isna()], "is blank, but is the batch key")
    names = [name for name in plant.columns if name in cells and name in types]
    numeric = cells[[name for name in names if types[name] == "number"]]
    columns = read_numbers(path, numeric, plant.missing, plant.decimal, problems)
    for name in names:
        if types[name] != "number":
            columns[name] = read_text(cells[name], plant.missing)
        if types[name] == "time":
            columns[name] = read_times(path, columns[name], plant.date_order, problems)
    values = pd.DataFrame({name: columns[name] for name in names}, index=cells.index)
    return BatchFile(path, batch_ids(cells, plant.batch), values)
