import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from tests.spc.processes import noise, wandering


@pytest.fixture
def check(answer, data):
    def compare(errors, *options, **others):
        reference = 100 + noise(len(errors), 99)
        file = data(online=reference + errors, lab=reference, **others)
        return answer("gauge", "online", "lab", *file, *options)

    return compare


def test_the_tests_are_the_usual_ones(check):
    errors, reference = 0.3 * noise(30) + 0.1, 100 + noise(30, 99)
    found, paired = check(errors, "--tolerance", 0.2), stats.ttest_1samp(errors, 0)
    assert found["paired_p_value"] == approx(paired.pvalue)
    assert found["bias_interval"] == approx(list(paired.confidence_interval()))
    assert found["p_value"] == approx(stats.ttest_ind(reference + errors, reference).pvalue)
    below = stats.ttest_1samp(errors, 0.2, alternative="less")
    assert found["equivalence_p_value"] == approx(below.pvalue)


@pytest.mark.parametrize(
    ("errors", "options", "verdict"),
    [
        (0.1 * noise(50, 1), (), "not shown"),
        (0.1 * noise(50) + 1, (), "biased"),
        (0.1 * noise(50), ("--tolerance", 0.3), "agrees"),
        (0.05 * noise(500) + 0.05, ("--tolerance", 0.3), "agrees"),
        (noise(2000), ("--tolerance", 0.3), "agrees"),
        (2 * noise(6), ("--tolerance", 0.3), "not shown"),
        (np.zeros(3), ("--tolerance", 0.3), "not shown"),
        (0.1 * noise(50) + 1, ("--tolerance", 0.3), "disagrees"),
        (0.1 * noise(50) + np.linspace(-1, 1, 50), ("--tolerance", 0.3), "disagrees"),
        (-noise(200, 99), ("--tolerance", 0.3), "disagrees"),
    ],
    ids=[
        *("no tolerance", "bias", "close", "harmless bias", "noisy", "few pairs", "lucky pairs"),
        *("far", "drift that cancels out", "stuck"),
    ],
)
def test_agreement_has_to_be_shown(check, errors, options, verdict):
    assert check(errors, *options)["verdict"] == verdict


def test_drift_is_given_per_day(check):
    times = pd.date_range("2026-01-01", periods=100, freq="12h")
    found = check(0.05 * noise(100) + np.arange(100) / 100, "--time", "at", at=times)
    assert (found["drift"], found["drift_per"]) == (approx(0.02, rel=0.1), "day")


def test_autocorrelated_differences_widen_the_interval(check):
    low, high = check(wandering(400))["bias_interval"]
    assert high - low > 2 * (2 * 1.96 / 400**0.5)
