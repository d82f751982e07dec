"""The learned links whose direction the data leaves open."""

from collections.abc import Mapping, Sequence

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.learner import Learner
from lotcause.inference.link_costs import FAR
from lotcause.inference.mechanism import Mechanism
from lotcause.inference.order_cues import is_given_as_needed, tail_slope
from lotcause.inference.order_scores import standardised
from lotcause.inference.variables import Number

_TAIL_LINK_DOUBT = 0.25
_AS_NEEDED_DOUBT = 0.75  # if in doubt the reading, which is on the way to the defect in both cases
_LOOKED_AT = 20_000  # batches
_FEWEST_SHARED, _OFTEN = 4, 0.2


def links_inside(
    mechanisms: Mapping[int, Mechanism], tiers: Sequence[Indices]
) -> list[tuple[int, int]]:
    """Those between two numbers of one step. The plant's description settles all others."""
    tier = {int(node): place for place, nodes in enumerate(tiers) for node in nodes}
    return [
        (parent, child)
        for child, mechanism in mechanisms.items()
        for parent in mechanism.response.effects
        if parent in mechanisms and tier[parent] == tier[child]
    ]


def turnable_links(
    learner: Learner,
    mechanisms: Mapping[int, Mechanism],
    links: Sequence[tuple[int, int]],
    of_order: Sequence[tuple[int, int, float]],
    is_reading: Mask,
) -> list[tuple[int, int, float]]:
    """Each with its doubt: that which the search for an order left, or that of a tail link."""
    doubts, found = {(parent, child): doubt for parent, child, doubt in of_order}, []
    for parent, child in links:
        doubt, number = doubts.get((parent, child), 0.0), learner.variables[parent]
        assert isinstance(number, Number)
        is_choice = number.stepped or is_reading[parent] != is_reading[child]
        pair = learner.values[[parent, child], -_LOOKED_AT:]
        if not is_choice and mechanisms[parent].level is None:
            first, second = standardised(pair)
            is_tail_link = tail_slope(first, second) or (
                tail_slope(second, first) and np.median(np.abs(first[np.abs(second) > FAR])) > FAR
            )
            doubt = max(doubt, _TAIL_LINK_DOUBT * bool(is_tail_link))
        elif is_reading[child] and not is_reading[parent] and is_given_as_needed(*pair):
            doubt = max(doubt, _AS_NEEDED_DOUBT)
        found += [(parent, child, doubt)] * bool(doubt)
    return found


def is_loop(parent: Mechanism, child: Mechanism, values: Floats) -> bool:
    """Whether the child's own faults keep coming with the parent's. `values` are those of both.

    If the child is nearly always the farther out, it is only a symptom that is hard to foretell.
    """
    first, second = np.abs(parent.surprise) > FAR, np.abs(child.surprise) > FAR - 1
    shared = np.count_nonzero(first & second)
    if shared < max(_FEWEST_SHARED, _OFTEN * first.sum(), 2 * _OFTEN * second.sum()):
        return False
    own = np.abs(child.surprise) > FAR
    if np.count_nonzero(own & (np.abs(values[0]) < FAR / 3)) > _OFTEN * own.sum():
        return False  # in a loop, each of the child's faults would move the parent
    return bool(np.greater(*np.abs(values[:, first])).mean() > _OFTEN)
