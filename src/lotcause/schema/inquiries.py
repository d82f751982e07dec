"""The answers to the questions that follow a diagnosis."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class WhatIf:
    """One quality of a batch that is made again. A verdict has a chance, but no values."""

    batch: str
    quality: str
    state: str
    """As it really was."""
    chance_in_specification: float
    beyond_history: tuple[str, ...]
    """Parameters that were set past any value seen so far, which makes the answer a guess."""
    actual: float | None = None
    predicted: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, a 95% interval."""


@dataclass(frozen=True)
class Change:
    """A difference between the selected batches (`after`) and those compared with (`before`)."""

    what: Literal["defect rate", "cause", "parameter", "mix", "driver"]
    name: str
    quality: str | None
    before: float
    after: float
    """A parameter's mean, and otherwise a share of the batches."""
    share_of_rise: float | None = None
    effect: float | None = None
    """How far a parameter's shift moves the quality, in the quality's unit."""
    p_value: float | None = None


@dataclass(frozen=True)
class Relative:
    relation: Literal["similar", "same cause", "same parent"]
    batch: str
    status: str
    shared: str | None = None
    """The cause or the parent lot."""
    value: float | str | None = None
    """Of that cause, in this batch."""
    distance: float | None = None
    """The root mean square difference, in standard deviations."""
