"""What the web app is told about a store."""

from dataclasses import dataclass

from lotcause.schema.diagnosis import Link
from lotcause.schema.plant import Plant
from lotcause.schema.rows import Rows


@dataclass(frozen=True)
class Contents:
    plant: Plant
    revision: int
    conditions: dict[str, list[str]]
    """The values that each kind of condition takes."""


@dataclass(frozen=True)
class Found:
    """Part of what a search for batches found."""

    batches: int
    total: int
    """The rows in all: one for each defect, and one for each batch that has none."""
    rows: Rows


@dataclass(frozen=True)
class Blame:
    """How many of a quality's defects have this as their likeliest or their confirmed cause."""

    source: str
    target: str
    defects: int


@dataclass(frozen=True)
class Opinion:
    """How many claims of one kind tie a cause to a quality or to another parameter."""

    source: str
    target: str
    kind: str
    """`supports` or `refutes` if a person has confirmed them; otherwise `proposed` or `mined`."""
    claims: int


@dataclass(frozen=True)
class ProcessMap:
    links: list[Link]
    causes: list[Blame]
    claims: list[Opinion]
