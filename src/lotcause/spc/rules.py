"""Nelson's eight rules. A signal belongs to the point that completes it."""

import numpy as np
from numpy.typing import NDArray

from lotcause.schema.charts import Design
from lotcause.spc.constants import Floats

Flags = NDArray[np.bool_]


def broken_rules(scores: Floats, design: Design) -> dict[int, Flags]:
    """Where each rule is met, by points given in sigmas from the centre.

    A point on a line is not beyond it, and one on the centre is on neither side. A one-sided chart
    looks only that way, so the rules that have no direction (4, 7 and 8) do not apply to it.
    """
    side = design.side
    ways = [way * scores for way, name in ((1, "upper"), (-1, "lower")) if side in (name, "both")]
    found = {}
    for rule in design.rules:
        if rule in (4, 7, 8):
            found[rule] = _undirected(rule, scores) & (side == "both")
        else:
            found[rule] = np.logical_or.reduce([_upward(rule, way, design.width) for way in ways])
    return found


def _upward(rule: int, scores: Floats, width: float) -> Flags:
    match rule:
        case 1:
            return scores > width
        case 2:
            return _among_last(scores > 0, 9) == 9
        case 3:
            return _among_last(_rises(scores), 5) == 5
        case 5:
            return (scores > 2) & (_among_last(scores > 2, 3) >= 2)
        case _:
            return (scores > 1) & (_among_last(scores > 1, 5) >= 4)


def _undirected(rule: int, scores: Floats) -> Flags:
    match rule:
        case 4:
            direction = _rises(scores).astype(np.int8) - _rises(-scores)
            turns = direction * np.append(0, direction[:-1]) < 0
            return _among_last(turns, 12) == 12
        case 7:
            return _among_last(np.abs(scores) <= 1, 15) == 15
        case _:
            above, below = _among_last(scores > 1, 8), _among_last(scores < -1, 8)
            return (above + below == 8) & (above > 0) & (below > 0)


def _rises(scores: Floats) -> Flags:
    return scores > np.append(np.inf, scores[:-1])


def _among_last(flags: Flags, window: int) -> NDArray[np.int32]:
    counts = np.cumsum(flags, dtype=np.int32)
    counts[window:] -= counts[:-window].copy()
    return counts
