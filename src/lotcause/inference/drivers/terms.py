"""A rule is a few terms that all hold. A term tests one measure of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

Item = TypeVar("Item")
Level = str | float
Test = Literal["above", "below", "among", "blank"]


@dataclass(frozen=True)
class Measure:
    """A column, or two with an operator between them. With none, the batch's place in time."""

    columns: tuple[str, ...]
    operator: Literal["", "*", "/", "-"] = ""
    less: Literal["", "usual", "expected"] = ""
    """Counts from the centre of like batches, or from what the upstream parameters imply."""
    lag: int = 0
    as_levels: bool = False


PLACE = Measure(())


@dataclass(frozen=True)
class Term:
    measure: Measure
    test: Test
    cut: float = 0.0
    levels: tuple[Level, ...] = ()


Rule = tuple[Term, ...]


def columns_of(rule: Rule) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for term in rule for name in term.measure.columns))


def without(items: Sequence[Item], place: int) -> tuple[Item, ...]:
    return (*items[:place], *items[place + 1 :])
