"""Tells incoming material from readings that follow the settings, and finds the controllers."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.blanks import fill_for_learning
from lotcause.inference.like_batches import Classes
from lotcause.inference.order_cues import centred_result, is_given_as_needed, prior_order
from lotcause.inference.ordering import causal_order
from lotcause.inference.parents import Terms
from lotcause.inference.variables import Number, encode
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Step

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
    """A reading may follow the settings of its own step, unless one of them is seen to answer it.

    One in the first step that is `given` counts as incoming, unless it clearly follows them.
    """
    plant, roles = batches.plant, Roles()
    early = [name for step in plant.early_steps for name in step.readings]
    readings = [*early, *(name for step in plant.steps if step.settings for name in step.readings)]
    if not readings:
        return roles
    links = _Links(batches, classes, [*dict.fromkeys(readings), *plant.settings])
    settings: list[str] = []
    downstream: list[str] = []

    def sort(name: str, most: float) -> None:
        follows = links.owed(name, [*settings, *downstream], unmoved) > most
        (downstream if follows else roles.incoming).append(name)

    for place, step in enumerate(plant.steps):
        unmoved = list(roles.incoming)
        answers = links.answers(step, [*settings, *downstream, *unmoved])
        for name in dict.fromkeys(answers.values()):
            sort(name, _FOLLOWS)
        for name in filter(links.numbers.__contains__, step.settings):
            # It reacts to a reading, and not only to the material that moves that reading.
            upstream = [*settings, *roles.incoming]
            reacts = links.owed(name, downstream, settings) > _FOLLOWS
            if name in answers or (reacts and links.owed(name, downstream, upstream) > 0):
                roles.corrections[name] = links.explained(name, [*upstream, *downstream])
                roles.controlled[name] = answers.get(name) or links.closest(name, downstream)
            elif links.owed(name, roles.incoming, settings) > _CLEARLY_FOLLOWS:
                roles.adjusted[name] = links.closest(name, roles.incoming)
        settings += step.settings
        for name in (n for n in step.readings if n in early and n not in answers.values()):
            sort(name, _CLEARLY_FOLLOWS if place == 0 and name in given else _FOLLOWS)
    return roles


class _Links:
    """How much of a parameter's variation among like batches the others account for."""

    def __init__(self, batches: BatchTable, classes: Classes, names: Collection[str]) -> None:
        self._batches, self._member = batches, classes.of_batch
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

    def answers(self, step: Step, earlier: Collection[str]) -> dict[str, str]:
        """The settings that answer a reading of their own step, each with that reading."""
        names = [name for name in (*step.settings, *step.readings) if name in self.numbers]
        is_reading = np.isin(names, step.readings)
        if is_reading.all() or not is_reading.any():
            return {}
        values = np.array([self._left(name, earlier) for name in names])
        batches, member = self._batches, self._member
        results = [centred_result(batches, quality, member) for quality in batches.plant.qualities]
        inherited = np.array([self._left(name, ()) for name in names]) - values
        prior = prior_order(
            values, inherited, is_reading, results, ordered=batches.plant.is_ordered
        )
        place = np.argsort(causal_order(values, *prior, is_reading).rows)
        likeness, answers = np.nan_to_num(np.corrcoef(values)) ** 2 * is_reading, {}
        for setting in np.flatnonzero(~is_reading):
            column = batches.column(names[setting])
            doses = column.fillna(column.min()).to_numpy()
            is_remedy = is_given_as_needed(doses, values[likeness[setting].argmax()])
            own = likeness[setting] * ((place < place[setting]) | is_remedy)
            if own.max() > _CLEARLY_FOLLOWS:
                answers[names[setting]] = names[own.argmax()]
        return answers

    def owed(self, name: str, causes: Collection[str], besides: Collection[str]) -> float:
        """The share that `causes` account for, of what those `besides` leave."""
        if not causes or name not in self._nodes:
            return 0.0
        before = self._left(name, besides).var()
        return float(1 - self._left(name, [*causes, *besides]).var() / before) if before else 0.0

    def explained(self, name: str, causes: Collection[str]) -> Floats:
        part = (self._left(name, ()) - self._left(name, causes)) * self.numbers[name]
        return part - np.median(part)

    def closest(self, name: str, causes: Collection[str]) -> str:
        return min(causes, key=lambda cause: self._left(name, [cause]).var())

    def _left(self, name: str, causes: Collection[str]) -> Floats:
        assert self._terms
        allowed = set(causes)
        favour = np.array([0.0 if other in allowed else -np.inf for other in self._nodes])
        return self._terms.leftover(self._nodes[name], favour)
