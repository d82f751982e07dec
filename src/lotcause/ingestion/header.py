"""Finds the header among the first lines of a file, and the plant's columns in it."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lotcause.errors import InputError
from lotcause.schema.names import did_you_mean, fold, quoted

_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 100
_LINE = re.compile(r"(?!\Z)[^\r\n]*(?:\r\n|\r|\n|\Z)")


@dataclass(frozen=True)
class Header:
    row: int
    """Its row number, from 1."""
    end: int
    """Where the rows below it start in the text."""
    separator: str
    names: list[str]


def find_header(path: Path, text: str, keys: Sequence[str], wanted: Collection[str]) -> Header:
    """The row that names the most wanted columns, under whichever separator."""
    lines = list(islice(_LINE.finditer(text), _LINES_SEARCHED))
    folded = {fold(name) for name in (*keys, *wanted)}
    best, best_score = Header(1, 0, ",", []), (0, 0)
    for separator in _SEPARATORS:
        reader = csv.reader((m.group() for m in lines), delimiter=separator, skipinitialspace=True)
        try:
            for row, cells in enumerate(reader, 1):
                named = len(folded & set(map(fold, cells)))
                if (score := (named, len(cells) if named or row == 1 else 0)) > best_score:
                    names = [cell.strip() for cell in cells]
                    best = Header(row, lines[reader.line_num - 1].end(), separator, names)
                    best_score = score
                if named > 1 and 2 * named > len(cells):
                    break
        except csv.Error:  # the cells are far too long under this separator
            continue
    for key in keys:
        if fold(key) not in map(fold, best.names):
            hint = did_you_mean(key, best.names) or (
                f" Row {best.row} starts with {quoted(best.separator.join(best.names))}."
            )
            raise InputError(
                f"{path} has no column {quoted(key)}, which identifies its rows.{hint}"
            )
    return best


def match_columns(path: Path, header: Header, wanted: Collection[str]) -> dict[str, int]:
    """The position of each wanted column. Its exact spelling counts before a loose one."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, name in enumerate(header.names):
        exact.setdefault(name, []).append(position)
        if name not in wanted:
            loose.setdefault(fold(name), []).append(position)
    positions: dict[str, int] = {}
    for name in wanted:
        found = exact.get(name) or loose.pop(fold(name), [])
        if len(found) > 1:
            raise InputError(
                f"{path}, row {header.row}: columns {found[0] + 1} and {found[1] + 1} are both "
                f"named {quoted(name)}. Rename or remove one."
            )
        if found:
            positions[name] = found[0]
    return positions
