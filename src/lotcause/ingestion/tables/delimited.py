"""Reads a CSV file in blocks, with the row numbers that a spreadsheet shows."""

import csv
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from lotcause.errors import InputError
from lotcause.ingestion.problems import more_rows
from lotcause.ingestion.tables import limits
from lotcause.ingestion.tables.encoding import guess_encoding, marked_encoding, not_text
from lotcause.ingestion.tables.header import ROWS_SEARCHED, Block, Header
from lotcause.schema.layout import Layout
from lotcause.schema.names import counted, quoted

BLOCK_CHARACTERS = 16 << 20

_SEPARATORS = ",;\t|"
_MOST_LINES_IN_A_CELL = 1_000


class DelimitedTable:
    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self.stem, self.layout = path, path.stem, layout
        self.notes: list[str] = []
        named = marked_encoding(path) or layout.encoding
        self.encoding, self.guessed_words = (named, "") if named else guess_encoding(path)
        if self.guessed_words:
            self.notes.append(
                f"{path} is not UTF-8, and was read as {self.encoding}: "
                f"{quoted(self.guessed_words)}. If that is garbled, set `encoding` in plant.toml."
            )

    def openings(self) -> dict[str, list[list[str]]]:
        openings: dict[str, list[list[str]]] = {}
        for separator in self.layout.separator or _SEPARATORS:
            rows = openings[separator] = []
            with suppress(csv.Error):  # the cells are far too long under this separator
                rows.extend(csv.reader(self._lines, delimiter=separator, skipinitialspace=True))
        return openings

    def blocks(self, header: Header, positions: Collection[int]) -> Iterator[Block]:
        above = csv.reader(self._lines, delimiter=header.separator, skipinitialspace=True)
        list(islice(above, header.row))
        with self._open() as file:
            list(islice(file, above.line_num))
            last_row, text = header.row, self._next_rows(file)
            spare = _spare_cells(text, header)
            while True:
                table, rows, last_row = _split(self._utf8(text, last_row), header, spare, last_row)
                yield Block(rows, {position: table[position] for position in positions}, {})
                if not (text := self._next_rows(file)):
                    return

    @cached_property
    def _lines(self) -> list[str]:
        lines: list[str] = []
        with self._open() as file:
            room = limits.MAX_ROW_BYTES
            while room > 0 and len(lines) < ROWS_SEARCHED and (line := self._next_line(file)):
                lines.append(line)
                room -= len(line)
        if not lines or not (len(lines) == ROWS_SEARCHED or any(map(str.strip, lines))):
            raise InputError(f"{self.path} is empty.")
        self._utf8("".join(lines), 0)
        return [self._single_spaced(line) for line in (lines[0].lstrip("\ufeff"), *lines[1:])]

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        # A byte that the encoding lacks is let through, so that `_utf8` can name its row.
        with self.path.open(encoding=self.encoding, errors="surrogateescape", newline="") as file:
            try:
                yield file
            except UnicodeError:
                raise not_text(str(self.path), self.encoding) from None

    def _next_line(self, file: TextIO) -> str:
        if len(line := file.readline(limits.MAX_ROW_BYTES)) == limits.MAX_ROW_BYTES:
            raise limits.exceeded(self.path, f"{limits.MAX_ROW_BYTES >> 20} MB in one row")
        return line

    def _next_rows(self, file: TextIO) -> str:
        """A block that ends with a row, and not inside a quoted cell."""
        parts = [file.read(BLOCK_CHARACTERS), self._next_line(file)]
        quotes = sum(part.count('"') for part in parts)
        while quotes % 2 and parts[-1] and len(parts) < _MOST_LINES_IN_A_CELL:
            parts.append(self._next_line(file))
            quotes += parts[-1].count('"')
        return self._single_spaced("".join(parts))

    def _single_spaced(self, text: str) -> str:
        """Columns that are lined up with spaces, with one space between cells."""
        if self.layout.separator != " ":
            return text
        return re.sub(r"(?m)^ | (?=\r?$)", "", re.sub(r"[ \t]+", " ", text))

    def _utf8(self, text: str, rows_above: int) -> bytes:
        try:
            return text.encode()
        except UnicodeEncodeError as error:
            row = rows_above + text.count("\n", 0, error.start) + 1
            raise not_text(f"{self.path}, row {row}", self.encoding) from None


def _split(
    body: bytes, header: Header, spare: int, rows_above: int
) -> tuple[pa.Table, pd.Index, int]:
    """The rows of a block, the number of each, and the number of its last."""
    path, width, separator = header.table.path, len(header.names), header.separator
    if f'{separator} "'.encode() in body[: body.find(b"\n")]:
        # Arrow takes a quote for plain text when a space stands before it.
        body = body.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    names = [str(number) for number in range(width + spare)]
    uneven: list[arrow_csv.InvalidRow] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body or b"\n"),
            arrow_csv.ReadOptions(use_threads=False, column_names=names, block_size=len(body) + 2),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        raise InputError(f"{path} has a quote that is never closed.") from None
    numbers = np.arange(1, table.num_rows + len(uneven) + 1)
    rows = pd.Index(np.delete(numbers, [row.number - 1 for row in uneven]) + rows_above)
    if ragged := [row for row in uneven if row.text.strip(f'{separator} \t\0\x1a"\xa0')]:
        first, *rest = ragged
        raise InputError(
            f"{path}, row {first.number + rows_above}: {quoted(first.text)} has "
            f"{counted(first.actual_columns, 'cell')}, but the header has {width}"
            f"{more_rows([row.number + rows_above for row in rest])}.\nNothing was loaded. Look "
            f"for a row cut short, a note below the table, or a {quoted(separator)} in a cell."
        )
    _check_cells(table, rows, header, quoted_cells=b'"' in body)
    return table, rows, rows_above + len(numbers)


def _spare_cells(text: str, header: Header) -> int:
    """1 when an export ends each row with a separator, but not its header."""
    first_row = match.group() if (match := re.search(r"[^\r\n]+", text)) else ""
    separator = header.separator
    return int(first_row.endswith(separator) and first_row.count(separator) == len(header.names))


def _check_cells(table: pa.Table, rows: pd.Index, header: Header, *, quoted_cells: bool) -> None:
    separator, width = re.escape(header.separator), len(header.names)
    whole_row = rf"[\r\n]([^\r\n]*{separator}){{{min(max(width - 1, 1), 100)}}}"
    for position, cells in enumerate(table.columns):
        faults = {limits.LONG_CELL: pc.greater(pc.binary_length(cells), limits.MAX_CELL_BYTES)}
        if quoted_cells:
            swallowed = pc.match_substring_regex(cells, whole_row)
            faults = {"opens a quote that swallows the rows below it": swallowed, **faults}
        if position >= width:
            faults["has no header"] = pc.not_equal(pc.utf8_trim_whitespace(cells), "")
        for reason, found in faults.items():
            if pc.any(found).as_py():
                name = quoted(header.names[position]) if position < width else position + 1
                where = f"{header.table.path}, row {rows[pc.index(found, True).as_py()]}"
                raise InputError(f"{where}, column {name}: the cell {reason}.")
