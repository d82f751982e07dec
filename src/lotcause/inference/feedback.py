"""Finds the parameters that trail another over time, as a controller trails its reading."""

from collections.abc import Mapping

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.mechanism import Mechanism
from lotcause.inference.regression import logistic
from lotcause.inference.timeline import delay_scores, foretells

_CLEAR_LEAD = 6.0  # standard errors; every pair of variables is tried at every delay
_CANDIDATES = 3
_SETTLING = 8  # batches for which a controller goes on answering a disturbance that is over
_OFF = 2.0  # spreads; a level beyond this has left the normal
_JUMP, _JUMP_ERROR = 3.5, 0.4  # spreads; a move this large is no noise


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


def answers(follower: Mechanism, leader: Mechanism, delay: int, rows: Indices) -> Floats:
    """The chance that the follower was only answering its leader, in each of those batches.

    Once a loop has settled, both are far from where their link was learned, and either can look
    disturbed. So where one of them plainly moved first, that decides.
    """
    reach = np.arange(delay + _SETTLING)[:, None]
    before = np.maximum(rows - reach, 0)
    lately = leader.disturbed(before.ravel()).reshape(before.shape).max(axis=0)
    if follower.level is None:
        return lately
    level = follower.level / np.sqrt(follower.variance[follower.class_of])
    side = np.sign(level) * (np.abs(level) > _OFF)
    changes = np.flatnonzero(np.diff(side, prepend=np.nan))
    begun = changes[np.searchsorted(changes, rows, side="right") - 1]
    # A running median can place a step a few batches off, so look for the step itself.
    near = np.clip(begun + np.arange(-_SETTLING, _SETTLING)[:, None], 0, len(level) - 1)
    own, leading = side[rows] * follower.strays()[near], np.abs(leader.strays()[near])
    own, leading = (logistic((moves - _JUMP) / _JUMP_ERROR) for moves in (own, leading))
    both_calm = np.cumprod((1 - own) * (1 - leading), axis=0)
    calm_so_far = np.vstack([np.ones(len(rows)), both_calm[:-1]])
    own_first = (calm_so_far * own).sum(axis=0)
    led = (calm_so_far * (1 - own) * leading).sum(axis=0)
    return np.where(side[rows] == 0, lately, led + (1 - led - own_first) * lately)
