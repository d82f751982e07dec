"""Reads a CSV file or a workbook of claims into cells of text."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook

from lotcause.errors import InputError
from lotcause.ingestion.batch_files import batch_ids
from lotcause.ingestion.claims.columns import HEADINGS
from lotcause.ingestion.claims.files import is_zip, read_bytes, text_encoding, unreadable
from lotcause.ingestion.delimited import Sheet, read_sheet
from lotcause.ingestion.header import Header, match_columns
from lotcause.schema.names import fold, listing, nearest, quoted
from lotcause.schema.plant import Plant

_MISSPELLING = 0.8  # how like a heading a column's name must be to pass for a slip


def read_claim_sheet(path: Path, plant: Plant) -> Sheet:
    """The cells, under the names in HEADINGS and those of the plant's conditions."""
    headings = [heading for known in HEADINGS.values() for heading in known]
    own = [name for name in (*plant.conditions, *plant.batch) if fold(name) not in headings]
    wanted = [*headings, *own]
    data = read_bytes(path)
    if is_zip(path, data) or data.startswith(b"\xd0\xcf\x11\xe0"):
        sheet = _read_workbook(path, data, wanted)
    else:
        sheet = read_sheet(path, (), wanted, text_encoding(data, plant.encoding))
    cells, others = sheet.cells, list(sheet.other_columns)
    named = cells[[kind for kind in plant.conditions if kind in own and kind in cells]].copy()
    for name, known in HEADINGS.items():
        if found := [heading for heading in known if heading in cells]:
            named[name] = cells[found[0]]
            others += found[1:]
    if "batch" not in named and all(key in cells for key in plant.batch):
        keyed = cells[list(plant.batch)].notna().any(axis="columns")
        named["batch"] = batch_ids(cells, plant.batch).where(keyed)
    _check_headings(path, list(named.columns), others, plant)
    notes = [f"{path}: ignored the columns {listing(others)}."] if others else []
    return replace(sheet, cells=named.dropna(how="all"), notes=sheet.notes + notes)


def _check_headings(path: Path, found: list[str], others: list[str], plant: Plant) -> None:
    """A misspelt `stance` would turn denials into claims, so it is not just passed over."""
    absent = [name for name in (*HEADINGS, *plant.conditions) if name not in found]
    problems = [
        f"{path}: the column {quoted(other)} is not known. Did you mean {quoted(meant)}?"
        for other in others
        if (meant := nearest(other, absent, cutoff=_MISSPELLING))
    ]
    if not problems and ("cause" not in found or {"quality", "effect"}.isdisjoint(found)):
        problems = [f'{path} needs a column "cause", and a column "quality" or "effect".']
    if problems:
        raise InputError("\n".join([*problems, "Nothing was loaded."]))


def _read_workbook(path: Path, data: bytes, wanted: Sequence[str]) -> Sheet:
    """The worksheet that has a column of causes."""
    with unreadable(path, "an Excel workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [book.get_sheet_by_name(name, load_merged_cells=True) for name in book.sheet_names]
    sheets = {}
    for tab in tabs:
        rows = _rows(tab)
        if header := _find_header(rows):
            positions = match_columns(path, header, wanted)
            body = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype="str")[header.row :]
            cells = pd.DataFrame({heading: body[at] for heading, at in positions.items()})
            others = [h for at, h in enumerate(header.names) if h and at not in positions.values()]
            sheets[tab.name] = Sheet(path, cells.mask(cells == ""), others, [])
    if len(sheets) > 1:
        raise InputError(f"{path} has claims on the worksheets {listing(list(sheets))}. Keep one.")
    return next(iter(sheets.values()), Sheet(path, pd.DataFrame(), [], []))


def _rows(tab: CalamineSheet) -> list[list[str]]:
    """A cell that is merged over several rows counts for each."""
    rows = [list(map(_text, row)) for row in tab.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in tab.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _find_header(rows: list[list[str]]) -> Header | None:
    for number, row in enumerate(rows, 1):
        if sum(map(bool, row)) > 1 and not set(map(fold, row)).isdisjoint(HEADINGS["cause"]):
            return Header(number, 0, "", row)
    return None


def _text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()
