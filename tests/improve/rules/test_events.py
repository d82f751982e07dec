import numpy as np
import pandas as pd
import pytest

from lotcause.improve.rules.events import find_events
from lotcause.simulate.operators import Operator, cold_mill

LEVELS = np.repeat([10.0, 11, 13, 12, 10, 11], 200)
CHANGES = [199, 399, 599, 799, 999]


def events_of(values, times=None, columns=(), **options):
    log = pd.DataFrame({"valve": values, **dict(columns)}, index=times)
    return find_events(log, "valve", **options)


def starts(events):
    return events.states.index[events.moves.before].tolist()


def test_moves_one_way_in_consecutive_samples_are_one_event():
    events = events_of([5, 5, 6, 7, 8, 8, 8, 7, 7, 6, 6, 6, 8, 7, 7, *[7] * 20])
    assert starts(events) == [1, 6, 8, 11, 12]
    assert events.sizes.tolist() == [3, 1, 1, 2, 1]
    assert [events.actions[kind - 1][0] for kind in events.kinds[:2]] == ["raise", "lower"]


def test_the_gap_within_a_move_can_be_set():
    values = [1, 1, 2, 2, 3, 3, 3, 4, *[4] * 20]
    assert [len(starts(events_of(values, gap=gap))) for gap in (1, 2, 3)] == [3, 2, 1]


@pytest.mark.parametrize("decimals", [1, 6], ids=["flicker", "gaussian"])
def test_noise_on_the_setting_is_no_event(decimals):
    noisy = (LEVELS + np.random.default_rng(0).normal(0, 0.03, len(LEVELS))).round(decimals)
    assert starts(events_of(noisy)) == CHANGES
    assert len(starts(events_of(noisy, noise=0))) > 100


def test_a_spike_is_no_event():
    values = LEVELS.copy()
    values[[50, 300, 700]] = 0, 9999, 13
    assert starts(events_of(values)) == CHANGES


def test_rows_are_put_in_order_and_a_change_across_a_gap_is_not_counted():
    times = np.arange(len(LEVELS)) + 1_000 * (np.arange(len(LEVELS)) >= 400)
    order = np.random.default_rng(0).permutation(len(LEVELS))
    assert starts(events_of(LEVELS[order], times[order])) == [199, 1_599, 1_799, 1_999]


def test_an_event_after_a_blank_is_counted_but_not_learned_from():
    values = LEVELS.copy()
    values[[20, 399]] = np.nan
    assert events_of(values).timed.tolist() == [True, False, True, True, True]


def test_a_setting_that_is_logged_only_when_it_changes_holds_in_between():
    assert starts(events_of(np.where(np.diff(LEVELS, prepend=0), LEVELS, np.nan))) == CHANGES


@pytest.mark.parametrize("lag", [0, 2])
def test_the_set_up_for_a_new_product_is_no_event(lag):
    columns = {"what": np.roll(np.repeat(list("aabbca"), 200), -lag)}
    assert starts(events_of(LEVELS, columns=columns, products=["what"])) == [199, 599]
    assert starts(events_of(LEVELS, columns=columns, likely_products=["what"])) == [199, 599]


def test_a_product_is_recognised_under_any_name_but_an_echo_of_the_setting_is_not():
    roller = Operator(patience=4)
    log = cold_mill(0, 4_000, roller=roller).set_index("time")
    assert len(find_events(log, "roll_gap").kinds) == roller.events
    assert starts(events_of(LEVELS, columns={"echo": 2 * LEVELS})) == CHANGES


def test_a_lamp_for_the_top_gear_is_no_product():
    gears = np.repeat([1, 2, 3, 2] * 5, 30)
    assert len(events_of(gears, columns={"overdrive": 1 * (gears == 3)}).kinds) == 19
