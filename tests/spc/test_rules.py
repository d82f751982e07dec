import numpy as np
import pytest

from lotcause.schema.charts import Design
from lotcause.spc.rules import broken_rules

ZIGZAG = [0.5, -0.5] * 8
RISING = [-0.5, -0.4, -0.3, 0.1, 0.2, 0.3]
AT_THE_BOUNDARY = [  # the rule, points whose last just completes it, and near misses
    (1, [0, 3.001], [[0, 3]]),
    (2, [0.1] * 9, [[0.1] * 8, [0.1] * 4 + [0] + [0.1] * 4]),
    (3, RISING, [RISING[1:], [-0.4, *RISING[1:]]]),
    (4, ZIGZAG[:14], [ZIGZAG[:13], [-0.5, *ZIGZAG[1:14]]]),
    (5, [2.001, 0, 2.001], [[2, 0, 2.001], [2.1, 0, 0, 2.1], [2.1, 0, -2.1]]),
    (6, [1.001, 1.1, 0, 1.1, 1.1], [[1, 1.1, 0, 1.1, 1.1], [1.1, 0, 0, 1.1, 1.1, 1.1]]),
    (7, [1, -1, 0] * 5, [[0] * 14, [0] * 7 + [1.001] + [0] * 7]),
    (8, [1.001, -1.1] * 4, [[1.1, -1.1] * 3 + [1.1], [1, -1.1] + [1.1, -1.1] * 3, [1.1] * 8]),
]


def signals(scores, rule, side="both"):
    found = broken_rules(np.array(scores, float), Design(rules=(rule,), side=side))
    return (np.flatnonzero(found[rule]) + 1).tolist()


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("rule", "enough", "misses"), AT_THE_BOUNDARY)
def test_each_rule_starts_exactly_at_its_boundary(rule, enough, misses, way):
    assert signals(way * np.array(enough), rule) == [len(enough)]
    assert [signals(way * np.array(miss), rule) for miss in misses] == [[]] * len(misses)


def test_a_signal_belongs_to_each_point_that_completes_it():
    assert signals([2.5, 2.5, 0], 5) == [2]
    assert signals([0.1] * 10, 2) == [9, 10]


@pytest.mark.parametrize(("rule", "enough", "_"), AT_THE_BOUNDARY)
def test_a_one_sided_chart_ignores_the_good_side(rule, enough, _):
    assert signals(-np.array(enough), rule, "upper") == []
    assert bool(signals(enough, rule, "upper")) == (rule not in (4, 7, 8))


def test_a_value_written_exactly_on_the_limit_is_not_beyond_it(answer, data):
    known = ("--center", 0.7, "--sigma", 0.1, "--rules", "all")
    chart = answer("chart", "x", *data(x=[1.0, 0.7, 0.7, 0.4, 0.7, 0.7, 1.001]), *known)
    assert chart["signals"] == [{"point": 7, "rule": 1}]
