"""Reads dates and times, and refuses to guess whether the day or the month comes first."""

from pathlib import Path

import pandas as pd

from lotcause.ingestion.problems import Problems

_ISO = r"\d{4}([-/.]\d\d?[-/.]\d\d?|\d{4})([T ].*)?"
_NUMERIC = r"^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d),?((?:[T ].*)?)$"
_NAMED = r"(\d\d?[-. ]*[A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?)[-., ]*\d{4}([ T,].*)?"
_PLACES = {"day-first": (3, 2, 0), "month-first": (3, 0, 2), "year-first": (0, 2, 3)}
_LAST_YEAR_OF_THIS_CENTURY = "68"  # as POSIX reads two-digit years


def read_times(path: Path, cells: pd.Series, order: str | None, problems: Problems) -> pd.Series:
    """Naive UTC. A time with no offset is taken as it stands."""
    times = _parse(cells.where(cells.str.fullmatch(_ISO) | cells.str.fullmatch(_NAMED)))
    if len(rest := cells[times.isna()].dropna()):
        parts = rest.str.extract(_NUMERIC).dropna()
        if len(parts):
            times = times.fillna(_read_numeric(path, cells[parts.index], parts, order, problems))
    problems.add_cells(
        path,
        cells[cells.notna() & times.isna()],
        "is not a date",
        "Write dates like 2026-03-01 14:30 or 01.03.2026, with the year.",
    )
    return times


def _read_numeric(
    path: Path, cells: pd.Series, parts: pd.DataFrame, order: str | None, problems: Problems
) -> pd.Series:
    orders = [order] if order else ["day-first"] if (parts[1] == ".").all() else list(_PLACES)
    readings = [_parse(_as_iso(parts, *_PLACES[candidate])) for candidate in orders]
    most = max(reading.count() for reading in readings)
    best, *rivals = (reading for reading in readings if reading.count() == most)
    differing = pd.Series(False, index=cells.index)
    for rival in rivals:
        differing |= best.notna() & (best != rival)
    problems.add_cells(
        path,
        cells[differing],
        "could be read as more than one date",
        'Set `date_order` in plant.toml to "day-first", "month-first" or "year-first".',
    )
    return best


def _as_iso(parts: pd.DataFrame, year: int, month: int, day: int) -> pd.Series:
    years = parts[year]
    century = years.le(_LAST_YEAR_OF_THIS_CENTURY).map({True: "20", False: "19"})
    years = years.where(years.str.len() != 2, century + years)
    possible = (
        (years.str.len() == 4) & (parts[day].str.len() <= 2) & (parts[month].astype(int) < 13)
    )
    iso: pd.Series = years + "-" + parts[month] + "-" + parts[day] + parts[4]
    return iso.where(possible)


def _parse(cells: pd.Series) -> pd.Series:
    times = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    # Month names and AM or PM take the slow parser, which would swap a month of 13 with its day.
    if len(worded := cells[times.isna() & cells.str.contains("[A-Za-z]{2}")]):
        slow = pd.to_datetime(worded, format="mixed", utc=True, errors="coerce")
        times = times.fillna(slow.dt.as_unit("us"))
    return times.dt.tz_localize(None)
