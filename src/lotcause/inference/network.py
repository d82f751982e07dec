"""Learns the Bayesian network of a plant: an order, and a mechanism for each variable."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.blanks import fill_for_learning
from lotcause.inference.effects import Curve
from lotcause.inference.feedback import find_leaders
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.learner import Learner
from lotcause.inference.like_batches import Classes, classify
from lotcause.inference.mechanism import Mechanism, Response
from lotcause.inference.ordering import causal_order
from lotcause.inference.outcome import Outcome, learn_measure, learn_verdict
from lotcause.inference.variables import Number, Variable, encode
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.diagnosis import Link

FEWEST_GOOD_BATCHES = 30

log = logging.getLogger(__name__)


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
    leaders: dict[int, tuple[int, int]]
    """For a number that trails another, as a controller does, that other and the delay."""
    outcomes: dict[str, Outcome]
    """Of the qualities with enough history."""

    def links(self) -> list[Link]:
        links: dict[tuple[str, str], Link] = {}
        for node, mechanism in self.mechanisms.items():
            variable = self.variables[node]
            for link in self._links_into(variable.name, variable, mechanism.response):
                links[link.source, link.target] = link
        for name, outcome in self.outcomes.items():
            parts = outcome.by_delay(len(self.variables)).values()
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


def learn(history: BatchTable, knowledge: Knowledge) -> Network:
    """`history` is in order of time."""
    plant, classes = history.plant, classify(history)
    states = [history.results(quality)["state"] for quality in plant.qualities]
    good = ~np.any([state.isin(DEFECT_STATES) for state in states], axis=0)
    variables, values, tiers = _encode_parameters(history, classes, good)
    blank = np.isnan(values)
    numeric = np.array([isinstance(variable, Number) for variable in variables], bool)
    if blank[numeric].any():
        values[numeric] = fill_for_learning(values[numeric])

    learner = Learner(variables, values, classes, good)
    places = {variable.name: node for node, variable in enumerate(variables)}
    not_yet = np.full(len(variables), -np.inf)
    order: list[int] = []
    mechanisms, twins = {}, []
    for tier in tiers:
        order += tier[~numeric[tier]].tolist()
        not_yet[order] = 0
        favours = {n: knowledge.link_favour(variables[n].name, places) for n in tier[numeric[tier]]}
        numbers, tied = _order_tier(learner, favours, not_yet)
        twins += tied
        for node in numbers:
            log.info("Learning parameter %d of %d", len(order) + 1, len(variables))
            number, own = variables[node], np.where(blank[node], np.nan, values[node])
            assert isinstance(number, Number)
            favour = np.where(not_yet < 0, -np.inf, favours[node])
            mechanisms[node] = learner.mechanism(number, own, favour)
            order.append(node)
            not_yet[node] = 0
    outcomes = {}
    for quality, state in zip(plant.qualities, states, strict=True):
        log.info("Learning %s", quality.name)
        favour = knowledge.link_favour(quality.name, places)
        if (state == "ok").sum() < FEWEST_GOOD_BATCHES:
            continue
        if quality.bad:
            outcomes[quality.name] = learn_verdict(learner, state, favour)
        elif outcome := learn_measure(learner, history.column(quality.name), favour):
            outcomes[quality.name] = outcome
    leaders = find_leaders(mechanisms)
    return Network(
        classes, good, variables, values, blank, order, mechanisms, twins, leaders, outcomes
    )


def _encode_parameters(
    history: BatchTable, classes: Classes, good: Mask
) -> tuple[list[Variable], Floats, list[Indices]]:
    """Also the tiers: each step's settings, then its readings. Order inside a tier is unknown."""
    variables: list[Variable] = []
    values, tiers = np.empty((len(history.plant.parameters), len(history))), []
    for names in (
        names for step in history.plant.steps for names in (step.settings, step.readings)
    ):
        first = len(variables)
        for name in sorted(names):
            if encoded := encode(history.column(name), classes, good):
                values[len(variables)] = encoded[1]
                variables.append(encoded[0])
        tiers.append(np.arange(first, len(variables)))
    return variables, values[: len(variables)], tiers


def _order_tier(
    learner: Learner, favours: dict[int, Floats], earlier: Floats
) -> tuple[list[int], list[tuple[int, int]]]:
    nodes = [int(node) for node in favours]
    if len(nodes) < 2:
        return nodes, []
    leftovers = np.array([learner.terms.leftover(learner.values[node], earlier) for node in nodes])
    stated = np.array([favour[nodes] for favour in favours.values()]).T
    order, twins = causal_order(leftovers, np.sign(stated) * np.isinf(stated))
    return [nodes[place] for place in order], [(nodes[a], nodes[b]) for a, b in twins]
