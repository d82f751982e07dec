"""Reads numbers however they are written, and refuses to guess between two readings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lotcause.ingestion.problems import Problems

BLANK_WORDS = ("?", "n/a", "#n/a", "nan", "null")
# These could name a category, but never a number.
_BLANK_NUMBERS = (*BLANK_WORDS, "na", "n.a.", "none", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}")
_LARGEST = 1e100  # beyond it, squares overflow; no instrument reads so high
_FEW_CATEGORIES = 10

_GROUPING = {".": ",", ",": "."}
_GRAMMAR = {
    mark: rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"
    for mark, other in _GROUPING.items()
}
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_WITH_UNIT = r"[<>~$€£¥]? ?[+-]?\d[\d.,]* ?\D{0,8}[23]?"
_REMEDY = (
    "Correct the cells, or list the text under `missing` in plant.toml; "
    "a parameter that holds codes goes under `categories`."
)


def holds_numbers(cells: pd.Series, missing: Iterable[str]) -> bool | None:
    """Whether a parameter's cells are numbers rather than categories; None if all are blank."""
    if _plain_numbers(cells) is not None and cells.notna().any():
        return True
    distinct = _tidy(cells.dropna().drop_duplicates(), missing).dropna()
    if distinct.empty:
        return None
    numeric = distinct.str.fullmatch(_GRAMMAR["."]) | distinct.str.fullmatch(_GRAMMAR[","])
    if len(distinct) > _FEW_CATEGORIES:  # "12 kg" throughout is a mistake, not a set of categories
        numeric |= distinct.str.fullmatch(_WITH_UNIT)
    return bool(numeric.mean() >= 0.5)


def read_numbers(
    path: Path, cells: pd.DataFrame, missing: Iterable[str], decimal: str | None, problems: Problems
) -> dict[str, pd.Series]:
    """The number columns of one file, which are read together since they share a decimal mark."""
    plain = {name: _plain_numbers(cells[name]) for name in cells.columns}
    tidied = {name: _tidy(cells[name], missing) for name in plain if plain[name] is None}
    marks = {_own_mark(column) for column in tidied.values()} - {None}
    if "," not in marks and any(_own_mark(cells[name]) for name in plain if name not in tidied):
        marks = {"."}
    file_mark = marks.pop() if len(marks) == 1 else None
    sentinels = [float(word) for word in missing if re.fullmatch(r"-?\d+(\.\d+)?", word)]

    columns = {}
    for name, values in plain.items():
        if values is None or (decimal or file_mark) != ".":
            column = tidied[name] if name in tidied else _tidy(cells[name], missing)
            mark = decimal or _own_mark(column) or file_mark
            values = _read_column(path, cells[name], column, mark, problems)
        columns[name] = values.mask(values.isin(sentinels)) if sentinels else values
    return columns


def _plain_numbers(cells: pd.Series) -> pd.Series | None:
    """The quick way, for a column that is written as a program would write it."""
    with suppress(pa.ArrowInvalid):
        values = pc.cast(pa.array(cells), pa.float64()).to_numpy(zero_copy_only=False)
        if not (np.abs(values) > _LARGEST).any():
            return pd.Series(values, index=cells.index)
    return None


def _tidy(cells: pd.Series, missing: Iterable[str]) -> pd.Series:
    # Only full-width forms are normalised: NFKC would also turn 10² into 102.
    wide = cells.str.contains("[\uff01-\uff5e]")
    if wide.any():
        cells = cells.mask(wide, cells[wide].str.normalize("NFKC"))
    cells = cells.str.lower()
    cells = cells.mask(cells.isin([*_BLANK_NUMBERS, *(word.strip().lower() for word in missing)]))
    cells = cells.str.replace("[\xa0\u2009\u202f\u2019]", " ", regex=True)
    return cells.str.replace("\N{MINUS SIGN}", "-")


def _own_mark(cells: pd.Series) -> str | None:
    """The decimal mark that most cells can only be read with."""
    point, comma = (cells.str.fullmatch(_GRAMMAR[mark]) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas == 0 else "." if points >= commas else ","


def _read_column(
    path: Path, written: pd.Series, cells: pd.Series, mark: str | None, problems: Problems
) -> pd.Series:
    either_way = cells.str.fullmatch(_EITHER_WAY)
    # With nothing to go on, 1.234 has a decimal point, unless it stands among the likes of 987.
    if mark is None and (cells.str.contains(",").any() or cells.str.fullmatch(r"\d{3}").any()):
        problems.add_cells(
            path,
            written[either_way],
            "could have a decimal mark or a thousands mark",
            'Set `decimal = "."` or `decimal = ","` in plant.toml.',
        )
        either_way[:] = False
    mark = mark or "."
    readable = cells.where(cells.str.fullmatch(_GRAMMAR[mark]))
    digits = readable.str.replace(f"[{_GROUPING[mark]} '+]", "", regex=True)
    values = digits.str.replace(",", ".").astype("float64")
    values = values.where(values.abs() <= _LARGEST)
    problems.add_cells(path, written[cells.notna() & values.isna()], "is not a number", _REMEDY)

    # 1,234 among values near 1.2 is a slip of the hand, and not a thousand times larger.
    grouped = either_way & cells.str.contains(_GROUPING[mark], regex=False)
    largest_other = values[~grouped].abs().max()
    slips = grouped & (values.abs() > 100 * largest_other) & (largest_other > 0)
    problems.add_cells(path, written[slips], "has another decimal mark than its column", _REMEDY)
    return values
