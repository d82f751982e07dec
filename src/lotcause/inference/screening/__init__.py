"""Looks over a history before anything is learned from it, for columns that would mislead."""

from dataclasses import dataclass, replace

from lotcause.inference.screening.flags import general_flags
from lotcause.inference.screening.hindsight import filled_in_afterwards
from lotcause.inference.screening.oddities import oddities
from lotcause.inference.screening.set_points import hidden_product
from lotcause.schema.batches import BatchTable
from lotcause.schema.names import listing, quoted


@dataclass(frozen=True)
class Screened:
    history: BatchTable
    left_out: tuple[str, ...]
    notes: tuple[str, ...]


def without_hindsight(history: BatchTable) -> Screened:
    """For whatever learns from a history: it loses the columns that follow the result."""
    found = filled_in_afterwards(history)
    notes = (
        f"Left out {quoted(name)}, which seems to be filled in after the result: {why}. If it is "
        "known before, list it under `before_result` in plant.toml."
        for name, why in found.items()
    )
    return Screened(_without(history, list(found)), tuple(found), tuple(notes))


def for_tracing(history: BatchTable) -> Screened:
    """It also loses flags that only follow other flags, and gains any product that nobody named."""
    flags = general_flags(history)
    screened = without_hindsight(_without(history, list(flags)))
    history, notes = screened.history, list(screened.notes)
    notes += [
        f"Left out {quoted(name)}, which follows {listing(others)}. If it can be a cause itself, "
        "list it under `before_result` in plant.toml."
        for name, others in flags.items()
    ]
    if found := hidden_product(history):
        names, product = found
        notes.append(
            f"{listing(names)} move only together, in {product.nunique()} combinations, which are "
            "taken for products. The data cannot say which of them, if any, does harm. Name the "
            "product under `conditions` in plant.toml."
        )
        conditions = (*history.plant.conditions, str(product.name))
        plant = history.plant.model_copy(update={"conditions": conditions})
        history = BatchTable(plant, history.values.assign(**{str(product.name): product}))
    return Screened(history, (*screened.left_out, *flags), tuple(notes))


def warnings_about(history: BatchTable) -> list[str]:
    """All that a person should know before trusting what is learned from it."""
    return [*oddities(history), *for_tracing(history).notes]


def _without(history: BatchTable, names: list[str]) -> BatchTable:
    if not names:
        return history
    steps = tuple(
        step.model_copy(
            update={
                role: tuple(name for name in getattr(step, role) if name not in names)
                for role in ("settings", "readings")
            }
        )
        for step in history.plant.steps
    )
    return replace(history, plant=history.plant.model_copy(update={"steps": steps}))
