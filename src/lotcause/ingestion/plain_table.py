"""Reads named columns of a table that no plant description covers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.categories import respellings
from lotcause.ingestion.numbers import holds_numbers
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet, open_tables, read_whole
from lotcause.ingestion.tables.delimited import DelimitedTable
from lotcause.ingestion.tables.header import Header, find_header, likeliest_header
from lotcause.schema.layout import ROW_KEY, Layout
from lotcause.schema.names import did_you_mean, fold, listing, quoted
from lotcause.schema.sources import censored_column


class PlainTable:
    """A file's table. The `expected` names find its header, and its sheet in a workbook."""

    def __init__(self, path: Path, expected: Sequence[str], layout: Layout | None = None) -> None:
        def found(header: Header) -> int:
            return sum(map(header.has, expected))

        tables = open_tables(path, layout or Layout())
        header = max((find_header(table, expected) for table in tables), key=found)
        self._header = header if found(header) else likeliest_header(header.table) or header
        if len(self._header.names) == 1 and isinstance(header.table, DelimitedTable):
            # With one column, a comma can only be part of a number.
            alone = header.table.layout.model_copy(update={"separator": ";"})
            self._header = find_header(DelimitedTable(path, alone), self._header.names)
        self.path = header.table.path
        self.names = [name for name in dict.fromkeys(self._header.names) if name]
        self.notes: list[str] = []
        """What was skipped or guessed, for the caller to log after `read`."""
        if len(tables) > 1:
            self.notes.append(f"{self.path} was read, and no other sheet of the workbook.")

    def has(self, name: str) -> bool:
        return self._header.has(name)

    def spelled(self, name: str) -> str:
        """The column that a user means by `name`, as the file spells it."""
        for column in (name, *self.names):
            if column in self.names and fold(column) == fold(name):
                return column
        hint = did_you_mean(name, self.names) or f" It has {listing(self.names, 12) or 'none'}."
        raise InputError(f"{self.path} has no column {quoted(name)}.{hint}")

    def read(
        self,
        *,
        numbers: Iterable[str] = (),
        text: Iterable[str] = (),
        times: Iterable[str] = (),
        either: Iterable[str] = (),
        bounds: bool = False,
    ) -> pd.DataFrame:
        """The columns as the file spells them, indexed by row number. Blanks are null.

        The cells decide whether a column under `either` is numbers or text. With `bounds`, a number
        such as <0.01 is read as 0.01, and its sign goes in `censored_column(name)`.
        """
        numeric, worded, timed, open_ended = (
            [self.spelled(name) for name in names] for names in (numbers, text, times, either)
        )
        wanted = list(dict.fromkeys((*numeric, *worded, *timed, *open_ended)))
        sheet, problems = self._sheet(wanted, numeric), Problems()
        sheet.require_rows(problems)
        for name in open_ended:
            if name not in (*worded, *timed):
                is_text = holds_numbers(sheet.cells[name], sheet.layout.missing) is False
                (worded if is_text and name not in numeric else numeric).append(name)
        bare, signs = sheet.uncensored(numeric if bounds else ())
        columns = {name: _one_spelling(sheet.text(name)) for name in worded}
        columns |= {name: sheet.times(name, problems) for name in timed}
        columns |= bare.numbers(list(dict.fromkeys(numeric)), problems)
        problems.raise_if_any()
        self.notes += sheet.notes
        sides = {censored_column(name): found for name, found in signs.items()}
        values = pd.DataFrame({name: columns[name] for name in wanted} | sides)
        if len(self._header.names) > 1:
            return values
        # With one column, an empty row is a blank.
        return values.reindex(range(self._header.row + 1 + bool(sheet.units), values.index[-1] + 1))

    def _sheet(self, wanted: Sequence[str], numeric: Sequence[str]) -> Sheet:
        """The first column is read too: it marks totals, and rows that are blank only here."""
        first = self.names[0]
        if self._header.names.count(first) > 1:
            first = wanted[0]
        # Where it holds a measurement it names no row, and may have a unit under it.
        leading = (ROW_KEY, first) if first in numeric else (first,)
        sheet = read_whole(self._header, list(dict.fromkeys((*leading, *wanted))))
        return replace(sheet, cells=sheet.cells[list(wanted)])


def _one_spelling(cells: pd.Series) -> pd.Series:
    odd = respellings(cells, ())
    return cells.map(odd).astype("str").fillna(cells) if odd else cells
