"""Tells incoming material from readings that follow the settings, and finds the controllers."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.blanks import fill_for_learning
from lotcause.inference.like_batches import Classes
from lotcause.inference.parents import Terms
from lotcause.inference.variables import Number, encode
from lotcause.schema.batches import BatchTable

_FOLLOWS = 0.03  # the share of its variance that one parameter must owe to others to follow them
_CLEARLY_FOLLOWS = 0.2


@dataclass
class Roles:
    incoming: list[str] = field(default_factory=list)
    """The readings that no setting moves, and that come before some setting."""
    adjusted: dict[str, str] = field(default_factory=dict)
    """For a setting that has been adjusted to incoming material, the reading that it follows."""
    controlled: dict[str, str] = field(default_factory=dict)
    """The same, for one that reacts to a reading from within the process."""
    corrections: dict[str, Floats] = field(default_factory=dict)
    """What the controller added to the set point in each batch."""


def find_roles(batches: BatchTable, classes: Classes, given: Collection[str]) -> Roles:
    """Order inside a step is unknown, so a reading may follow the settings of its own step.

    One in the first step that is `given` counts as incoming, unless it clearly follows them.
    """
    early = [name for step in batches.plant.early_steps for name in step.readings]
    roles = Roles()
    if not early:
        return roles
    links = _Links(batches, classes, [*early, *batches.plant.settings])
    settings: list[str] = []
    downstream: list[str] = []
    for place, step in enumerate(batches.plant.steps):
        for name in filter(links.numbers.__contains__, step.settings):
            # It reacts to a reading, and not only to the material that moves that reading.
            upstream = [*settings, *roles.incoming]
            reacts = links.owed(name, downstream, settings) > _FOLLOWS
            if reacts and links.owed(name, downstream, upstream) > 0:
                roles.corrections[name] = links.explained(name, [*upstream, *downstream])
                roles.controlled[name] = links.closest(name, downstream)
            elif links.owed(name, roles.incoming, settings) > _CLEARLY_FOLLOWS:
                roles.adjusted[name] = links.closest(name, roles.incoming)
        settings += step.settings
        moved, unmoved = [*settings, *downstream], list(roles.incoming)
        for name in (name for name in step.readings if name in early):
            most = _CLEARLY_FOLLOWS if place == 0 and name in given else _FOLLOWS
            (downstream if links.owed(name, moved, unmoved) > most else roles.incoming).append(name)
    return roles


class _Links:
    """How much of a parameter's variation among like batches the others account for."""

    def __init__(self, batches: BatchTable, classes: Classes, names: Collection[str]) -> None:
        everything = np.ones(len(batches), bool)
        encoded = filter(None, (encode(batches.column(n), classes, everything) for n in names))
        found = [(v, row) for v, row in encoded if isinstance(v, Number) or v.levels]
        variables = [variable for variable, _ in found]
        values = np.array([row for _, row in found]).reshape(len(found), len(batches))
        numeric = np.array([isinstance(variable, Number) for variable in variables], bool)
        values[numeric] = fill_for_learning(values[numeric])
        self._terms = (
            Terms(variables, values, classes.of_batch, lambda rows: rows) if found else None
        )
        self._nodes = {variable.name: node for node, variable in enumerate(variables)}
        self.numbers = {
            v.name: v.unit[classes.of_batch] for v in variables if isinstance(v, Number)
        }
        """The unit of each, in each batch."""

    def owed(self, name: str, causes: Collection[str], besides: Collection[str]) -> float:
        """The share that `causes` account for, of what those `besides` leave."""
        if not causes or name not in self._nodes:
            return 0.0
        before = self._left(name, besides).var()
        return float(1 - self._left(name, [*causes, *besides]).var() / before) if before else 0.0

    def explained(self, name: str, causes: Collection[str]) -> Floats:
        return (self._left(name, ()) - self._left(name, causes)) * self.numbers[name]

    def closest(self, name: str, causes: Collection[str]) -> str:
        return min(causes, key=lambda cause: self._left(name, [cause]).var())

    def _left(self, name: str, causes: Collection[str]) -> Floats:
        assert self._terms
        allowed = set(causes)
        favour = np.array([0.0 if other in allowed else -np.inf for other in self._nodes])
        return self._terms.leftover(self._nodes[name], favour)
