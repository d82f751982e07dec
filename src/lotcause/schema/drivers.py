"""What separates bad batches from good: rules, with their rates."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Literal

from lotcause.schema.rows import Rows

Basis = Literal["excursion", "region", "lot", "confirmed"]
Standing = Literal["established", "lead"]

JOINED_BY = " + "


@dataclass(frozen=True)
class Breakdown:
    """How many batches were tested and failed, by one thing or by two. It is a driver's plot."""

    shape: Literal["curve", "bars", "map"]
    titles: tuple[str, ...]
    """Of the x axis, and of a map's y axis."""
    labels: tuple[tuple[str, ...], ...]
    """Of the groups along each axis."""
    tested: tuple[int, ...]
    failed: tuple[int, ...]
    inside: tuple[bool, ...]
    """Whether the rule holds for most of each group. A map's groups go row by row."""
    edges: tuple[tuple[str, ...], ...] = ()
    """For each axis, the values between its groups; none if those are levels."""
    places: tuple[float, ...] = ()
    """For a curve, the median value of each group."""
    cuts: tuple[float, ...] = ()


@dataclass(frozen=True)
class Driver:
    """A rule under which one kind of defect is more common."""

    quality: str
    rank: int
    parameters: tuple[str, ...]
    rule: str
    batches: int
    """How many tested batches it holds for."""
    rate: float
    rate_elsewhere: float
    excess_defects: float
    """How many more defects its batches had than `rate_elsewhere` would give."""
    standing: Standing
    """`established` once it is confirmed on batches that took no part in the search."""
    defect: str
    """`low`, `high`, `fail`, or a defect code."""
    basis: Basis
    defects: int
    rate_low: float
    rate_high: float
    """With `rate_low`, a 95% interval that allows for neighbours in time and for lots."""
    through: str | None
    """The parameter that it disturbs, if that is how it does harm."""
    breakdown: Breakdown
    lots: str | None = None
    """All the lots or tools of a `lot` driver, joined by `; `. `rule` names only the first few."""


def driver_rows(drivers: Iterable[Driver]) -> Rows:
    """As `drivers` prints and stores them."""
    names = [field.name for field in fields(Driver) if field.name != "breakdown"]
    rows = (vars(each) | {"parameters": JOINED_BY.join(each.parameters)} for each in drivers)
    return Rows(names, [[row[name] for name in names] for row in rows])
