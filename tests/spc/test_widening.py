from dataclasses import replace

import numpy as np
import pytest

from lotcause.schema.charts import Baseline, Design
from lotcause.spc.charts import apply_limits
from lotcause.spc.limits import estimate_limits
from lotcause.spc.subgroups import summarise
from tests.spc.processes import noise, wandering

SEEDS = range(20)


def chart(values, kind="individuals", size=1, inspected=None, **baseline):
    points = summarise(values, size, inspected)
    return apply_limits(points, estimate_limits(points, Design(kind), Baseline(**baseline)))


def share_signalling(charts):
    return np.mean([len(chart.signals) / len(chart.points) for chart in charts])


@pytest.mark.parametrize(
    ("kind", "size", "first"),
    [(kind, 1, 100) for kind in ("individuals", "ewma", "cusum")]
    + [(kind, 5, 25) for kind in ("xbar", "median", "ewma", "cusum")]
    + [("p", 50, 25)],
)
def test_an_autocorrelated_process_is_quiet_until_it_shifts(kind, size, first):
    false, caught = [], []
    for seed in SEEDS:
        values = wandering(504 * size, seed) + 5 * (np.arange(504 * size) >= 500 * size)
        at = chart(values > 1.645 if kind == "p" else values, kind, size, first=first).signals
        false.append(at["point"].between(first + 1, 500).sum() / (500 - first))
        caught.append((at["point"] > 500).any())
    assert np.mean(false) <= 0.02
    assert np.mean(caught) >= 0.9


def test_widening_is_explained_and_can_be_turned_off(run, answer, data):
    options = ("chart", "x", *data(x=wandering(500)), "--kind", "median", "--subgroup", 5)
    assert "widened, since successive points are autocorrelated" in run(*options).stderr
    widened, textbook = answer(*options), answer(*options, "--textbook")
    assert widened["widened"] and not textbook["widened"]
    assert len(widened["signals"]) <= 2 < 15 < len(textbook["signals"])


@pytest.mark.parametrize("size", [1, 5])
@pytest.mark.parametrize(
    "fault",
    [
        lambda t: 0 * t,
        lambda t: 3 * (t > 0.5),
        lambda t: 6 * t,
        lambda t: 15 * np.maximum(t - 0.6, 0),
        lambda t: 5 * (abs(t - 0.5) < 0.04),
        lambda t: 5 * (np.arange(len(t)) % 13 == 0),
    ],
    ids=["none", "shift", "trend", "late drift", "burst", "outliers"],
)
def test_independent_values_keep_textbook_limits_whatever_their_faults(fault, size):
    level = np.repeat(fault(np.linspace(0, 1, 100)), size)
    charts = [chart(noise(100 * size, seed) + level, "xbar", size) for seed in range(10)]
    assert sum(bool(drawn.limits.widened) for drawn in charts) <= 1


def test_a_shift_shows_through_autocorrelation_with_no_baseline():
    drawn = chart(wandering(400) + 5 * (np.arange(400) >= 360))
    assert drawn.limits.widened
    assert {361, 362, 363, 364} <= set(drawn.signals["point"])
    assert (drawn.signals["point"] <= 360).sum() <= 0.02 * 360


def test_a_skewed_quality_gets_a_longer_limit_on_its_far_side_only():
    samples = [np.random.default_rng(seed).lognormal(size=1000) for seed in SEEDS]
    charts = [chart(values, first=300) for values in samples]
    plain = [chart(values, first=300, textbook=True) for values in samples]
    assert share_signalling(charts) < 0.015 < 0.025 < share_signalling(plain)
    assert charts[0].lines.lower == plain[0].lines.lower


def test_a_flicker_of_the_last_digit_is_no_signal_but_a_jump_is():
    values = np.append(5 + np.round(0.27 * noise(300)) / 10, 5.3)
    assert chart(values, first=300).signals["point"].tolist() == [301]
    assert len(chart(values, first=300, textbook=True).signals) > 10


def test_a_p_chart_of_large_lots_allows_for_overdispersion():
    random, sizes = np.random.default_rng(0), np.tile([4000, 9000], 100)
    counts = random.binomial(sizes, random.beta(40, 760, 200))
    assert len(chart(counts, "p", inspected=sizes, textbook=True).signals) > 30
    drawn = chart(counts, "p", inspected=sizes)
    assert len(drawn.signals) <= 2
    assert "overdispersion" in drawn.limits.widened[0]


def test_one_rare_defect_is_no_signal():
    assert share_signalling([chart(noise(20_000) > 2.6, "p", 10)]) < 0.01


@pytest.mark.parametrize("kind", ["ewma", "cusum"])
def test_later_points_never_change_earlier_ones(kind):
    points = summarise(wandering(300))
    limits = estimate_limits(points, Design(kind), Baseline(100))
    assert limits == estimate_limits(points[:100], Design(kind), Baseline(100))
    limits = replace(limits, mean=1.0)
    whole, part = apply_limits(points, limits), apply_limits(points[:150], limits)
    assert whole.points[:150].equals(part.points)
