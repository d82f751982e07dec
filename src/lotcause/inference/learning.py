"""Learns the Bayesian network of a plant, or fits stored links to a history that has grown."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.blanks import fill_for_learning
from lotcause.inference.defect_kinds import OTHER_CODES, defect_kinds
from lotcause.inference.derivation import process_tiers
from lotcause.inference.drivers.inquiry import with_drivers
from lotcause.inference.feedback import find_leaders
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.learner import Learner
from lotcause.inference.like_batches import classify
from lotcause.inference.link_doubts import is_loop, links_inside, turnable_links
from lotcause.inference.mechanism import Mechanism
from lotcause.inference.network import Network
from lotcause.inference.order_cues import centred_result, prior_order
from lotcause.inference.ordering import Order, causal_order
from lotcause.inference.outcome import Outcome, learn_measure, learn_verdict, refit_outcome
from lotcause.inference.parallel import WORTH_THREADS, Item, Result, each
from lotcause.inference.structure import Equation, Origin, Structure
from lotcause.inference.variables import Number, Variable, encode
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.names import compound_key
from lotcause.schema.plant import Quality

FEWEST_GOOD_BATCHES = 30
_TOO_MANY_SURPRISES = 3.0  # standard deviations of their count

log = logging.getLogger(__name__)


def learn(history: BatchTable, knowledge: Knowledge) -> Network:
    """`history` is in order of time."""
    encoded = _Encoded(history, {})
    learner, numeric = encoded.learner, encoded.numeric
    variables = learner.variables
    places = {variable.name: node for node, variable in enumerate(variables)}
    is_reading = np.array([name not in history.plant.settings for name in places], bool)
    not_yet = np.full(len(variables), -np.inf)
    order: list[int] = []
    candidates: dict[int, Floats] = {}
    twins, turnable = [], []
    results = [centred_result(history, q, learner.classes.of_batch) for q in encoded.learnable]
    for tier in encoded.tiers:
        log.info("Ordering parameter %d of %d", len(order) + 1, len(variables))
        order += tier[~numeric[tier]].tolist()
        not_yet[order] = 0
        favours = {n: knowledge.link_favour(variables[n].name, places) for n in tier[numeric[tier]]}
        for node, favour in favours.items():  # a state that is read does not move a setting
            favour[tier[~numeric[tier] & is_reading[tier] & ~is_reading[node]]] = -np.inf
        found = _order_tier(learner, favours, not_yet, is_reading, results)
        twins += found.twins
        turnable += found.doubts
        for node in found.rows:
            candidates[node] = np.where(not_yet < 0, -np.inf, favours[node])
            order.append(node)
            not_yet[node] = 0
    mechanisms: dict[int, Mechanism] = {}
    fitted = encoded.each(
        lambda n: learner.mechanism(*encoded.number(n), candidates[n]), candidates
    )
    for node, mechanism in zip(candidates, fitted, strict=True):
        mechanisms[node] = mechanism
        log.info("Learning parameter %d of %d", len(mechanisms), len(candidates))
    inside = links_inside(mechanisms, encoded.tiers)
    turnable = turnable_links(learner, mechanisms, inside, turnable, is_reading)
    loops = [
        (parent, child)
        for parent, child in inside
        if is_reading[child] >= is_reading[parent]  # a setting that answers is no rival
        and is_loop(mechanisms[parent], mechanisms[child], learner.values[[parent, child]])
    ]
    outcomes = {}
    for quality, states in encoded.learnable.items():
        log.info("Learning %s", quality.name)
        favour = knowledge.link_favour(quality.name, places)
        if quality.bad:
            codes = {
                code: learn_verdict(learner, own, favour)
                for code, own in _by_code(history, quality, states).items()
            }
            outcomes[quality.name] = replace(learn_verdict(learner, states, favour), codes=codes)
        elif outcome := learn_measure(learner, history.column(quality.name), favour):
            outcomes[quality.name] = outcome
    origin = Origin.of(history, knowledge.link_fingerprint())
    network = encoded.network(
        order, mechanisms, twins, turnable, loops, find_leaders(mechanisms), outcomes, origin
    )
    return with_drivers(history, network, knowledge)


def refit(history: BatchTable, knowledge: Knowledge, kept: Structure) -> Network | None:
    """The network with the links of `kept`; None if the history has outgrown them."""
    log.info("Fitting the stored links to the batches")
    encoded = _Encoded(history, kept.stretches)
    learner = encoded.learner
    variables = learner.variables
    if [variable.name for variable in variables] != kept.variables:
        return None
    outcomes: dict[str, Outcome] = {}
    for quality, states in encoded.learnable.items():
        name = quality.name
        column = states if quality.bad else history.column(name)
        if name not in kept.equations:
            if quality.bad or encode(column, learner.classes, learner.good):
                return None
            continue
        by_code = _by_code(history, quality, states)
        if any(compound_key(name, code) not in kept.equations for code in by_code):
            return None
        codes = {
            c: refit_outcome(learner, s, compound_key(name, c), kept) for c, s in by_code.items()
        }
        outcomes[name] = replace(refit_outcome(learner, column, name, kept), codes=codes)
        if _surprised(kept.unforeseen[name], outcomes[name].surprises()):
            return None

    def around_links(node: int) -> Mechanism:
        response = kept.equations[variables[node].name].response(variables)
        return learner.around(*encoded.number(node), response)

    numbers = [node for node in kept.order if encoded.numeric[node]]
    mechanisms = dict(zip(numbers, encoded.each(around_links, numbers), strict=True))
    network = encoded.network(
        kept.order,
        mechanisms,
        kept.twins,
        kept.turnable,
        kept.loops,
        kept.leaders,
        outcomes,
        kept.origin,
    )
    return with_drivers(history, network, knowledge)


def _by_code(history: BatchTable, quality: Quality, states: pd.Series) -> dict[str, pd.Series]:
    """For each common defect code, the states with the defects of other codes left out."""
    kinds = defect_kinds(history, quality, states) if quality.bad else {}
    return {
        code: states.where(own | states.eq("ok"))
        for code, own in kinds.items()
        if len(kinds) > 1 and code != OTHER_CODES
    }


def structure_of(network: Network) -> Structure:
    variables, outcomes = network.variables, dict(network.outcomes)
    for name, outcome in network.outcomes.items():
        outcomes |= {compound_key(name, code): own for code, own in outcome.codes.items()}
    numbers = [
        v for v in (*variables, *(o.number for o in outcomes.values())) if isinstance(v, Number)
    ]
    equations = {
        variables[node].name: Equation.of(mechanism.response, variables)
        for node, mechanism in network.mechanisms.items()
    }
    for name, outcome in outcomes.items():
        late = [variables[node] for node, _ in outcome.echoes]
        equations[name] = Equation.of(outcome.response, [*variables, *late])
    return Structure(
        network.origin,
        [variable.name for variable in variables],
        {number.name: number.stretch for number in numbers},
        *(
            network.order,
            network.twins,
            network.turnable,
            network.loops,
            network.leaders,
            equations,
        ),
        {name: outcome.echoes for name, outcome in outcomes.items()},
        {name: outcome.surprises() for name, outcome in outcomes.items()},
    )


def _surprised(then: tuple[int, int], now: tuple[int, int]) -> bool:
    """Whether new results defy the links more often than old ones, as under a new kind of fault."""
    expected = then[0] / then[1] * (now[1] - then[1])
    return now[0] - then[0] > expected + _TOO_MANY_SURPRISES * np.sqrt(expected + 1)


class _Encoded:
    """A history on the network's scale."""

    def __init__(self, history: BatchTable, stretches: Mapping[str, float]) -> None:
        plant, classes = history.plant, classify(history)
        states = {quality: history.results(quality)["state"] for quality in plant.qualities}
        good = ~np.any([state.isin(DEFECT_STATES) for state in states.values()], axis=0)
        self.learnable: dict[Quality, pd.Series] = {
            quality: state
            for quality, state in states.items()
            if (state == "ok").sum() >= FEWEST_GOOD_BATCHES
        }
        self.tiers: list[Indices] = []
        """Order inside a tier is unknown."""
        self._threads = len(history) >= WORTH_THREADS

        def scaled(name: str) -> tuple[Variable, Floats] | None:
            return encode(history.column(name), classes, good, stretches.get(name))

        variables: list[Variable] = []
        lone = process_tiers(history)[1:]
        steps = zip(lone[::3], lone[1::3], lone[2::3], strict=True)
        tiers = [
            names for wait, settings, readings in steps for names in (wait, settings + readings)
        ]
        values = np.empty((sum(map(len, tiers)), len(history)))
        for names in tiers:
            first = len(variables)
            for encoded in self.each(scaled, sorted(names)):
                if encoded:
                    values[len(variables)] = encoded[1]
                    variables.append(encoded[0])
            self.tiers.append(np.arange(first, len(variables)))
        values = values[: len(variables)]
        self.blank: Mask = np.isnan(values)
        self.numeric = np.array([isinstance(variable, Number) for variable in variables], bool)
        if self.blank[self.numeric].any():
            values[self.numeric] = fill_for_learning(values[self.numeric])
        self.learner = Learner(variables, values, classes, good, plant.is_ordered)
        self.network = partial(Network, classes, good, variables, values, self.blank)

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return each(work, items, threads=self._threads)

    def number(self, node: int) -> tuple[Number, Floats]:
        """A number and its values, with its blanks blank again."""
        number = self.learner.variables[node]
        assert isinstance(number, Number)
        return number, np.where(self.blank[node], np.nan, self.learner.values[node])


def _order_tier(
    learner: Learner,
    favours: dict[int, Floats],
    earlier: Floats,
    is_reading: Mask,
    results: list[Floats],
) -> Order:
    """Of a step's numbers, by their nodes."""
    nodes = [int(node) for node in favours]
    if len(nodes) < 2:
        return Order(nodes, [], [])
    leftovers = np.array([learner.terms.leftover(node, earlier) for node in nodes])
    stated, late = np.array([favour[nodes] for favour in favours.values()]).T, is_reading[nodes]
    inherited = learner.values[nodes] - leftovers
    penalty, precedes = prior_order(leftovers, inherited, late, results, ordered=learner.ordered)
    precedes = (stated == np.inf) | (precedes & (stated > -np.inf) & (np.inf > stated.T))
    found = causal_order(leftovers, np.where(stated == -np.inf, np.inf, penalty), precedes, late)
    return Order(
        [nodes[row] for row in found.rows],
        [(nodes[one], nodes[other]) for one, other in found.twins],
        [(nodes[parent], nodes[child], doubt) for parent, child, doubt in found.doubts],
    )
