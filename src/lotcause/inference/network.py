"""Learns the Bayesian network of a plant: an order, and a mechanism for each variable."""

import logging
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.blanks import fill_for_learning
from lotcause.inference.effects import Curve
from lotcause.inference.like_batches import Classes, classify
from lotcause.inference.mechanism import Learner, Mechanism, Response
from lotcause.inference.ordering import causal_order
from lotcause.inference.parents import Terms
from lotcause.inference.regression import Measured, PassOrFail
from lotcause.inference.variables import Category, Number, Variable, encode
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.diagnosis import Link
from lotcause.schema.plant import Quality

FEWEST_GOOD_BATCHES = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """A quality's node. A measured one has a `number` and a mechanism; a verdict only responds."""

    response: Response
    values: Floats
    number: Number | None = None
    mechanism: Mechanism | None = None
    accounted: float = 0.0
    """The part of its variation within classes that the recorded parameters account for."""


@dataclass(frozen=True)
class Network:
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
    outcomes: dict[str, Outcome]
    """Of the qualities with enough history."""

    def links(self) -> list[Link]:
        member, links = self.classes.of_batch, []
        nodes = [(self.variables[node], m.response) for node, m in self.mechanisms.items()]
        targets: list[tuple[str, Variable | None, Response]]
        targets = [(number.name, number, response) for number, response in nodes]
        targets += [(name, node.number, node.response) for name, node in self.outcomes.items()]
        for name, target, response in targets:
            for parent, effect in response.effects.items():
                source, slope = self.variables[parent], None
                strength = float(effect(self.values[parent], member).std())
                if isinstance(target, Number):
                    strength *= float(target.unit[0] / target.baseline.spread[0])
                    if isinstance(effect, Curve) and isinstance(source, Number):
                        slope = effect.slope * float(np.median((target.unit / source.unit)[member]))
                        slope = float(f"{slope:.4g}")
                links.append(Link(source.name, name, round(strength, 3), slope))
        return links


def learn(history: BatchTable) -> Network:
    plant, classes = history.plant, classify(history)
    states = [history.results(quality)["state"] for quality in plant.qualities]
    good = ~np.any([state.isin(DEFECT_STATES) for state in states], axis=0)
    variables: list[Variable] = []
    rows, tiers = [], []
    for names in (names for step in plant.steps for names in (step.settings, step.readings)):
        first = len(variables)
        for name in sorted(names):  # the order in which they are listed means nothing
            if encoded := encode(history.column(name), classes, good):
                variables.append(encoded[0])
                rows.append(encoded[1])
        tiers.append(np.arange(first, len(variables)))
    values = np.array(rows).reshape(len(rows), len(history))
    del rows
    blank = np.isnan(values)
    numeric = np.array([isinstance(variable, Number) for variable in variables], bool)
    if blank[numeric].any():
        values[numeric] = fill_for_learning(values[numeric])

    learner = Learner(variables, values, classes, Terms(variables, values, classes.of_batch))
    placed = np.zeros(len(variables), bool)
    order: list[int] = []
    mechanisms, twins = {}, []
    for tier in tiers:
        order += tier[~numeric[tier]].tolist()
        placed[order] = True
        numbers, tied = _order_tier(learner, tier[numeric[tier]], placed)
        twins += tied
        for node in numbers:
            log.info("Learning parameter %d of %d", len(order) + 1, len(variables))
            own = np.where(blank[node], np.nan, values[node])
            mechanisms[node] = _learn_number(learner, variables[node], own, placed, good)
            order.append(node)
            placed[node] = True
    outcomes = {
        quality.name: outcome
        for quality, state in zip(plant.qualities, states, strict=True)
        if (state == "ok").sum() >= FEWEST_GOOD_BATCHES
        and (outcome := _learn_outcome(learner, history, quality, good))
    }
    return Network(classes, good, variables, values, blank, order, mechanisms, twins, outcomes)


def _order_tier(
    learner: Learner, tier: Indices, placed: Mask
) -> tuple[list[int], list[tuple[int, int]]]:
    nodes = tier.tolist()
    if len(nodes) < 2:
        return nodes, []
    leftovers = np.array([learner.terms.leftover(learner.values[node], placed) for node in nodes])
    order, twins = causal_order(leftovers)
    return [nodes[place] for place in order], [(nodes[a], nodes[b]) for a, b in twins]


def _learn_number(
    learner: Learner, number: Variable, own: Floats, candidates: Mask, good: Mask
) -> Mechanism:
    assert not isinstance(number, Category)
    seen = np.isfinite(own)
    response = learner.response(Measured(own[seen], number.floor), seen, candidates)
    return learner.mechanism(number, own, response, good)


def _learn_outcome(
    learner: Learner, history: BatchTable, quality: Quality, good: Mask
) -> Outcome | None:
    log.info("Learning %s", quality.name)
    everything = np.ones(len(learner.variables), bool)
    if quality.bad:
        state = history.results(quality)["state"]
        seen, failed = state.notna().to_numpy(), (state == "fail").to_numpy(float)
        return Outcome(learner.response(PassOrFail(failed[seen]), seen, everything), failed)
    if not (encoded := encode(history.column(quality.name), learner.classes, good)):
        return None
    number, own = encoded
    assert isinstance(number, Number)
    mechanism = _learn_number(learner, number, own, everything, good)
    residuals = own - mechanism.expect(learner.values, learner.classes.of_batch)[0]
    accounted = 1 - float(np.nanvar(residuals) / np.nanvar(own))
    return Outcome(mechanism.response, own, number, mechanism, accounted)
