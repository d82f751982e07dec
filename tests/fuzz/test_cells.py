"""Numbers, dates, times and units."""

import math
import re
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause.ingestion.numbers import read_numbers
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.times import read_times
from lotcause.ingestion.units import convert
from lotcause.schema.layout import Notation
from tests.fuzz.fuzzing import made_of, tries

NOTATIONS = [(".", ""), (".", ","), (".", " "), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]
DAYS = {
    "%Y-%m-%d": None,
    "%Y/%m/%d": None,
    "%Y%m%d": None,
    "%Y年%m月%d日": None,
    "%d.%m.%Y": None,
    "%d %b %Y": None,
    "%a, %B %d, %Y": None,
    "%d/%m/%Y": "day-first",
    "%d-%m-%y": "day-first",
    "%m/%d/%Y": "month-first",
}
CLOCKS = [" %H:%M:%S", "T%H:%M:%S.%f", " %I:%M:%S %p", ", %H:%M:%S UTC"]
UNITS = ["g", "kg", "mm", "in", "°C", "°F", "K", "bar", "psi", "mPa", "s", "h", "%", "ppm", "L"]


def numbers(cells, **notation):
    """None if they are refused."""
    table, problems = pd.DataFrame({"x": cells}, dtype="str"), Problems()
    read = read_numbers(Path("a.csv"), table, pd.DataFrame(), Notation(**notation), problems)
    return None if problems else read["x"].tolist()


def times(cells, **notation):
    problems = Problems()
    read = read_times(Path("a.csv"), pd.Series(cells, dtype="str"), Notation(**notation), problems)
    return None if problems else read.tolist()


@tries(40)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([1, 2, 4]),
    st.sampled_from(NOTATIONS),
)
def test_numbers_come_back_from_every_notation(digits, places, notation):
    values = [Decimal(number).scaleb(-places) for number in digits]
    marks = str.maketrans(dict(zip(".,", notation, strict=True)))
    cells = [f"{value:,f}".translate(marks) for value in values]
    assert numbers(cells) == numbers(cells, decimal=notation[0]) == list(map(float, values))


@tries(80)
@given(
    made_of(*"0123456789.,-+e '", "000", "123", "inf", "nan", "٣", "²", "\uff15", "0x", "_", most=6)
)
def test_a_cell_that_is_read_as_a_number_keeps_its_digits(cell):
    (value,) = numbers([cell.strip()]) or [math.nan]
    if not math.isnan(value):
        assert math.isfinite(value)
        if cell.isascii() and "e" not in cell.lower() and len(cell) < 15:
            written, read = (re.sub(r"\D", "", text) for text in (cell, f"{Decimal(str(value)):f}"))
            assert written.strip("0") == read.strip("0")
            assert value == 0 or (value < 0) == ("-" in cell)


@tries(40)
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(list(DAYS)),
    st.sampled_from(CLOCKS),
)
def test_times_come_back_from_every_spelling_or_are_refused_as_ambiguous(moments, day, clock):
    moments = [moment.replace(microsecond=0) for moment in moments]
    cells = [moment.strftime(day + clock) for moment in moments]
    assert times(cells, date_order=DAYS[day]) == moments
    assert times(cells) in ((moments, None) if DAYS[day] else (moments,))


@tries(15)
@given(st.datetimes(datetime(1980, 1, 1), datetime(2060, 1, 1)), st.integers(-48, 56))
def test_an_offset_gives_the_same_moment_in_any_zone(moment, quarters):
    moment, (hours, minutes) = moment.replace(microsecond=0), divmod(abs(quarters) * 15, 60)
    clock = moment + timedelta(minutes=15 * quarters)
    cell = f"{clock:%d.%m.%Y %H:%M:%S} {'-' if quarters < 0 else '+'}{hours:02}:{minutes:02}"
    assert times([cell], timezone="Asia/Seoul") == [moment]


@tries(50)
@given(
    st.lists(
        made_of(*"-/.: TZ+", "2026", "03", "31", "9999", "0", "24", "٣", "mar", "pm", "2026-03-01"),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from([None, "Europe/Berlin"]),
)
def test_a_cell_that_is_read_as_a_time_is_a_real_one(cells, zone):
    for moment in times(cells, timezone=zone) or ():
        assert datetime.min <= moment.to_pydatetime() <= datetime.max


@tries(60)
@given(made_of(*UNITS, *"/*^-123· ", most=6), st.sampled_from(UNITS))
def test_a_unit_converts_there_and_back_or_not_at_all(unit, target):
    if (there := convert(pd.Series([12.5]), unit, target)) is not None:
        assert convert(there, target, unit).iloc[0] == pytest.approx(12.5, rel=1e-4)


@pytest.mark.parametrize(
    "cell",
    ["0000-01-01", "9999-12-31 24:00", "0001-01-01T00:00+05:00", "1.3.2026 12:00 +01:99"],
)
def test_a_time_that_no_calendar_has_is_refused(cell):
    assert times([cell]) is None
