"""Reads a table that nothing describes yet: finds its header, and what each column holds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion import headings
from lotcause.ingestion.numbers import holds_numbers, split_censored, unreadable
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet, open_tables, read_blocks, read_whole
from lotcause.ingestion.tables.delimited import DelimitedTable
from lotcause.ingestion.tables.header import Header, likeliest_header
from lotcause.ingestion.times import read_clocks
from lotcause.schema.layout import ROW_KEY, Layout
from lotcause.schema.names import listing, quoted
from lotcause.schema.ontology import UNEXPLAINED

_MOST_STRAY_WORDS = 5
_DATES_TRIED = 30
_NO_DATE = r"[-+]?\d{1,7}([.,]\d*)?"  # a plain number, and too short for a packed date


@dataclass
class Survey:
    file: Path
    header: Header
    sheet: Sheet
    columns: dict[str, pd.Series] = field(default_factory=dict)
    """As numbers, times or text."""
    unusable: dict[str, str] = field(default_factory=dict)
    """With the reason."""
    settings: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """The keys of [[files]] that it needs, each with what was guessed."""

    @property
    def name(self) -> str:
        return self.sheet.path.name

    def settle(self, key: str, value: Any, remark: str = "") -> None:
        self.settings[key] = (value, remark)
        layout = self.sheet.layout.model_copy(update={key: value})
        self.sheet = replace(self.sheet, layout=layout)


def survey_file(path: Path, *, whole: bool = False) -> list[Survey]:
    """Of a table of tags and values, only the start is read, unless `whole` is asked for."""
    tables = open_tables(path, Layout())
    surveys = []
    for table in tables:
        if not likeliest_header(table) and isinstance(table, DelimitedTable):
            table = DelimitedTable(path, Layout(separator=" "))
        if header := likeliest_header(table):
            surveys.append(_survey(path, header, whole))
    if not (surveys := [survey for survey in surveys if len(survey.sheet.cells)]):
        raise InputError(f"{path} holds no table: that takes two columns and a row of data.")
    return surveys


def _survey(file: Path, header: Header, whole: bool) -> Survey:
    counts = Counter(name for name in header.names if name)
    names = [n for n, count in counts.items() if count == 1 and n not in (ROW_KEY, UNEXPLAINED)]
    has_samples = headings.first_like(names, headings.TAG) and headings.first_like(
        names, headings.VALUE
    )
    sheet = (
        next(read_blocks(header, names)) if has_samples and not whole else read_whole(header, names)
    )
    survey, table = Survey(file, header, sheet), header.table
    survey.unusable = {name: "since the name is taken" for name in counts if name not in names}
    if isinstance(table, DelimitedTable) and table.guessed_words:
        remark = f"took the text for {table.encoding}, which reads {quoted(table.guessed_words)}."
        survey.settle("encoding", table.encoding, remark)
    if table.layout.separator:
        survey.settle("separator", table.layout.separator)
    if header.row == 0:
        remark = "it has no header. Rename its columns here and wherever else they stand."
        survey.settle("columns", header.names, remark)
    for clocks in [name for name in names if headings.sounds_like(name, headings.CLOCK)]:
        if dates := _dates_of(survey.sheet, clocks, names):
            pairs = survey.sheet.layout.time_of_day | {dates: clocks}
            remark = f"took {quoted(clocks)} for the time of day of {quoted(dates)}."
            survey.settle("time_of_day", pairs, remark)
            survey.sheet = survey.sheet.with_time_of_day(dates, clocks)
            names.remove(clocks)
    times = {name: read for name in names if (read := _times(survey, name)) is not None}
    rest = [name for name in names if name not in times and name not in survey.unusable]
    found = times | _numbers(survey, [name for name in rest if _is_numeric(sheet, name)])
    survey.columns = {
        name: found[name] if name in found else survey.sheet.text(name)
        for name in names
        if name not in survey.unusable
    }
    return survey


def _dates_of(sheet: Sheet, clocks: str, names: Sequence[str]) -> str | None:
    """The nearest bare dates that go with a column: Date with Time, Start date with Start time."""
    times = sheet.text(clocks).dropna()[:_DATES_TRIED]
    if times.empty or not times.str.match(r"(\D{2} ?|1899-12-3. )?\d\d?:\d\d").all():
        return None
    stem, place = headings.plain(clocks).rpartition(" ")[0], names.index(clocks)
    for _, name in sorted((abs(n - place + 0.5), name) for n, name in enumerate(names)):
        days = sheet.cells[name].dropna()[:_DATES_TRIED]
        if len(days) and headings.plain(name).startswith(stem):
            read = read_clocks(sheet.path, days, None, Problems())[0]
            if ((read == read.dt.normalize()) & read.dt.year.between(1970, 2100)).all():
                return name
    return None


def _is_numeric(sheet: Sheet, name: str) -> bool:
    cells = sheet.cells[name]
    is_code = headings.sounds_like(name, headings.CODE) and not cells.str.contains(r"[.,]").any()
    return not is_code and bool(holds_numbers(cells, ())) and not cells.str.match(r"0\d").any()


def _times(survey: Survey, name: str) -> pd.Series | None:
    first = survey.sheet.cells[name].iloc[0] if len(survey.sheet.cells) else None
    if isinstance(first, str) and re.fullmatch(_NO_DATE, first):
        return None
    cells, path = survey.sheet.text(name), survey.sheet.path
    tried = cells.dropna()[:_DATES_TRIED]
    if tried.empty or tried.str.len().min() < len("1.1.26"):
        return None
    digits = tried.str.fullmatch(r"[\d.]{10,}|\d{8}") & (tried.str.count(r"\.") < 2)
    if digits.any() and not (
        headings.sounds_like(name, headings.TIME) or tried.str.len().max() == 8
    ):
        return None
    read = read_clocks(path, tried, None, Problems())[0]
    if read.dt.year.between(1970, 2100).mean() < (1 if digits.any() else 0.8):
        return None
    times = survey.sheet.times(name, problems := Problems())
    if unread := cells[times.isna()].dropna().tolist():
        survey.unusable[name] = f"since {quoted(unread[0])} is not a date"
        return None
    if problems:
        order = "month-first" if cells.str.contains("(?i)[ap]m$").any() else "day-first"
        remark = (
            f"a date like {quoted(tried.iloc[0])} can be read two ways. CHECK that it is {order}."
        )
        survey.settle("date_order", order, remark)
        return survey.sheet.times(name, Problems())
    return times


def _numbers(survey: Survey, names: Sequence[str]) -> dict[str, pd.Series]:
    """A column with a few stray words is kept, with those words as blanks."""
    commas = any(survey.sheet.cells[name].str.contains(",", regex=False).any() for name in names)
    if not commas:
        plain = survey.sheet.numbers(names, problems := Problems())
        if not problems:
            return plain
    stray: dict[str, None] = {}
    for name in names:
        cells = split_censored(survey.sheet.cells[name].dropna().drop_duplicates(), ())[0]
        odd = cells[unreadable(cells, ())]
        if len(odd) <= _MOST_STRAY_WORDS and not odd.str.match(r"[-+]?\d").any():
            stray |= dict.fromkeys(odd)
    if stray:
        remark = f"took {listing(list(stray))}, which stand among numbers, for blanks."
        survey.settle("missing", list(stray), remark)
    sheet = survey.sheet.uncensored(names)[0]
    readings = {mark: _read_with(sheet, names, mark) for mark in ".,"}
    point, comma = readings.values()
    mark = "," if len(comma) > len(point) else "."
    doubtful = [n for n in point if point.keys() == comma.keys() and not point[n].equals(comma[n])]
    sheet.numbers(doubtful, asked := Problems())
    if asked:
        mark = "," if commas and survey.header.separator == ";" else "."
        remark = f"{quoted(doubtful[0])} can be read with either decimal mark. CHECK this one."
        survey.settle("decimal", mark, remark)
    elif commas:
        survey.settle("decimal", mark)
    for name in (name for name in names if name not in readings[mark]):
        survey.unusable[name] = "since numbers and other text are mixed"
    return readings[mark]


def _read_with(sheet: Sheet, names: Sequence[str], mark: str) -> dict[str, pd.Series]:
    """The columns that can be read with a decimal mark."""
    sheet = replace(sheet, layout=sheet.layout.model_copy(update={"decimal": mark}))
    columns: dict[str, pd.Series] = {}
    for name in names:
        values = sheet.numbers([name], problems := Problems())
        if not problems:
            columns |= values
    return columns
