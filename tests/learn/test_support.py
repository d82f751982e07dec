import numpy as np
import pandas as pd
import pytest

from lotcause.learn.support import Support


def batches(count, seed):
    rng = np.random.default_rng(seed)
    product, speed = rng.choice(["thin", "thick"], count), rng.normal(50, 5, count)
    return pd.DataFrame(
        {
            "product": product,
            "line": np.where(product == "thin", "east", rng.choice(["east", "west"], count)),
            "speed": speed,
            "torque": 2 * speed + rng.normal(0, 1, count),
            "time": np.where(product == "thin", 100, 200) + rng.normal(0, 3, count),
        }
    )


@pytest.fixture(scope="module")
def support():
    return Support(batches(800, 0), ["product"])


def test_fresh_batches_of_the_same_process_are_inside(support):
    assert np.mean([bool(reasons) for reasons in support.reasons(batches(2000, 1))]) < 0.03


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"speed": 500.0}, "speed is 500, and the data has 3"),
        ({"speed": np.nan}, "speed is blank"),
        ({"line": "north"}, 'line "north" is not in the data'),
        ({"line": "west"}, 'nothing like product "thin" with line "west"'),
        ({"speed": 43.0, "torque": 114.0}, "torque 114"),
        ({"time": 200.0}, 'nothing like time 200 with product "thin"'),
    ],
)
def test_a_row_outside_the_data_is_told_why(support, change, reason):
    usual = {"product": "thin", "line": "east", "speed": 50.0, "torque": 100.0, "time": 100.0}
    inside, [found] = support.reasons(pd.DataFrame([usual, usual | change]))
    assert inside == []
    assert reason in found


def test_a_hole_between_two_ways_of_working_is_outside():
    rng = np.random.default_rng(0)
    heat = np.r_[rng.normal(100, 1, 200), rng.normal(140, 1, 200)]
    near, far = Support(pd.DataFrame({"heat": heat})).distance(pd.DataFrame({"heat": [100, 120]}))
    assert near < 1 < far
