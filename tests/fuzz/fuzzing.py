"""Every parser gives a right answer or a LotcauseError. LOTCAUSE_FUZZ=20 tries 20 times as much."""

import os
from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from lotcause.errors import LotcauseError


def tries(examples):
    return settings(
        max_examples=examples * int(os.environ.get("LOTCAUSE_FUZZ", 1)),
        suppress_health_check=list(HealthCheck),
    )


def may_be_refused():
    return suppress(LotcauseError)


def made_of(*pieces, most=12):
    """Text from the pieces that a parser cares about, and now and then any other character."""
    piece = st.tuples(st.integers(0, 15), st.sampled_from(pieces), st.characters(codec="utf-8"))
    piece = piece.map(lambda drawn: drawn[1 + (drawn[0] == 15)])
    return st.lists(piece, max_size=most).map("".join)


@st.composite
def damaged(draw, whole, *pieces):
    """`whole` with a few stretches cut out, or replaced by one of `pieces` or by any bytes."""
    data = whole if isinstance(whole, bytes) else whole.encode()
    patches = st.binary(max_size=2)
    if pieces:
        patches = st.sampled_from(pieces).map(str.encode) | patches
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms(use_true_random=True)).randint(0, len(data))
        data = data[:start] + draw(patches) + data[start + draw(st.integers(0, 6)) :]
    return data
