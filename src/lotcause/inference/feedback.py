"""Finds the parameters that trail another over time, as a controller trails its reading."""

from collections.abc import Mapping

import numpy as np

from lotcause.inference.mechanism import Mechanism
from lotcause.inference.timeline import delay_scores, foretells

_CLEAR_LEAD = 6.0  # standard errors; every pair of variables is tried at every delay
_CANDIDATES = 3


def find_leaders(mechanisms: Mapping[int, Mechanism]) -> dict[int, tuple[int, int]]:
    """For each such parameter, the one that it trails and by how many batches."""
    nodes = list(mechanisms)
    slow = [place for place, node in enumerate(nodes) if mechanisms[node].level is not None]
    if not slow:
        return {}
    strays = np.array([mechanism.strays() for mechanism in mechanisms.values()])
    scores = delay_scores(strays, strays[slow])
    scores[:, slow, np.arange(len(slow))] = 0
    leaders = {}
    for column, follower in enumerate(slow):
        clearest = _CLEAR_LEAD
        best = scores[:, :, column].max(axis=0)
        for leader in np.argsort(-best, kind="stable")[:_CANDIDATES]:
            if best[leader] > _CLEAR_LEAD:
                delay = int((scores[:, leader, column] > 0.8 * best[leader]).argmax()) + 1
                # In a loop each seems to trail the other, until the past of both is allowed for.
                clarity = foretells(strays[leader], strays[follower], delay)
                if clarity > max(clearest, foretells(strays[follower], strays[leader], delay)):
                    leaders[nodes[follower]], clearest = (nodes[leader], delay), clarity
    return leaders
