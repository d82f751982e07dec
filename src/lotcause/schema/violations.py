"""What `check` reports."""

from collections.abc import Iterable
from dataclasses import dataclass

from lotcause.schema.rows import Rows


@dataclass(frozen=True)
class Violation:
    """One rule, and all that breaks it."""

    kind: str
    """A node's label or an edge's name."""
    problem: str
    keys: tuple[str, ...]
    """An edge goes by `source -> target`."""


def violation_rows(violations: Iterable[Violation]) -> Rows:
    return Rows(
        ("kind", "key", "problem"),
        [(found.kind, key, found.problem) for found in violations for key in found.keys],
    )
