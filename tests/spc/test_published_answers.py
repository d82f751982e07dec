import pandas as pd
import pytest
from pytest import approx

from lotcause.spc import constants

# Montgomery, Introduction to Statistical Quality Control: leaking cans out of 50.
CANS = [12, 15, 8, 10, 4, 7, 16, 9, 14, 10, 5, 6, 17, 12, 22]
CANS += [8, 10, 5, 13, 11, 20, 18, 24, 15, 9, 12, 7, 13, 9, 6]


@pytest.fixture
def spc(reference_data):
    return lambda name: ("--data", reference_data / "spc" / f"{name}.csv")


def lines(chart):
    return chart["center"], chart["lower"], chart["upper"]


@pytest.mark.parametrize("subgroup", ["sample", 5])
def test_piston_rings_xbar(answer, spc, subgroup):
    options = ("--kind", "xbar", "--subgroup", subgroup, "--baseline", 25)
    chart = answer("chart", "diameter", *spc("pistonrings"), *options)
    assert lines(chart) == approx((74.00118, 73.98805, 74.0143), abs=5e-6)
    assert chart["signals"] == [{"point": point, "rule": 1} for point in (37, 38, 39)]
    assert not chart["widened"]


def test_the_piston_rings_shift_shows_with_no_baseline_too(answer, spc):
    chart = answer("chart", "diameter", *spc("pistonrings"), "--subgroup", "sample")
    assert [signal["point"] for signal in chart["signals"]] == [38, 39]


@pytest.mark.parametrize("first", [("--baseline", 25), ("--where", "trial=true")])
def test_piston_rings_capability(answer, spc, first):
    options = ("--lower", 73.95, "--upper", 74.05, "--subgroup", "sample", *first)
    study = answer("capability", "diameter", *spc("pistonrings"), *options)
    assert (study["cp"], study["cpk"]) == approx((1.703, 1.663), abs=5e-4)


def test_detergent_median_and_range(answer, spc):
    options = ("weight", *spc("detergent"), "--subgroup", "lot", "--kind")
    chart = answer("chart", *options, "median")
    assert lines(chart) == approx((24.4996, 20.7554, 28.2439), abs=5e-5)
    for ranges in (chart["spread"], answer("chart", *options, "range")):
        assert lines(ranges) == approx((5.42036, 0, 11.4613), abs=5e-5)


def test_nist_individuals(answer, spc):
    chart = answer("chart", "flowrate", *spc("nist_individuals"))
    assert lines(chart) == approx((50.81, 45.8159, 55.8041), abs=5e-5)


def test_nist_ewma(answer, spc):
    options = ("--kind", "ewma", "--lambda", 0.3, "--center", 50, "--sigma", 2.0539, "--points")
    chart = answer("chart", "value", *spc("nist_ewma"), *options)
    # The handbook rounds the root of 0.3 / 1.7 before it multiplies.
    assert lines(chart) == approx((50, 47.4115, 52.5884), abs=2e-4)
    published = pd.read_csv(spc("nist_ewma")[1])["published_ewma"]
    assert [point["value"] for point in chart["points"]] == approx(list(published), abs=0.006)


def test_weight_gauge(answer, spc):
    check = answer("gauge", "online", "reference", *spc("gauge"))
    assert check["bias"] == approx(0.0656, abs=5e-5)
    assert (check["p_value"], check["paired_p_value"]) == approx((0.802, 0.639), abs=5e-4)
    assert check["verdict"] != "agrees"


def test_leaking_cans_and_their_cleaning(answer, data):
    options = ("chart", "leaks", *data(leaks=CANS), "--size", 50)
    chart = answer(*options)
    assert lines(chart) == approx((0.2313, 0.0524, 0.4102), abs=1e-4)
    assert [signal["point"] for signal in chart["signals"]] == [15, 23]
    assert answer(*options, "--clean")["removed"] == [15, 21, 23]


@pytest.mark.parametrize(
    ("size", "d2", "d3", "c4", "median_a2"),
    [
        (2, 1.128, 0.853, 0.7979, 1.880),
        (4, 2.059, 0.880, 0.9213, 0.796),
        (5, 2.326, 0.864, 0.9400, 0.691),
        (10, 3.078, 0.797, 0.9727, 0.362),
    ],
)
def test_factors_match_the_tables(size, d2, d3, c4, median_a2):
    found = [factor(size) for factor in (constants.d2, constants.d3, constants.c4)]
    found.append(3 * constants.median_error(size) / constants.d2(size))
    assert found == approx([d2, d3, c4, median_a2], abs=6e-4)
