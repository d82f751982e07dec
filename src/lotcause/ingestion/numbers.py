"""Reads numbers however they are written, and refuses to guess between two readings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from lotcause.ingestion.problems import Problems
from lotcause.schema.layout import Notation

BLANK_WORDS = ("?", "n/a", "#n/a", "nan", "null")
# These could name a category, but never a number.
_BLANK_NUMBERS = (*BLANK_WORDS, "na", "n.a.", "none", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}")
_LARGEST = 1e100  # beyond it, squares overflow; no instrument reads so high
_FEW_CATEGORIES = 10
_TRIED_FIRST = 50

_GROUPING = {".": ",", ",": "."}
_GRAMMAR = {
    mark: rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"
    for mark, other in _GROUPING.items()
}
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_WITH_UNIT = r"[<>~$€£¥]? ?[+-]?\d[\d.,]* ?\D{0,8}[23]?"
_BELOW = "<≤\N{FULLWIDTH LESS-THAN SIGN}"
_CENSORED = f"[{_BELOW}>≥\N{FULLWIDTH GREATER-THAN SIGN}]=? *"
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
    numeric = ~unreadable(split_censored(distinct, ())[0], ())
    if len(distinct) > _FEW_CATEGORIES:  # "12 kg" throughout is a mistake, not a set of categories
        numeric |= distinct.str.fullmatch(_WITH_UNIT)
    return bool(numeric.mean() >= 0.5)


def read_numbers(
    path: Path, cells: pd.DataFrame, typed: pd.DataFrame, notation: Notation, problems: Problems
) -> dict[str, pd.Series]:
    """The number columns of one file, which are read together since they share a decimal mark.

    No notation applies to the cells that are `typed`: the file holds those as numbers.
    """
    written = {name: cells[name] for name in cells.columns}
    exact = {}
    for name in written.keys() & set(typed.columns):
        values = cells[name].where(typed[name]).astype("float64")
        exact[name] = values.where(values.abs() <= _LARGEST)
        written[name] = cells[name].where(exact[name].isna())
    missing, decimal = notation.missing, notation.decimal
    plain = {name: _plain_numbers(column) for name, column in written.items()}
    tidied = {name: _tidy(written[name], missing) for name in plain if plain[name] is None}
    pointed = cache(lambda n: n not in tidied and written[n].str.contains(".", regex=False).any())
    marks = {_own_mark(column) for column in tidied.values()} - {None}
    if "," not in marks and any(
        _own_mark(written[name].iloc[:most])
        for most in (_TRIED_FIRST, None)
        for name in filter(pointed, plain)
    ):
        marks = {"."}
    file_mark = marks.pop() if len(marks) == 1 else None
    sentinels = [float(word) for word in missing if re.fullmatch(r"-?\d+(\.\d+)?", word)]

    columns = {}
    for name, read in plain.items():
        if read is None or ((decimal or file_mark) != "." and pointed(name)):
            column = tidied[name] if name in tidied else _tidy(written[name], missing)
            mark = decimal or _own_mark(column) or file_mark
            read = _read_column(path, written[name], column, mark, problems)
        values = read.fillna(exact[name]) if name in exact else read
        columns[name] = values.mask(values.isin(sentinels)) if sentinels else values
    return columns


def split_censored(cells: pd.Series, missing: Iterable[str]) -> tuple[pd.Series, pd.Series | None]:
    """`<0.01` as "0.01" and "<". A cell that gives no bound, such as `<LOD`, is left as it is."""
    if not cells.count() or cells.max() < "<":  # digits sort before every such sign
        return cells, None
    bounded = cells.str.match(_CENSORED + "[-+.,0-9\N{MINUS SIGN}]")
    if not (bounded := bounded & _tidy(cells, missing).notna()).any():
        return cells, None
    signs = pd.Series(None, index=cells.index, dtype="str")
    signs[bounded] = np.where(cells[bounded].str.match(f"[{_BELOW}]"), "<", ">")
    return cells.mask(bounded, cells.str.replace(f"^{_CENSORED}", "", regex=True)), signs


def unreadable(cells: pd.Series, missing: Iterable[str]) -> pd.Series:
    """Which cells are neither blank nor a number in any notation."""
    if _plain_numbers(cells) is not None:
        return pd.Series(False, index=cells.index)
    tidy = _tidy(cells, missing)
    return tidy.notna() & ~(tidy.str.fullmatch(_GRAMMAR["."]) | tidy.str.fullmatch(_GRAMMAR[","]))


def _plain_numbers(cells: pd.Series) -> pd.Series | None:
    """The quick way, for a column that is written as a program would write it."""
    with suppress(pa.ArrowInvalid):
        written = pa.array(cells)
        written[:_TRIED_FIRST].cast(pa.float64())  # failing on a whole column is slow
        values = written.cast(pa.float64()).to_numpy(zero_copy_only=False)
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
    cells = cells.str.replace("\N{MINUS SIGN}", "-")
    if cells.str.endswith("-").any():  # as SAP writes a negative number
        cells = cells.str.replace(r"^([\d., ]*\d)-$", r"-\1", regex=True)
    return cells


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
