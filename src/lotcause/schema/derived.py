"""Parameters that no file holds, and that follow from the plant description with no setting."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from lotcause.schema.sources import PRODUCT

if TYPE_CHECKING:
    from lotcause.schema.plant import Plant

BLEND = " + "
"""Joins the lots of a batch that was made from several."""
WAIT_UNIT = "min"
UNNAMED_PRODUCT = "(set points)"
"""The condition that stands for a product which nobody named."""


@dataclass(frozen=True)
class Derived:
    kind: Literal["wait", "previous", "parent lot"]
    of: str
    """The step that is waited for, the condition, or the kind of parent."""


def derived_parameters(plant: Plant) -> dict[str, Derived]:
    """By name. A column of the plant's own keeps its name, and the derived one gives way."""
    taken = plant.columns
    return {name: derived for name, derived in _candidates(plant) if name not in taken}


def step_times(plant: Plant) -> dict[str, tuple[str, str]]:
    """For each step of the product, the columns that would hold its start and its end."""
    return {
        step.name: (step.start or f"{step.name}_start", step.end or f"{step.name}_end")
        for step in plant.steps
        if step.on == PRODUCT
    }


def implied_times(plant: Plant) -> list[str]:
    """Those of `step_times` that a wait needs and plant.toml does not name. Files may lack them."""
    times, named = [name for pair in step_times(plant).values() for name in pair], plant.columns
    return [name for name in times[1:-1] if name not in named and name not in plant.batch]


def _candidates(plant: Plant) -> Iterator[tuple[str, Derived]]:
    for parent in plant.parents:
        name = parent.key[0] if len(parent.key) == 1 else parent.kind
        yield name, Derived("parent lot", parent.kind)
    for condition in plant.conditions if plant.is_ordered else ():
        if condition != UNNAMED_PRODUCT:
            yield f"previous_{condition}", Derived("previous", condition)
    for step in list(step_times(plant))[1:]:
        yield f"{step}_wait", Derived("wait", step)
