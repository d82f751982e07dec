"""Reads the sheets of an .xlsx, .xls, .xlsb or .ods workbook."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lotcause.errors import InputError
from lotcause.ingestion.tables import limits
from lotcause.ingestion.tables.header import ROWS_SEARCHED, Block, Header
from lotcause.schema.layout import Layout
from lotcause.schema.names import fold, listing, quoted

_EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_TOO_MANY_CELLS = f"{limits.MAX_SHEET_CELLS:,} cells in a sheet, counting empty ones"


class WorkbookSheet:
    def __init__(self, path: Path, stem: str, layout: Layout, rows: list[list[Any]]) -> None:
        self.path, self.stem, self.layout = path, stem, layout
        self.notes: list[str] = []
        self._rows = rows

    def openings(self) -> dict[str, list[list[str]]]:
        return {"": [list(map(_text, row)) for row in self._rows[:ROWS_SEARCHED]]}

    def blocks(self, header: Header, positions: Collection[int]) -> Iterator[Block]:
        if (width := len(self._rows[0])) != len(header.names):
            raise InputError(f"{self.path} has {width} columns; `columns` names another number.")
        body = self._rows[header.row :]
        columns = {position: [row[position] for row in body] for position in positions}
        yield Block(
            pd.RangeIndex(header.row + 1, len(self._rows) + 1),
            {p: pa.array(map(_text, cells), pa.large_string()) for p, cells in columns.items()},
            {
                position: pa.array([type(cell) in (int, float) for cell in cells], pa.bool_())
                for position, cells in columns.items()
            },
        )


def open_workbook(path: Path, layout: Layout) -> list[WorkbookSheet]:
    """The sheet that the layout names, or else every visible sheet that has cells."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = _sheet_names(path, book, layout.sheet)
            # OpenDocument files do not tell which cells are merged.
            merges = not _is_open_document(path)
            sheets = {
                name: _cells(path, book.get_sheet_by_name(name, load_merged_cells=merges), merges)
                for name in names
            }
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path} cannot be opened as a workbook ({error}). If it is an archive, unpack it; "
            "if it has a password, save it without."
        ) from None
    if not (sheets := {name: rows for name, rows in sheets.items() if rows}):
        raise InputError(f"{path} is empty.")
    if len(sheets) == 1:
        return [WorkbookSheet(path, path.stem, layout, *sheets.values())]
    return [
        WorkbookSheet(Path(f"{path}[{name}]"), f"{path.stem}[{name}]", layout, rows)
        for name, rows in sheets.items()
    ]


def _check_size(path: Path) -> None:
    """Before the sheets are unpacked, since they are then held whole, empty cells included."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise limits.exceeded(path, f"{limits.MAX_WORKBOOK_BYTES >> 30} GB once unpacked")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as part:
                extent = _EXTENT.search(part.read(4_096))
            if extent:
                width = sum((letter - 64) * 26**n for n, letter in enumerate(extent[1][::-1]))
                if width * int(extent[2]) > limits.MAX_SHEET_CELLS:
                    raise limits.exceeded(path, _TOO_MANY_CELLS)


def _is_open_document(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, "content.xml").exists()


def _sheet_names(path: Path, book: CalamineWorkbook, chosen: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if chosen is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if names := [sheet.name for sheet in sheets if fold(sheet.name) == fold(chosen)]:
        return names
    raise InputError(f"{path} has no sheet {quoted(chosen)}. It has {listing(book.sheet_names)}.")


def _cells(path: Path, sheet: CalamineSheet, merges: bool) -> list[list[Any]]:
    if sheet.end is None:
        return []
    if (sheet.end[0] + 1) * (sheet.end[1] + 1) > limits.MAX_SHEET_CELLS:
        raise limits.exceeded(path, _TOO_MANY_CELLS)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell that is merged down the sheet speaks for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1] if left < len(rows[0]) else ():
            row[left] = rows[top][left]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # all the digits that a spreadsheet keeps
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else str(cell)
