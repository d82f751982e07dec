from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause.errors import InputError
from lotcause.ingestion.historian.trend import Trend
from lotcause.ingestion.tables import delimited, limits
from lotcause.schema.ontology import SAMPLES

HISTORIAN = {"gap": "30min", "status": "status"}
STEPS = [{"name": "fire", "tags": {"T": "TI.1"}}]
SUMMARIES = [f"fire_{name}" for name in ("T_mean", "T_min", "T_max", "T_end", "duration")]
WINDOW = "lot,fire_start,fire_end\n1,2026-03-01 10:00,2026-03-01 11:00"
EARLY = [("09:50", 10), ("10:15", 20), ("10:20", "I/O Timeout", "Bad")]
LATE = [("10:45", 50), ("11:00", 999)]
EXPECTED = [25, 10, 50, 50, 60]  # 15 minutes at 10, 30 at 20 and 15 at 50


def export(samples):
    rows = [f"TI.1,2026-03-01 {at},{value},{''.join(bad) or 'Good'}" for at, value, *bad in samples]
    return "\n".join(["tag,time,value,status", *rows, "other,2026-03-01,open,Good"])


def summaries(kiln):
    return [kiln.table.column(name).fillna(-1).iloc[0] for name in SUMMARIES]


@pytest.fixture
def kiln(history):
    return history(historian=HISTORIAN, steps=STEPS)


@given(
    st.dictionaries(st.integers(0, 60), st.integers(-9, 9), max_size=12),
    st.lists(st.tuples(st.integers(-5, 70), st.integers(0, 30)), min_size=1, max_size=5),
    st.integers(1, 20),
)
def test_a_window_comes_to_what_a_tick_by_tick_count_gives(samples, windows, gap):
    def held(tick):
        last = max((time for time in samples if time <= tick), default=None)
        return None if last is None or tick >= last + gap else samples[last]

    trend, _ = Trend.of([(np.array(list(samples), int), np.array(list(samples.values()), float))])
    starts, lengths = np.array(windows).T
    found = pd.DataFrame(trend.over(starts, starts + lengths, gap))
    for (start, length), row in zip(windows, found.to_numpy(), strict=True):
        ticks = [held(tick) for tick in range(start, start + length)]
        seen = [value for value in ticks if value is not None]
        expected = [None] * 4 + [0]
        if seen:
            expected = [np.mean(seen), min(seen), max(seen), ticks[-1], len(seen) / length]
        np.testing.assert_allclose(row, np.array(expected, float), atol=1e-12)


def test_a_step_gets_its_summaries_as_readings(kiln):
    kiln.ingest(export(EARLY + LATE), WINDOW)
    assert summaries(kiln) == EXPECTED
    assert list(kiln.table.plant.steps[0].readings) == SUMMARIES
    assert 'left out the samples whose status is "Bad" (1)' in kiln.notes
    assert 'ignored 1 tag that no step names: "other"' in kiln.notes


@pytest.mark.parametrize("files", list(permutations([WINDOW, export(EARLY), export(LATE)])))
def test_windows_and_exports_may_arrive_in_any_order_and_again(kiln, files):
    for file in files:
        kiln.ingest(file)
    assert summaries(kiln) == EXPECTED
    assert all(kiln.ingest(file).update.is_empty for file in files)


def test_a_value_holds_no_longer_than_the_gap(kiln):
    kiln.ingest(WINDOW, export([("10:00", 10), ("10:40", 30)]))
    assert summaries(kiln)[0] == 18  # 30 minutes at 10, 10 unknown and 20 at 30
    kiln.ingest(WINDOW, historian={**HISTORIAN, "gap": "5min"})
    assert summaries(kiln) == [-1, -1, -1, -1, 60]
    assert 'good samples of "TI.1" cover too little' in kiln.notes


def test_a_sample_outside_the_valid_range_is_left_out(kiln):
    kiln.ingest(WINDOW, export([*EARLY, ("10:30", -9999), *LATE]), valid={"T": [0, 2000]})
    assert summaries(kiln) == EXPECTED


def test_summaries_outlive_their_samples_but_not_a_change_of_window(history):
    kiln = history(historian={**HISTORIAN, "keep": 2}, steps=STEPS)
    kiln.ingest(WINDOW, export(EARLY + LATE))
    assert kiln.graph.nodes(SAMPLES).samples.sum() == 2
    assert "keeps the newest 2 samples" in kiln.notes
    assert kiln.ingest(WINDOW, export(LATE)).update.is_empty
    assert summaries(kiln) == EXPECTED
    assert summaries(kiln.ingest(WINDOW.replace("10:00", "10:15"))) == [-1, -1, -1, -1, 45]
    assert summaries(kiln.ingest(export(EARLY)))[0] == 30


def test_a_corrected_export_changes_the_batch(kiln):
    kiln.ingest(WINDOW, export(EARLY + LATE)).ingest(export([("10:45", 10)]))
    assert (summaries(kiln)[0], kiln.update.changed.tolist()) == (15, ["1"])


def test_wide_tables_on_different_clocks_are_aligned_to_the_batches(history):
    steps = [{"name": "fire", "tags": ["T", "P"], "before": ["90min", "30min"]}]
    files = [{"match": "c.csv", "rename": {"Zeit": "time"}, "timezone": "Europe/Berlin"}]
    kiln = history(historian={"gap": "1h", "summaries": ["mean"]}, steps=steps, files=files).ingest(
        "lot,made\n1,2026-03-01 11:30",
        "time,T,other\n2026-03-01 10:00,1,x\n2026-03-01 10:10,,x\n2026-03-01 10:30,3,x",
        "Zeit;P\n01.03.2026 10:55;0,5\n01.03.2026 11:45;4,5",
    )
    assert kiln.values.loc["1", ["fire_T_mean", "fire_P_mean"]].tolist() == [2, 1.5]


def test_windows_may_come_from_a_log_of_steps(history):
    log = "lot,step,start,end\n1,FIRE,2026-03-01 10:00,2026-03-01 11:00\n1,pack,2026-03-02,"
    kiln = history(historian=HISTORIAN, steps=STEPS, step_log={}).ingest(log, export(EARLY + LATE))
    assert summaries(kiln) == EXPECTED


@pytest.mark.parametrize("minutes", [20, 60])
def test_the_repeated_hour_and_the_order_of_dates_are_settled_across_blocks(
    history, monkeypatch, minutes
):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 100)
    moments = pd.date_range("2026-11-01 05:00", "2026-11-01 09:00", freq=f"{minutes}min", tz="UTC")
    local = moments.tz_convert("America/Chicago").strftime("%m/%d/%Y %H:%M")
    rows = [f"{t},{at},{m.hour}" for at, m in zip(local, moments, strict=True) for t in "AB"]
    text = "\n".join(["tag,time,value", *rows, "A,11/13/2026 00:00,0"])
    steps = [{"name": "fire", "tags": ["A", "B"]}]
    kiln = history(historian={"gap": "1h"}, steps=steps, timezone="America/Chicago")
    kiln.ingest(text, "lot,fire_start,fire_end\n1,2026-11-01 00:00,2026-11-01 03:00")
    assert kiln.values.loc["1", ["fire_B_mean", "fire_duration"]].tolist() == [6.5, 240]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (export([("10:00", "hot")]), 'row 2, column "value": "hot" is not a number'),
        (export([("10:00", 1), ("99:00", 1)]), 'row 3, column "time".*not a date'),
        (export([("10:00", 1, "0")]), r'no sample with a good status, only "0" \(1\).\n.*`good`'),
        (export([]), 'no sample of any tag.*It has "other"'),
        (export(EARLY).replace("2026-03-01", "03/01/2026"), "`date_order`"),
        (WINDOW.replace("11:00", "09:00"), 'ends .* before it starts .* for 1 batch: "1"'),
    ],
)
def test_a_bad_export_is_refused_with_the_cause(kiln, text, message):
    with pytest.raises(InputError, match=message):
        kiln.ingest(text)


def test_too_many_samples_are_refused(kiln, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SAMPLES", 4)
    with pytest.raises(InputError, match=r"b\.csv is over the limit of 4 samples"):
        kiln.ingest(export(EARLY), export(LATE))


def test_a_column_of_statuses_is_not_passed_over(history):
    with pytest.raises(InputError, match=r'Add `status = "status"` to \[historian\]'):
        history(historian={"gap": "1h"}, steps=STEPS).ingest(export(LATE))


def test_samples_read_in_another_zone_do_not_mingle_with_the_new_ones(kiln):
    files = (WINDOW, export([("09:30", 777), *EARLY, *LATE]))
    kiln.ingest(*files).ingest(*files, timezone="Europe/Berlin")
    assert summaries(kiln) == EXPECTED
