"""The Bayesian network of a plant, fitted to its history: an order, and the mechanisms."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.drivers.finding import Doubt, Finding
from lotcause.inference.effects import Curve
from lotcause.inference.like_batches import Classes
from lotcause.inference.mechanism import Mechanism, Response
from lotcause.inference.outcome import Outcome
from lotcause.inference.structure import Origin
from lotcause.inference.variables import Number, Variable
from lotcause.schema.diagnosis import Link


@dataclass(frozen=True)
class Network:
    """Batches are in order of time, and variables are known by their place in `variables`."""

    classes: Classes
    good: Mask
    """The batches with no defect, which set what is normal."""
    variables: list[Variable]
    values: Floats
    """With a first filling of the numbers that are `blank`."""
    blank: Mask
    order: list[int]
    mechanisms: dict[int, Mechanism]
    """Of the numbers, in causal order. A category has no parents."""
    twins: list[tuple[int, int]]
    turnable: list[tuple[int, int, float]]
    """A parent, its child, and the chance that the link runs the other way."""
    loops: list[tuple[int, int]]
    """Links whose ends are so often disturbed together that each may move the other."""
    leaders: dict[int, tuple[int, int]]
    """For a number that trails another, as a controller does, that other and the delay."""
    outcomes: dict[str, Outcome]
    """Of the qualities with enough history."""
    origin: Origin
    findings: list[Finding] = field(default_factory=list)
    """The drivers of each quality, in order of rank."""
    doubts: list[Doubt] = field(default_factory=list)

    def links(self) -> list[Link]:
        links: dict[tuple[str, str], Link] = {}
        for node, mechanism in self.mechanisms.items():
            variable = self.variables[node]
            for link in self._links_into(variable.name, variable, mechanism.response):
                links[link.source, link.target] = link
        for name, outcome in self.outcomes.items():
            kinds = (outcome, *outcome.codes.values())
            parts = [part for own in kinds for part in own.by_delay(len(self.variables)).values()]
            found = [
                link for part in parts for link in self._links_into(name, outcome.number, part)
            ]
            for link in sorted(found, key=lambda link: link.strength):
                links[link.source, link.target] = link
        return list(links.values())

    def _links_into(self, name: str, target: Variable | None, response: Response) -> Iterator[Link]:
        member = self.classes.of_batch
        for parent, effect in response.effects.items():
            source, slope = self.variables[parent], None
            strength = float(effect(self.values[parent], member).std())
            if isinstance(target, Number):
                strength *= float(target.unit[0] / target.baseline.spread[0])
                if isinstance(effect, Curve) and isinstance(source, Number):
                    slope = effect.slope * float(np.median((target.unit / source.unit)[member]))
                    slope = float(f"{slope:.4g}")
            yield Link(source.name, name, round(strength, 3), slope)
