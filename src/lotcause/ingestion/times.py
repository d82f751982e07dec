"""Reads dates with their times of day. Each distinct day and each distinct clock is read once."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lotcause.ingestion.dates import likely_orders, read_date
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.zones import to_utc
from lotcause.schema.layout import DateOrder, Notation

_DAY_AND_CLOCK = r"^(?P<day>.*?)(?:[t ,:_]+(?P<clock>(?:[上下]午|오[전후])? ?\d\d?:\d\d.*))?$"
_PACKED = r"^([12]\d{3}-?\d\d-?\d\d)[t _]?(\d\d)(\d\d)(\d\d)(z|[+-][\d:]+)?$"
_CLOCK = (
    r"^(?P<before>[上下]午|오[전후])? ?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?:(?P<after>[ap])\.?m\.?)? ?"
    r"(?P<zone>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?)?$"
)
_LONGEST = 80  # characters; on a long cell the patterns would take quadratic time
_FIRST, _LAST = np.datetime64(datetime.min), np.datetime64(datetime.max)
_AFTERNOON = ("p", "下午", "오후")
_EPOCH = r"1\d{9}(\d{3}|\.\d+)?"  # seconds or milliseconds since 1970, from 2001 to 2033


def read_times(path: Path, cells: pd.Series, notation: Notation, problems: Problems) -> pd.Series:
    """Naive UTC. With no offset and no `timezone`, a time is taken as it stands."""
    times, zoned = read_clocks(path, cells, notation.date_order, problems)
    return to_utc(path, times, zoned, notation, problems)


def read_clocks(
    path: Path, cells: pd.Series, order: DateOrder | None, problems: Problems
) -> tuple[pd.Series, NDArray[np.bool_]]:
    """The times as written, and which of them gave an offset and so are in UTC already."""
    if plain := _iso_times(cells):
        times, zoned = plain
    else:
        codes, distinct = pd.factorize(cells)
        texts = pd.Series(distinct)
        texts = texts.where(texts.str.len() <= _LONGEST, "")
        moments, offsets, in_doubt = _spelled_times(texts, order)
        times = np.append(moments, np.datetime64("NaT", "us"))[codes]
        zoned = np.append(offsets, False)[codes]
        problems.add_cells(
            path,
            cells[np.append(in_doubt, False)[codes]],
            "could be read as more than one date",
            'Set `date_order` in plant.toml to "day-first", "month-first" or "year-first".',
        )
    times = np.where((times < _FIRST) | (times > _LAST), np.datetime64("NaT", "us"), times)
    problems.add_cells(
        path,
        cells[cells.notna() & np.isnat(times)],
        "is not a date",
        "Write dates like 2026-03-01 14:30 or 01.03.2026, with the year; in a spreadsheet, give "
        "the cells a date format.",
    )
    return pd.Series(times, index=cells.index, name=cells.name), zoned


def settled_order(blocks: Iterable[pd.Series]) -> DateOrder | None:
    """The order of day and month in a long file, from as many blocks as it takes to tell."""
    days: set[str] = set()
    for cells in blocks:
        if _iso_times(cells):
            return None
        days.update(
            _split(cells[cells.str.len() <= _LONGEST].drop_duplicates())[0].unique().to_pylist()
        )
        if len(orders := likely_orders(days)) == 1 and not all(map(_same_either_way, days)):
            return orders[0]
    return None


def _same_either_way(day: str) -> bool:
    return read_date(day, "day-first") == read_date(day, "month-first")


def _iso_times(cells: pd.Series) -> tuple[NDArray[Any], NDArray[np.bool_]] | None:
    """The quick way, for a column that is written as a program would write it."""
    written = pa.array(cells)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            written.drop_null()[:1].cast(pa.timestamp("us", zone))  # failing on them all is slow
            times = written.cast(pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)
            return times, np.full(len(cells), zone is not None)
    return None


def _spelled_times(
    texts: pd.Series, order: DateOrder | None
) -> tuple[NDArray[Any], NDArray[np.bool_], NDArray[np.bool_]]:
    """Each time, whether it gave an offset, and whether its day is in doubt."""
    days, clocks = (part.dictionary_encode() for part in _split(texts))
    written, day_of = days.dictionary.to_pylist(), days.indices.to_numpy()
    best, *rivals = (
        np.array([read_date(day, candidate) for day in written], "datetime64[us]")
        for candidate in ([order] if order else likely_orders(written))
    )
    in_doubt = np.zeros(len(best), bool)
    for rival in rivals:
        in_doubt |= ~np.isnat(best) & (best != rival)
    since_midnight, zoned = (part[clocks.indices.to_numpy()] for part in _clocks(clocks.dictionary))
    times = best[day_of] + since_midnight
    if np.isnat(times).any() and (counted := texts.str.fullmatch(_EPOCH).to_numpy()).any():
        counts = texts[counted].astype("float64").to_numpy()
        milliseconds = np.where(counts > 1e11, counts, counts * 1e3).round().astype("int64")
        times[counted], zoned[counted] = milliseconds.astype("datetime64[ms]"), True
    return times, zoned, in_doubt[day_of]


def _split(texts: pd.Series) -> tuple[pa.Array, pa.Array]:
    lower = pc.utf8_lower(pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks())
    if not pc.all(pc.match_substring(lower, ":")).as_py():
        lower = pc.replace_substring_regex(lower, _PACKED, r"\1 \2:\3:\4\5")
    if cut := _split_like_the_first(lower):
        return cut
    parts = pc.extract_regex(lower, _DAY_AND_CLOCK)
    return pc.struct_field(parts, "day").fill_null(""), pc.struct_field(parts, 1).fill_null("")


def _split_like_the_first(texts: pa.Array) -> tuple[pa.Array, pa.Array] | None:
    """The quick way, for times that all have their day and their clock in the same places."""
    if not len(texts) or not pc.all(pc.string_is_ascii(texts)).as_py():
        return None
    first, raw = texts[0].as_py(), texts.cast(pa.large_binary())
    if not (match := re.fullmatch(_DAY_AND_CLOCK, first)) or not match["clock"]:
        return None
    day_end, clock_start = match.end("day"), match.start("clock")
    between = pc.binary_slice(raw, day_end, clock_start)
    alike = pc.equal(between, first[day_end:clock_start].encode())
    if not pc.all(pc.and_(alike, pc.equal(pc.binary_length(raw), len(first)))).as_py():
        return None
    days, clocks = pc.binary_slice(raw, 0, day_end), pc.binary_slice(raw, clock_start, len(first))
    return days.cast(texts.type), clocks.cast(texts.type)


def _clocks(texts: pa.Array) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The time since midnight less any offset, and whether there was one. Blank is midnight."""
    texts = pc.replace_substring_regex(texts, r"[\s\x{a0}\x{202f}]+", " ")
    parts = pc.extract_regex(pc.if_else(pc.equal(texts, ""), "0:00", texts), _CLOCK)

    def words(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(parts, name), dtype="str").fillna("")

    def number(name: str) -> pd.Series:
        return ("0" + words(name).str.replace(",", ".")).astype("float64")

    hour, minute, second = number("hour"), number("minute"), number("second")
    half = words("before") + words("after")
    real = (words("hour") != "") & (minute < 60) & (second < 61) & (number("hours") < 15)
    real &= (hour + minute / 60 + second / 3_600 <= 24) & ((half == "") | (hour <= 12))
    hour = hour.where(half == "", hour % 12 + 12 * half.isin(_AFTERNOON))
    offset = (number("hours") * 60 + number("minutes")) * np.where(words("sign") == "-", -1, 1)
    microseconds = (((hour * 60 + minute - offset) * 60 + second) * 1e6).round().astype("int64")
    elapsed = np.where(real, microseconds.to_numpy().astype("m8[us]"), np.timedelta64("NaT", "us"))
    return elapsed, (words("zone") + words("sign") != "").to_numpy()
