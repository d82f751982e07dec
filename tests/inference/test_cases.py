"""The hard cases, on other seeds than the benchmark's."""

import pytest

from lotcause.inference.evaluation import score
from lotcause.inference.tracing import Tracer
from lotcause.simulate.cases import CASES

TARGETS = {
    "line": 0.90,
    "short mill": 0.90,
    "mill, no steps": 0.95,
    "pass or fail": 0.85,
    "new grade": 0.85,
    "drift": 0.85,
    "lasting faults": 0.85,
    "common harm": 0.90,
}


def traced(case, defects):
    rankings, truth, seed = {}, {}, 500
    while len(truth) < defects:
        simulation = CASES[case](seed := seed + 1)
        for found in Tracer(simulation.table).diagnose():
            rankings[seed, found.batch, found.quality] = [cause.name for cause in found.causes]
        truth |= {(seed, *defect): causes for defect, causes in simulation.truth.items()}
    return rankings, truth


@pytest.mark.parametrize("case", TARGETS)
def test_the_planted_cause_comes_first(case):
    found = score(*traced(case, 20 if case == "new grade" else 100))
    assert found.hits_at_1 >= TARGETS[case]


def test_two_faults_at_once_are_both_in_the_top_three():
    rankings, truth = traced("two faults", 600)
    both = [causes <= set(rankings[key][:3]) for key, causes in truth.items() if len(causes) > 1]
    assert len(both) > 30
    assert sum(both) >= 0.85 * len(both)
