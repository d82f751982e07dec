import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from lotcause.report.overview_figures import pareto_figure, rate_figure, wilson


@pytest.mark.parametrize(
    ("batches", "apart", "each"),
    [
        (1, "1h", "hour"),
        (600, "1min", "hour"),
        (5_000, "10min", "day"),
        (1_000, "4h", "week"),
        (100_000, "15min", "month"),
        (30, None, "run of 5 batches"),
        (100_000, None, "run of 2,000 batches"),
    ],
)
def test_the_bars_suit_the_span_and_hold_every_batch(batches, apart, each):
    defective = pd.Series(np.arange(batches) % 20 == 0)
    times = (
        pd.date_range("2026-01-01", periods=batches, freq=apart) if apart else [pd.NaT] * batches
    )
    figure = rate_figure(defective, pd.Series(times), None)
    _, defects, sizes = zip(*figure.spec()["data"][0]["customdata"], strict=True)
    assert figure.title == f"Defect rate by {each}"
    assert (sum(defects), sum(sizes)) == (defective.sum(), batches)
    assert len(sizes) <= 60


@pytest.mark.parametrize(("count", "size"), [(0, 12), (3, 40), (9, 9)])
def test_the_interval_is_scipys(count, size):
    expected = binomtest(count, size).proportion_ci(method="wilson")
    assert wilson(count, size) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_pareto_lumps_small_causes_and_ends_with_those_that_have_none():
    causes = pd.Series(range(1, 31), index=[f"x{n}" for n in range(1, 31)])
    spec = pareto_figure(causes, pd.Series({"unexplained": 35}), "", "Defects", None).spec()
    bars, line = spec["data"]
    assert bars["customdata"][-3:] == ["x21", "20 other causes", "Unexplained"]
    assert (bars["x"][0], sum(bars["x"]), line["x"][-2:]) == (30, 500, [0.93, 1])
