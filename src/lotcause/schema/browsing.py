"""What the web app is told about a store."""

from dataclasses import dataclass

from lotcause.schema.plant import Plant


@dataclass(frozen=True)
class Contents:
    plant: Plant
    revision: int
    conditions: dict[str, list[str]]
    """The values that each kind of condition takes."""
