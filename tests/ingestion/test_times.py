from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause.errors import InputError
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.times import read_times
from lotcause.schema.layout import Notation

BERLIN = {"timezone": "Europe/Berlin"}


def read(*cells, **notation):
    problems = Problems()
    column = pd.Series(cells, index=range(2, len(cells) + 2), dtype="str", name="made")
    times = read_times(Path("a.csv"), column, Notation(**notation), problems)
    problems.raise_if_any()
    return times.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "23JAN2023:19:07:53",
        "23-Jan-23 19:07:53",
        "Mon, 23 Jan 2023 19:07:53 GMT",
        "January 23rd, 2023, 7:07:53 p.m.",
        "23. Jänner 2023 19:07:53",
        "1/23/2023 7:07:53\u202fPM",
        "2023/1/23 19:07:53",
        "2023年1月23日 19:07:53",
        "2023. 1. 23. 오후 7:07:53",
        "20230123T190753",
        "20230123190753",
        "2023-01-23 20:07:53,000 +01:00",
        "23.01.2023 13:37:53 UTC-0530",
        "1674500873",
        "1674500873000",
    ],
)
def test_a_time_means_the_same_however_it_is_spelled(text):
    assert read(text, None) == [datetime(2023, 1, 23, 19, 7, 53), pd.NaT]


@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2068, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d%b%Y", "%B %d, %Y"]),
    st.sampled_from(["%H:%M:%S.%f", "%I:%M:%S.%f %p"]),
)
def test_a_time_is_read_as_it_was_meant_or_asked_about(moments, day, clock):
    try:
        assert read(*(moment.strftime(f"{day} {clock}") for moment in moments)) == moments
    except InputError as error:
        assert "/" in day
        assert "`date_order`" in str(error)


@pytest.mark.parametrize(
    "text",
    ["2026-03-01 25:00", "2026-03-01 13:00 PM", "2026-03-01 10:00 CST", "nov.18", "Mar 2026"],
)
def test_what_is_no_one_moment_is_refused(text):
    with pytest.raises(InputError, match="is not a date"):
        read(text)


def test_local_times_become_utc_and_an_offset_counts_before_the_zone():
    times = read("2026-01-15 12:00", "2026-07-15 12:00", "2026-07-15T12:00Z", **BERLIN)
    assert [time.hour for time in times] == [11, 10, 12]


@given(st.sampled_from(["Europe/Berlin", "America/Chicago", "Europe/Dublin"]), st.integers(1, 29))
def test_the_repeated_hour_follows_from_the_order_of_the_rows(zone, minutes):
    day = "2026-11-01" if "America" in zone else "2026-10-24 20:00"
    moments = pd.date_range(day, periods=700 // minutes, freq=f"{minutes}min", tz="UTC")
    written, utc = moments.tz_convert(zone).strftime("%F %R"), moments.tz_localize(None).tolist()
    assert read(*written, timezone=zone) == utc
    assert read(*written[::-1], timezone=zone) == utc[::-1]


def test_a_repeated_hour_that_the_rows_leave_open_is_asked_about():
    cells = ["2026-10-24 20:00", "2026-10-25 02:30", "2026-10-25 08:00"]
    with pytest.raises(InputError, match=r"row 3.*happened twice.*\n.*`repeated_hour`"):
        read(*cells, **BERLIN)
    assert read(*cells, **BERLIN, repeated_hour="first")[1] == datetime(2026, 10, 25, 0, 30)
    assert read(*cells, **BERLIN, repeated_hour="second")[1] == datetime(2026, 10, 25, 1, 30)


def test_a_time_that_spring_skips_is_refused():
    with pytest.raises(InputError, match=r"row 2.*never happened in Europe/Berlin"):
        read("2026-03-29 02:30", **BERLIN)


@pytest.mark.parametrize(
    ("day", "clock"),
    [
        ("01.03.2026", "14:30"),
        ("2026-03-01 00:00:00", "1899-12-30 14:30:00"),
        ("1 Mar 26", "2:30 PM"),
    ],
)
def test_a_date_and_its_time_may_stand_in_two_columns(load, day, clock):
    text = f"lot,Made,Time,mass\nA,{day},{clock},1\nB,{day},,2\nC,,{clock},3\n"
    values, notes = load(text, files=[{"time_of_day": {"made": "time"}}])
    assert values["made"].astype(str).fillna("").tolist() == [
        "2026-03-01 14:30:00",
        "2026-03-01 00:00:00",
        "",
    ]
    assert "ignored" not in notes
