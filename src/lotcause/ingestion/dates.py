"""Reads the day of a written date, and refuses to guess whether the day or the month is first."""

import calendar
import re
from collections.abc import Iterable
from datetime import date
from typing import get_args

from lotcause.schema.layout import DateOrder

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[.日일]?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)\.?")
_MONTH = r"(?P<month>[^\W\d]{3,10})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY}[-./ ]*{_MONTH}[-./, ]*(?P<year>\d{{4}}|\d\d)",
        rf"{_MONTH}[-./ ]+{_DAY}[-./, ]+(?P<year>\d{{4}}|\d\d)",
        rf"(?P<year>\d{{4}})[-./ ]*{_MONTH}[-./ ]*{_DAY}",
    )
]
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+")
# How each month's name starts in English, German, French, Spanish, Italian, Dutch and Slovenian.
_MONTHS = (
    *(
        "jan jän ene gen",
        "feb fév fev",
        "mar mär mrz maa mrt",
        "apr avr abr",
        "may mai mag mei maj",
    ),
    *("jun juin giu", "jul juil lug", "aug aoû aou ago avg", "sep set", "oct okt ott", "nov"),
    "dec dez déc dic",
)
_PLACES = {"day-first": (4, 3, 1), "month-first": (4, 1, 3), "year-first": (1, 3, 4)}
_LAST_YEAR_OF_THIS_CENTURY = 68  # as POSIX reads two-digit years


def read_date(text: str, order: DateOrder) -> date | None:
    """`text` is in lower case. `order` matters only where the spelling leaves it open."""
    text = _WEEKDAY.sub("", text)
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _date(*match.groups())
    if match := _NUMERIC.fullmatch(text):
        return _date(*(match[place] for place in _PLACES[order]))
    if match := next(filter(None, (pattern.fullmatch(text) for pattern in _NAMED)), None):
        for month, starts in enumerate(_MONTHS, 1):
            if match["month"].startswith(tuple(starts.split())):
                return _date(match["year"], str(month), match["day"])
    return None


def likely_orders(texts: Iterable[str]) -> list[DateOrder]:
    """The orders that read the most dates. Only one, unless they give different days."""
    numeric = [m for text in texts if (m := _NUMERIC.fullmatch(_WEEKDAY.sub("", text)))]
    if all(match[2] == "." for match in numeric):
        return ["day-first"]
    readings: dict[tuple[date | None, ...], DateOrder] = {}
    for order in get_args(DateOrder):
        readings.setdefault(tuple(read_date(match.group(), order) for match in numeric), order)
    fewest = min(days.count(None) for days in readings)
    return [order for days, order in readings.items() if days.count(None) == fewest]


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    number = int(year)
    if len(year) == 2:
        number += 2000 if number <= _LAST_YEAR_OF_THIS_CENTURY else 1900
    real = number > 0 and 0 < int(month) <= 12
    if real and 0 < int(day) <= calendar.monthrange(number, int(month))[1]:
        return date(number, int(month), int(day))
    return None
