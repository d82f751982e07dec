"""Checks that the links which experts require can all hold at once."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lotcause.errors import InputError
from lotcause.schema.claims import Claim
from lotcause.schema.plant import Plant


def check_links(claims: Iterable[Claim], new: Iterable[Claim], plant: Plant) -> None:
    """Raise an InputError that names each conflict among `claims` that involves a `new` one."""
    known = set(plant.parameters)
    links = [c for c in claims if c.counts and c.effect in known and c.cause in known]
    required = {(c.cause, c.effect or ""): c for c in links if c.stance == "supports"}
    forbidden = {(c.cause, c.effect or ""): c for c in links if c.stance == "refutes"}
    added = {(claim.cause, claim.effect) for claim in new if claim.counts}
    problems = [
        f"The required links form a cycle: {' -> '.join(cycle)}."
        for cycle in _cycles(required)
        if not added.isdisjoint(pairwise(cycle))
    ]
    for link in sorted(required.keys() & added):
        arrow = " -> ".join(link)
        if reason := _against_the_process(*link, plant):
            problems.append(f"The required link {arrow} {reason}.")
        if link in forbidden:
            problems.append(
                f"The link {arrow} is required by {required[link].source} ({required[link].id}) "
                f"and forbidden by {forbidden[link].source} ({forbidden[link].id})."
            )
    if problems:
        remedy = "Correct the links, or withdraw a stored one with `claims reject`."
        raise InputError("\n".join([*problems, f"Nothing was changed. {remedy}"]))


def _cycles(links: Iterable[tuple[str, str]]) -> Iterator[list[str]]:
    """Each cycle from its first name in the alphabet, and back to it."""
    left = set(links)
    while True:
        order: TopologicalSorter[str] = TopologicalSorter()
        for cause, effect in sorted(left):
            order.add(effect, cause)
        try:
            order.prepare()
        except CycleError as error:
            ring = error.args[1][:-1]
            first = ring.index(min(ring))
            yield [*ring[first:], *ring[: first + 1]]
            left -= set(pairwise(error.args[1]))
        else:
            return


def _against_the_process(cause: str, effect: str, plant: Plant) -> str | None:
    at = {name: step for step in plant.steps for name in (*step.settings, *step.readings)}
    origin, target = at[cause], at[effect]
    if plant.steps.index(origin) > plant.steps.index(target):
        return f"runs against the process: step {origin.name} comes after {target.name}"
    if origin == target and cause in origin.readings and effect in origin.settings:
        return f"runs from a reading of step {origin.name} to a setting, which is made before it"
    return None
