import numpy as np
import pytest
from scipy.signal import lfilter

from lotcause.spc import alarms

NOISES = {
    "independent": lambda noise: noise,
    "autocorrelated": lambda noise: lfilter([0.6], [1, -0.8], noise),
    "skewed": lambda noise: (np.exp(noise / 2) - 1.133) / 0.604,
}


def signals(values, limits):
    smoothed, lower, upper = alarms.ewma(values, np.zeros(len(values)), limits)
    return (smoothed < lower) | (smoothed > upper)


def limits_of(baseline):
    return alarms.measure_limits(baseline, np.ones(len(baseline), bool))


@pytest.mark.parametrize("noise", NOISES)
def test_a_healthy_column_seldom_signals(noise):
    values = NOISES[noise](np.random.default_rng(0).standard_normal(101_000))
    limits = limits_of(values[:1000])
    lone = (values < limits.lowest) | (values > limits.highest)
    assert (signals(values, limits) | lone).mean() < 1e-3


@pytest.mark.parametrize("noise", NOISES)
def test_it_takes_three_wild_values_to_make_a_drift(noise):
    limits = limits_of(NOISES[noise](np.random.default_rng(1).standard_normal(1000)))
    assert signals(np.full(3, -999.0), limits).tolist() == [False, False, True]


def test_a_rise_in_failures_signals_and_a_fall_does_not():
    rng = np.random.default_rng(2)
    usual, worse, better = (((rng.random(2000) < p) - 0.1) / 0.3 for p in (0.1, 0.5, 0.0))
    limits = alarms.verdict_limits(usual)
    assert signals(worse, limits)[:60].any()
    assert not signals(np.append(usual, better), limits).any()


def test_the_onset_is_where_the_shift_began():
    assert alarms.onset(np.array([0.5, -1, 0.3, -0.2, 2.1, 1.7, 2.4])) == 4
