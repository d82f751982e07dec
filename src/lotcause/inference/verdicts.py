"""How well a defect is explained, and what would settle a cause that the data leaves open."""

from collections.abc import Sequence

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.schema.diagnosis import Verdict

EVERYDAY_SPREADS = 4.0
"""A result farther out than this is never put down to everyday scatter."""

_OPEN_QUESTION = 0.25  # with this chance of an unrecorded fault, nobody is told to relax
_WORTH_NAMING = 0.35


def verdict_of(probability: Floats, *, may_be_ordinary: bool) -> Verdict:
    """`probability` is that of each group of causes, and last of `(unexplained)`."""
    recorded, unexplained = float(probability[:-1].max(initial=0)), float(probability[-1])
    nothing = float(np.prod(1 - probability)) if may_be_ordinary else _WORTH_NAMING
    if recorded >= max(unexplained, min(nothing, 0.5)):
        return "explained"
    is_open = unexplained > max(recorded, _OPEN_QUESTION) or not may_be_ordinary
    return "unexplained" if is_open else "ordinary variation"


def check_for(name: str, rivals: Sequence[str], *, is_reading: bool, in_upset: bool) -> str | None:
    """`rivals` are those that could as well be the cause, with this one following."""
    if in_upset:
        return (
            f"Much of the plant was off at once, and {name} moved first or farthest. It may only "
            "have answered something else: to settle it, look at what happened as the upset began."
        )
    if rivals:
        others = " or ".join(rivals)
        return (
            f"The data cannot tell whether {name} does the harm or only goes along with {others}. "
            f"To settle it, move {name} alone in a trial."
        )
    if is_reading:
        return (
            f"{name} is a reading, so it may only stand in for something that is not recorded, and "
            "the data cannot tell. To settle it, check its sensor and what moves it, or put it "
            "right in a trial."
        )
    return None
