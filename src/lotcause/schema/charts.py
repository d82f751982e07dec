"""What a control chart is asked for, and the limits that it is drawn with."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

KINDS = ("individuals", "xbar", "xbar-r", "xbar-s", "median", "ewma", "cusum", "p", "range", "s")
SIDES = ("both", "upper", "lower")
SPREADS = ("moving range", "range", "standard deviation", "binomial")
PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M"}

RULES = {
    1: "beyond a control limit",
    2: "9 in a row on one side of the centre",
    3: "6 in a row rising or falling",
    4: "14 in a row alternating up and down",
    5: "2 of 3 beyond 2 sigma on one side",
    6: "4 of 5 beyond 1 sigma on one side",
    7: "15 in a row within 1 sigma",
    8: "8 in a row beyond 1 sigma, on both sides",
}
"""Nelson, Journal of Quality Technology, 1984."""


@dataclass(frozen=True)
class Design:
    """The choices that make a chart."""

    kind: str = "individuals"
    subgroup: str = ""
    """A size, a column or a period. Blank if each value is a point."""
    side: str = "both"
    rules: tuple[int, ...] = (1,)
    """All eight together flag a third of healthy 30-point charts."""
    width: float = 3.0
    """From the centre to a limit, in sigmas."""
    weight: float = 0.2
    """EWMA's lambda."""
    slack: float = 0.5
    """CUSUM's k, in sigmas."""
    decision: float = 5.0
    """CUSUM's h, in sigmas."""
    bad: tuple[str, ...] = ()
    """For a p chart, the words that mean a defect."""
    inspected: str = ""
    """For a p chart of counts, a number or a column."""
    by: tuple[str, ...] = ()
    """Each combination of these columns has limits of its own."""

    @property
    def identity(self) -> tuple[str, ...]:
        """Charts that share it plot the same points, and so can share limits."""
        return (self.kind, self.subgroup, self.inspected, *self.bad)


@dataclass(frozen=True)
class Limits:
    """What a baseline says of a process. The limits of a subgroup of any size follow from it."""

    design: Design
    mean: float
    sigma: float
    """Of single values, in the short term."""
    spread: str
    """What `sigma` was estimated from: one of SPREADS."""
    size: int
    """Of the usual subgroup."""
    points: int
    """How many the estimate rests on."""
    extra_sigma: float = 0.0
    """The standard deviation that points ordinarily have on top of what `sigma` explains."""
    lag_one: float = 0.0
    """The correlation of successive points that EWMA and CUSUM take out."""
    persistence: float = 1.0
    """How much further sums of points stray than `lag_one` explains."""
    stretch_above: float = 1.0
    stretch_below: float = 1.0
    """How much further a skewed process reaches on each side."""
    stretch_spread: float = 1.0
    """The same for the upper limit of the spread."""
    widened: tuple[str, ...] = ()
    """Why these are not the textbook's limits."""
    notes: tuple[str, ...] = ()
    removed: tuple[int, ...] = ()
    """The points that cleaning took out of the baseline."""
    column: str = ""
    condition: str = ""
    """Such as `product=A, line=2`. Blank for all batches."""
    frozen_at: datetime | None = None


class Lines(NamedTuple):
    """Those of the usual subgroup. A one-sided chart lacks a limit."""

    center: float
    lower: float | None
    upper: float | None


@dataclass(frozen=True)
class Baseline:
    """Where limits come from."""

    first: int | None = None
    """So many points from the start; by default, all."""
    clean: bool = False
    """Remove signals and start again, until none is left."""
    textbook: bool = False
    """Never widen."""
    center: float | None = None
    sigma: float | None = None
    """Known values. Limits that rest on a known sigma are not widened either."""


class GaugePair(NamedTuple):
    """A gauge check that is kept, so that the report repeats it on the latest batches."""

    gauge: str
    reference: str
    tolerance: float | None
