"""Reads a CSV file into cells of text, with the row numbers that a spreadsheet shows."""

import codecs
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lotcause.errors import InputError
from lotcause.ingestion.header import Header, find_header, match_columns
from lotcause.ingestion.problems import more_rows
from lotcause.schema.names import counted, quoted

MAX_FILE_BYTES = 2 << 30
MAX_FILE_COLUMNS = 20_000
MAX_CELL_BYTES = 32_767

_NOT_TEXT = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True)
class Sheet:
    path: Path
    cells: pd.DataFrame
    """The wanted columns, trimmed, indexed by row number. An empty cell is null."""
    other_columns: list[str]
    notes: list[str]


def read_sheet(
    path: Path, keys: Sequence[str], wanted: Collection[str], encoding: str | None = None
) -> Sheet:
    text, notes = _read_text(path, encoding), []
    header = find_header(path, text, keys, wanted)
    if len(header.names) > MAX_FILE_COLUMNS:
        raise InputError(f"{path} has more than {MAX_FILE_COLUMNS:,} columns, which is the limit.")
    if header.row > 1:
        notes.append(f"{path}: the header is row {header.row}; what stands above it was skipped.")
    positions = match_columns(path, header, dict.fromkeys((*keys, *wanted)))
    body = text[header.end :].encode()
    del text
    table, rows = _split(path, body, header)
    columns = {}
    for name, position in positions.items():
        cells = pc.utf8_trim(table[position], " \t\r\n\0\xa0\u3000\ufeff")
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
        columns[name] = pd.Series(cells, index=rows, dtype="str")
    taken = set(positions.values())
    others = [name for place, name in enumerate(header.names) if name and place not in taken]
    return Sheet(path, pd.DataFrame(columns).dropna(how="all"), others, notes)


def _read_text(path: Path, encoding: str | None) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if not data.strip():
        raise InputError(f"{path} is empty.")
    if data.startswith(_NOT_TEXT):
        raise InputError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    encoding = "utf-16" if data.startswith(_UTF16_MARKS) else encoding or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, row {row}: the text is not {encoding}. Save the file as UTF-8, or name its "
            'encoding in plant.toml, as in `encoding = "cp1252"` or "gbk".'
        ) from None


def _split(path: Path, body: bytes, header: Header) -> tuple[pa.Table, pd.Index]:
    """Every row below the header, and the number of each."""
    width, separator = len(header.names), header.separator
    if f'{separator} "'.encode() in body[: body.find(b"\n")]:
        # Arrow takes a quote for plain text when a space stands before it.
        body = body.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    first_row = re.match(rb"[^\r\n]*", body)
    spare = _spare_cells(first_row.group().decode() if first_row else "", header)
    names = [str(number) for number in range(width + spare)]
    uneven: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    try:
        table = csv.read_csv(
            pa.BufferReader(body or b"\n"),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=1 << 24),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        raise InputError(f"{path} has a quote that is never closed, or a row over 16 MB.") from None
    numbers = np.arange(1, table.num_rows + len(uneven) + 1)
    rows = pd.Index(np.delete(numbers, [row.number - 1 for row in uneven]) + header.row)
    if ragged := [row for row in uneven if row.text.strip(f'{separator} \t\0\x1a"\xa0')]:
        first, *rest = ragged
        raise InputError(
            f"{path}, row {first.number + header.row}: {quoted(first.text)} has "
            f"{counted(first.actual_columns, 'cell')}, but the header has {width}"
            f"{more_rows([row.number + header.row for row in rest])}.\nNothing was loaded. Look "
            f"for a row cut short, a note below the table, or a {quoted(separator)} in a cell."
        )
    _check_cells(path, table, rows, header, quoted_cells=b'"' in body)
    return table, rows


def _spare_cells(first_row: str, header: Header) -> int:
    """1 when an export ends each row with a separator, but not its header."""
    separator = header.separator
    return int(first_row.endswith(separator) and first_row.count(separator) == len(header.names))


def _check_cells(
    path: Path, table: pa.Table, rows: pd.Index, header: Header, *, quoted_cells: bool
) -> None:
    separator, width = re.escape(header.separator), len(header.names)
    whole_row = rf"[\r\n]([^\r\n]*{separator}){{{min(max(width - 1, 1), 100)}}}"
    for position, cells in enumerate(table.columns):
        faults = {
            f"is longer than {MAX_CELL_BYTES:,} bytes, which is the limit": pc.greater(
                pc.binary_length(cells), MAX_CELL_BYTES
            )
        }
        if quoted_cells:
            swallowed = pc.match_substring_regex(cells, whole_row)
            faults = {"opens a quote that swallows the rows below it": swallowed, **faults}
        if position >= width:
            faults["has no header"] = pc.not_equal(pc.utf8_trim_whitespace(cells), "")
        for reason, found in faults.items():
            if pc.any(found).as_py():
                name = quoted(header.names[position]) if position < width else position + 1
                row = rows[pc.index(found, True).as_py()]
                raise InputError(f"{path}, row {row}, column {name}: the cell {reason}.")
