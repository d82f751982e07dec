"""The rows of a table that hold data, and their cells as numbers, times or text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from lotcause.errors import InputError
from lotcause.ingestion.categories import composed, known_as, read_text
from lotcause.ingestion.numbers import read_numbers, split_censored
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import limits
from lotcause.ingestion.tables.header import Block, Header, match_columns, require_columns
from lotcause.ingestion.times import read_times
from lotcause.schema.layout import ROW_KEY, Layout
from lotcause.schema.names import compound_key, counted, fold, listing, quoted

_SUMMARY_ROW = r"(grand |sub)?(totals?|sum|summe|average|mean|合计|总计)\s*:?"
_TEXT = pd.api.types.pandas_dtype("str")
_DIGITS = r"[-+]?[\d.,]+"


@dataclass(frozen=True)
class Sheet:
    path: Path
    cells: pd.DataFrame
    """The wanted columns, trimmed, indexed by row number. An empty cell is null."""
    other_columns: list[str]
    notes: list[str]
    layout: Layout = field(default_factory=Layout)
    typed: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Which cells the file holds as numbers, for the columns that have any."""
    units: dict[str, str] = field(default_factory=dict)
    """From a row of units under the header."""

    def rows(self, chosen: pd.Series) -> "Sheet":
        return replace(self, cells=self.cells[chosen], typed=self.typed[chosen])

    def notes_with_ignored(self) -> list[str]:
        ignored = (
            f"{self.path}: ignored {counted(len(self.other_columns), 'column')} that the plant "
            f"description does not name: {listing(self.other_columns, 20)}."
        )
        return [*self.notes, ignored] if self.other_columns else list(self.notes)

    def require_rows(self, problems: Problems) -> None:
        if self.cells.empty:
            problems.add(f"{self.path} has a header but no rows.")

    def text(self, name: str | None) -> pd.Series:
        """All blank for a column that the source does not have."""
        if name is None:
            return pd.Series(None, index=self.cells.index, dtype="str")
        return read_text(self.cells[name], self.layout.missing)

    def numbers(self, names: Sequence[str], problems: Problems) -> dict[str, pd.Series]:
        return read_numbers(self.path, self.cells[list(names)], self.typed, self.layout, problems)

    def uncensored(self, names: Collection[str]) -> tuple["Sheet", dict[str, pd.Series]]:
        """The sheet without the `<` or `>` before numbers in `names`, and any such signs."""
        cells, signs = self.cells.copy(deep=False), {}
        for name in names:
            bare, found = split_censored(self.cells[name], self.layout.missing)
            if found is not None:
                cells[name], signs[name] = bare, found
        return replace(self, cells=cells), signs

    def times(self, name: str | None, problems: Problems) -> pd.Series:
        return read_times(self.path, self.text(name), self.layout, problems)

    def with_time_of_day(self, dates: str, clocks: str) -> "Sheet":
        """Joins the two. Programs pad a bare date with midnight, and a bare time with a day."""
        days = self.cells[dates].str.replace(r"[T ]0?0:00(:00(\.0+)?)?$", "", regex=True)
        times = self.text(clocks).str.replace(r"^(1899|1900|1970)-\d\d-\d\d[T ]", "", regex=True)
        cells = self.cells.copy(deep=False)
        cells[dates] = (days + " " + times).fillna(days).where(self.text(dates).notna())
        return replace(self, cells=cells)

    def named(self, column: str, names: Mapping[str, str]) -> pd.Series:
        return known_as(self.cells[column], names)

    def ids(self, keys: Sequence[str], problems: Problems) -> pd.Series:
        for key in keys:
            blank = self.cells[key][self.cells[key].isna()]
            problems.add_cells(self.path, blank, "is blank, but is the batch key")
        return batch_ids(self.cells, keys)


def batch_ids(cells: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    parts = [composed(cells[key].fillna("")) for key in keys]
    if len(parts) == 1:
        return parts[0].rename(None)
    ids = map(compound_key, *(part.tolist() for part in parts))
    return pd.Series(list(ids), index=cells.index, dtype="str")


def read_whole(header: Header, wanted: Sequence[str]) -> Sheet:
    """The first of `wanted` that the table has is the one that identifies its rows."""
    blocks, size = [], 0
    for block in read_blocks(header, wanted):
        blocks.append(block)
        if (size := size + block.cells.size) > limits.MAX_TABLE_CELLS:
            raise limits.exceeded(block.path, f"{limits.MAX_TABLE_CELLS:,} cells")
    sheet = replace(
        blocks[0],
        cells=pd.concat([block.cells for block in blocks]),
        typed=pd.concat([block.typed for block in blocks]),
        notes=[note for block in blocks for note in block.notes],
    )
    if ROW_KEY in wanted:
        places = [f"{header.table.stem}:{place}" for place in range(1, len(sheet.cells) + 1)]
        keys = pd.Series(places, index=sheet.cells.index, dtype="str", name=ROW_KEY)
        sheet = replace(sheet, cells=pd.concat([keys, sheet.cells], axis="columns"))
    return sheet


def read_blocks(header: Header, wanted: Sequence[str]) -> Iterator[Sheet]:
    """The table in parts that fit in memory."""
    table, spelled = header.table, {fold(name): name for name in wanted if header.has(name)}
    given = table.layout.time_of_day
    clocks = {spelled[fold(dates)]: given[dates] for dates in given if fold(dates) in spelled}
    require_columns(header, clocks.values(), "which `time_of_day` in plant.toml names")
    positions = match_columns(header, [*wanted, *clocks.values()])
    taken = set(positions.values())
    others = [name for place, name in enumerate(header.names) if name and place not in taken]
    notes = list(table.notes)
    if header.row > 1:
        notes.append(
            f"{table.path}: the header is row {header.row}; what stands above it was skipped."
        )
    for number, block in enumerate(table.blocks(header, taken)):
        cells = _trimmed(table.path, block, positions)
        typed = {
            name: block.typed[position].to_numpy(zero_copy_only=False)
            for name, position in positions.items()
            if position in block.typed
        }
        sheet = Sheet(
            table.path, cells, others, notes, table.layout, pd.DataFrame(typed, block.rows)
        )
        if cells.columns.empty or cells.iloc[:, 0].hasnans:
            sheet = sheet.rows(cells.notna().any(axis="columns"))
        sheet = _without_furniture(sheet, keyed=ROW_KEY not in wanted, at_top=number == 0)
        for pair in clocks.items():
            sheet = sheet.with_time_of_day(*pair)
        yield sheet
        notes = []


def _trimmed(path: Path, block: Block, positions: dict[str, int]) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for name, position in positions.items():
        cells = pc.utf8_trim(block.cells[position], " \t\r\n\0\xa0\u3000\ufeff")
        lengths = pc.binary_length(cells)
        if (pc.max(lengths).as_py() or 0) > limits.MAX_CELL_BYTES:
            row = block.rows[pc.index(lengths, pc.max(lengths)).as_py()]
            where = f"{path}, row {row}, column {quoted(name)}"
            raise InputError(f"{where}: the cell {limits.LONG_CELL}.")
        if pc.min(lengths).as_py() == 0:
            cells = pc.if_else(pc.equal(lengths, 0), None, cells)
        columns[name] = pd.array(cells, dtype=_TEXT)
    return pd.DataFrame(columns, index=block.rows, copy=False)


def _without_furniture(sheet: Sheet, *, keyed: bool, at_top: bool) -> Sheet:
    """Leave out the rows that are no data: units, totals and repeats of the header."""
    if (cells := sheet.cells).empty:
        return sheet
    keys = cells.iloc[:, 0]
    words = keys[keys.str.len() <= len(str(keys.name)) + len("grand totals :")].str.lower()
    has_units = at_top and _starts_with_units(cells, keyed=keyed)
    kinds = {
        "it repeats the header": words[words == str(keys.name).lower()],
        "it sums up the other rows": words[words.str.fullmatch(_SUMMARY_ROW) & keyed],
    }
    found = {why: those.index for why, those in kinds.items() if len(those)}
    if has_units:
        found["it holds units"] = cells.index[:1]
        units = cells.iloc[0, int(keyed) :].dropna().str.strip("[]() ")
        sheet = replace(sheet, units={str(n): u for n, u in units.items() if u not in ("", "-")})
    for reason, rows in found.items():
        sheet.notes.append(f"{sheet.path}: skipped row {listing(rows.tolist())}, since {reason}.")
        sheet = sheet.rows(pd.Series(~sheet.cells.index.isin(rows), index=sheet.cells.index))
    return sheet


def _starts_with_units(cells: pd.DataFrame, *, keyed: bool) -> bool:
    if len(cells) < 2:
        return False
    first, second = cells.iloc[0], cells.iloc[1]
    key = first.iloc[0] if keyed else None
    if isinstance(key, str) and fold(key).strip("[]()") not in ("-", "", "id", "no", "text"):
        return False
    above_numbers = first[second.str.fullmatch(_DIGITS)].dropna()
    return len(above_numbers) > 0 and not above_numbers.str.fullmatch(_DIGITS).any()
