"""Finds the header among the first rows of a table, and the plant's columns in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

import pandas as pd
import pyarrow as pa

from lotcause.errors import InputError
from lotcause.ingestion.tables import limits
from lotcause.schema.layout import ROW_KEY, Layout
from lotcause.schema.names import did_you_mean, fold, listing, quoted

ROWS_SEARCHED = 100

_NUMBER = re.compile(r" *+[-+]?[\d.,]*\d *")


class Block(NamedTuple):
    """Some rows of some columns, which go by their position."""

    rows: pd.Index
    cells: Mapping[int, pa.Array]
    typed: Mapping[int, pa.Array]
    """Which cells the file holds as numbers. They are given as a program would write them."""


class Table(Protocol):
    path: Path
    """As messages name it."""
    stem: str
    layout: Layout
    notes: list[str]

    def openings(self) -> Mapping[str, Sequence[Sequence[str]]]:
        """The first rows, under each separator that the table could have."""

    def blocks(self, header: Header, positions: Collection[int]) -> Iterator[Block]:
        """The rows below the header, in at least one block."""


@dataclass(frozen=True)
class Header:
    table: Table
    row: int
    """Its row number, from 1; 0 if the layout names the columns."""
    separator: str
    names: list[str]

    def has(self, name: str) -> bool:
        return name == ROW_KEY or fold(name) in self._folded

    @cached_property
    def _folded(self) -> set[str]:
        return set(map(fold, self.names))


def find_header(table: Table, wanted: Collection[str]) -> Header:
    """The row that names the most wanted columns, under whichever separator."""
    layout, openings = table.layout, table.openings()
    if layout.columns:
        width = len(layout.columns)
        fitting = {s: sum(len(row) == width for row in rows) for s, rows in openings.items()}
        separator = max(fitting, key=fitting.__getitem__)
        first = next((row for row in openings[separator] if any(row)), [])
        header = header_at(table, separator, 0, layout.columns)
        if list(map(fold, first)) != list(map(fold, layout.columns)):
            return header
    folded = {fold(name) for name in (*wanted, *layout.rename)}
    best: tuple[str, int, Sequence[str]] = (",", 1, [])
    best_score = (0, 0)
    for separator, rows in openings.items():
        for row, cells in enumerate(rows, 1):
            named = len(folded & set(map(fold, cells[: limits.MAX_FILE_COLUMNS])))
            if (score := (named, len(cells) if named or row == 1 else 0)) > best_score:
                best, best_score = (separator, row, cells), score
            if named > 1 and 2 * named > len(cells):
                break
    return header_at(table, *best)


def likeliest_header(table: Table) -> Header | None:
    """The first full row, under the separator that gives the most rows of one width."""
    shapes = {}
    for separator, rows in table.openings().items():
        if widths := Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            (width, count), *_ = widths
            shapes[count, separator != ",", width] = (separator, rows)  # commas may be decimal
    if not shapes:
        return None
    (*_, width), (separator, rows) = max(shapes.items(), key=lambda shape: shape[0])
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    fullest = max(n for n, row in zip(filled, rows, strict=True) if len(row) == width)
    place = next((n for n, count in enumerate(filled) if count > max(1, fullest / 2)), None)
    if place is None:
        return None
    if _is_data(rows[place], rows[place + 1 :]) and not any(filled[:place]):
        return header_at(table, separator, 0, [f"column_{n + 1}" for n in range(width)])
    return header_at(table, separator, place + 1, rows[place])


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """A header has words where the rows below it have numbers."""

    def numbers(cells: Sequence[str]) -> int:
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)

    return numbers(row) > 0 and 2 * numbers(row) >= max(map(numbers, below[:5]), default=0)


def header_at(table: Table, separator: str, row: int, cells: Sequence[str]) -> Header:
    if len(cells) > limits.MAX_FILE_COLUMNS:
        raise limits.exceeded(table.path, f"{limits.MAX_FILE_COLUMNS:,} columns")
    renamed = {fold(old): new for old, new in table.layout.rename.items()}
    return Header(table, row, separator, [renamed.get(fold(c), c.strip()) for c in cells])


def require_columns(header: Header, names: Collection[str], purpose: str) -> None:
    for name in names:
        if not header.has(name):
            hint = did_you_mean(name, header.names) or (
                f" Row {header.row or 1} starts with {listing(header.names, 5)}. If the file has "
                "no header, name its `columns` under [[files]] in plant.toml."
            )
            raise InputError(f"{header.table.path} has no column {quoted(name)}, {purpose}.{hint}")


def spelled_in(header: Header, name: str) -> str:
    """The column that a user means by `name`, as the file spells it."""
    names = list(filter(None, header.names))
    if not name or not (found := match_columns(header, [name])):
        hint = did_you_mean(name, names) or f" It has {listing(names, 12) or 'none'}."
        raise InputError(f"{header.table.path} has no column {quoted(name)}.{hint}")
    return header.names[found[name]]


def match_columns(header: Header, wanted: Collection[str]) -> dict[str, int]:
    """The position of each wanted column. Its exact spelling counts before a loose one."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    wanted = dict.fromkeys(wanted)
    for position, name in enumerate(header.names):
        exact.setdefault(name, []).append(position)
        if name not in wanted:
            loose.setdefault(fold(name), []).append(position)
    positions: dict[str, int] = {}
    for name in wanted:
        found = exact.get(name) or loose.pop(fold(name), [])
        if len(found) > 1:
            raise InputError(
                f"{header.table.path}, row {header.row}: columns {found[0] + 1} and "
                f"{found[1] + 1} are both named {quoted(name)}. Rename or remove one."
            )
        if found:
            positions[name] = found[0]
    return positions
