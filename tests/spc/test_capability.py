import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from lotcause.spc.capability import CapabilityError, assess, compare
from tests.spc.processes import noise, wandering


def test_indices_and_ppm_follow_their_formulas():
    values = noise(200)
    found, mean, sd = assess(values, -4, 3), values.mean(), values.std(ddof=1)
    within = np.abs(np.diff(values)).mean() / 1.128
    assert (found.cp.value, found.cpk.value) == approx((7 / 6 / within, (3 - mean) / 3 / within))
    assert (found.pp.value, found.ppk.value) == approx((7 / 6 / sd, (3 - mean) / 3 / sd))
    curve = stats.norm(mean, sd)
    assert found.expected_ppm == approx(1e6 * (curve.cdf(-4) + curve.sf(3)))
    assert found.normality_p_value == approx(stats.shapiro(values).pvalue)


def test_one_limit_gives_no_cp(answer, data):
    study = answer("capability", "x", *data(x=noise(500)), "--upper", 3)
    assert (study["cp"], study["pp"], study["ppk"]) == (None, None, approx(1, abs=0.1))


@pytest.mark.parametrize("process", [noise, wandering])
def test_intervals_cover_the_truth_and_noise_is_no_change(process):
    sides = [assess(process(200, seed), -5, 3) for seed in range(120)]
    assert 0.89 <= np.mean([side.ppk.low < 1 < side.ppk.high for side in sides]) < 1
    verdicts = [compare(*pair).verdict for pair in zip(sides[::2], sides[1::2], strict=True)]
    assert verdicts.count("no clear change") >= 53


@pytest.mark.parametrize(
    ("truth", "way"), [(stats.lognorm(0.6), 1), (stats.gamma(2, 100), 1), (stats.gamma(2), -1)]
)
def test_skewed_values_are_judged_by_percentiles(truth, way):
    limit = way * truth.isf(0.00135)
    found = assess(way * truth.rvs(3000, random_state=1), *(None, limit)[::way])
    assert found.ppk.value > 1.5
    assert found.performance.value == approx(1, abs=0.12)
    assert 600 < found.expected_ppm < 2700


def test_each_batch_is_held_to_its_own_limits(answer, data):
    target, scale = np.tile([10, 500], 300), np.tile([1, 20], 300)
    file = data(x=target + scale * noise(600), low=target - 3 * scale, high=target + 3 * scale)
    study = answer("capability", "x", *file, "--lower", "low", "--upper", "high")
    assert study["ppk"] == approx(assess(noise(600), -3, 3).ppk.value)
    assert study["scale"] == "share of tolerance"


def test_values_below_detection_are_fitted_as_bounds(answer, data):
    values = np.random.default_rng(0).lognormal(sigma=0.5, size=600)
    written = [f"{value:.3f}" if value > 0.9 else "<0.9" for value in values]
    study = answer("capability", "x", *data(x=written), "--upper", np.exp(1.5))
    assert (study["distribution"], study["percentile_ppk"]) == ("lognormal", approx(1, abs=0.15))


def test_before_and_after_a_date(run, answer, data):
    dates = pd.date_range("2026-01-01", periods=200).strftime("%d.%m.%Y")
    file = data(x=noise(200) * np.repeat([2, 1], 100), date=dates)
    options = ("capability", "x", *file, "--lower", -5, "--upper", 5, "--split")
    study = answer(*options, "2026-04-11")
    assert (study["before"]["count"], study["change"]["verdict"]) == (100, "better")
    assert study["change"]["spread_p_value"] < 0.001 < study["change"]["mean_p_value"]
    assert "more than noise" in run(*options, "2026-04-11").stdout
    assert "too few" in run(*options, "2027-01-01", status=1).stderr


@pytest.mark.parametrize(
    ("values", "limits", "message"),
    [
        ([1, 2], (None, None), "--lower"),
        ([1, 2], (3, 0), "must be below"),
        ([1, np.nan], (0, 3), "at least 2"),
        ([0.1] * 9, (0, 3), "all the same"),
    ],
)
def test_no_index_is_made_up(values, limits, message):
    with pytest.raises(CapabilityError, match=message):
        assess(values, *limits)
