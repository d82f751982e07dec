"""Makes one batch again with some parameters normal or at given values."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.inference.arrays import Floats
from lotcause.inference.attribution import SUREST
from lotcause.inference.drivers.features import Features
from lotcause.inference.drivers.remaking import Crossing, chance_to_pass, crossings
from lotcause.inference.evidence import RANGE_SPREADS, known, tidy
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.regression import logistic
from lotcause.inference.scene import Scene
from lotcause.inference.tracing import Tracer
from lotcause.inference.variables import FARTHEST, Category, Number
from lotcause.schema.batches import fold_category
from lotcause.schema.inquiries import WhatIf
from lotcause.schema.names import listing, quoted, spelled

_LEAST_MISJUDGEMENT = 0.08  # errors add up along a path, however well its last link fits


def what_if(
    tracer: Tracer, batch: str, normal: Collection[str], values: Mapping[str, str | float]
) -> list[WhatIf]:
    """Everything else keeps its own residual, so readings downstream follow the change."""
    history, network, features = tracer.history, tracer.network, tracer.features
    rows = history.values.index.get_indexer(pd.Index([batch]))
    row, member = int(rows[0]), network.classes.of_batch[rows[0]]
    normal = [_parameter(tracer, name) for name in normal]
    asked = {_parameter(tracer, name): value for name, value in values.items()}
    given = {name: _value(features, name, value) for name, value in asked.items()}
    if both := [name for name in normal if name in given]:
        raise InputError(f"{listing(both)} cannot be both normal and set.")
    nodes = features.nodes
    mended = {nodes[name]: 0.0 for name in normal if name in nodes}
    fixed = {
        nodes[n]: _scaled(network, nodes[n], v, member) for n, v in given.items() if n in nodes
    }
    for name in (name for name in normal if name in history.plant.settings):
        # A setting that only answered something has no fault to mend, and takes its usual value.
        mechanism = network.mechanisms.get(nodes.get(name, -1))
        if mechanism and mechanism.response.effects and mechanism.disturbed(rows)[0] < 0.5:
            fixed[nodes[name]] = mended.pop(nodes[name])
    change = _Change(mended, fixed)
    beyond = tuple(
        name
        for name, value in given.items()
        if isinstance(value, float)
        and not history.values[name].min() <= value <= history.values[name].max()
    )
    answers = []
    for quality in history.plant.qualities:
        actual, lower, upper, state = map(known, history.results(quality).iloc[row])
        if state is None or not (outcome := network.outcomes.get(quality.name)):
            continue
        delays = outcome.by_delay(len(network.variables))
        scenes = {delay: Scene(network, outcome, rows, delay) for delay in delays}
        followed = change.followers(features, scenes[0], row) | given
        rules = list(crossings(features, quality.name, row, normal, followed))
        # A parameter that a rule disturbed is mended when the batch leaves that rule.
        left = (r.finding.driver.through for r in rules if r.change < -0.5)
        own = replace(change, mended={nodes[n]: 0.0 for n in left if n} | change.mended)
        effect = own.effect(network, outcome, scenes)
        if not (outcome.mechanism and outcome.number):
            before = outcome.response.predict(scenes[0].inputs, scenes[0].classes).mean()
            chance = _chance_to_pass(float(before), effect, failed=state == "fail")
            chance = chance_to_pass(chance, rules, failed=state == "fail")
            answers.append(WhatIf(batch, quality.name, state, _never_certain(chance), beyond))
            continue
        variance = outcome.mechanism.variance[member]
        for node in own.mended:  # a normal value still has its ordinary scatter
            nudged = replace(own, mended=own.mended | {node: 1.0})
            variance += (nudged.effect(network, outcome, scenes) - effect) ** 2
        effect, doubt = _with_rules(effect, rules)
        variance += doubt + (max(outcome.mechanism.misjudgement, _LEAST_MISJUDGEMENT) * effect) ** 2
        unit = outcome.number.unit[member]
        again = NormalDist(actual + effect * unit, math.sqrt(variance) * unit)
        chance = (1 if upper is None else again.cdf(upper)) - (
            0 if lower is None else again.cdf(lower)
        )
        reach = RANGE_SPREADS * again.stdev
        answers.append(
            WhatIf(
                *(batch, quality.name, state, _never_certain(chance), beyond, actual),
                *map(tidy, (again.mean, again.mean - reach, again.mean + reach)),
            )
        )
    if not answers:
        raise InputError(f"Batch {quoted(batch)} has no result with enough history to predict.")
    return answers


@dataclass(frozen=True)
class _Change:
    mended: dict[int, float]
    """The residual, in spreads, that each of these parameters is left with."""
    fixed: dict[int, float]

    def effect(self, network: Network, outcome: Outcome, scenes: Mapping[int, Scene]) -> float:
        total = 0.0
        for delay, response in outcome.by_delay(len(network.variables)).items():
            scene = scenes[delay]
            again = response.predict(self._remade(network, scene), scene.classes)
            total += float((again - response.predict(scene.values, scene.classes)).mean())
        return total

    def followers(self, features: Features, scene: Scene, row: int) -> dict[str, float]:
        """The new value of each number that moves with it, in the plant's units."""
        network = features.network
        moves = (self._remade(network, scene) - scene.values).mean(axis=1)
        return {
            number.name: features.history.values[number.name].iloc[row]
            + moves[node] * number.unit[scene.classes[0]]
            for node, number in enumerate(network.variables)
            if isinstance(number, Number) and abs(moves[node]) > 1e-9
        }

    def _remade(self, network: Network, scene: Scene) -> Floats:
        again = scene.values.copy()
        for node in network.order:
            if node in self.fixed:
                again[node] = self.fixed[node]
            elif mechanism := network.mechanisms.get(node):
                mean, spread = mechanism.expect(again, scene.rows)
                own = scene.values[node] - scene.mean[node]
                if node in self.mended:
                    own = self.mended[node] * spread - scene.level[node]
                again[node] = mean + own
            elif node in self.mended:
                again[node] = np.nan  # a category's usual mix
        return again


def _with_rules(by_links: float, rules: list[Crossing]) -> tuple[float, float]:
    """The effect and the variance that rules add. Links and rules tell of one effect, not two."""
    effect = sum(rule.change * rule.finding.shift for rule in rules)
    variance = sum(abs(r.change) * (1 - abs(r.change)) * r.finding.shift**2 for r in rules)
    if effect * by_links < 0:
        return effect + by_links, variance
    return (effect, variance) if abs(effect) > abs(by_links) else (by_links, 0.0)


def _never_certain(chance: float) -> float:
    return round(min(max(chance, 1 - SUREST), SUREST), 3)


def _parameter(tracer: Tracer, name: str) -> str:
    name = spelled(name, (*tracer.history.plant.causes, *tracer.screened.left_out), "parameter")
    if name in tracer.screened.left_out:
        raise InputError(tracer.screened.notes[tracer.screened.left_out.index(name)])
    if tracer.history.column(name).nunique(dropna=False) < 2:
        raise InputError(f"{quoted(name)} has never varied, so its effect is not known.")
    return name


def _value(features: Features, name: str, value: str | float) -> str | float:
    if features.is_number(name):
        try:
            return float(value)
        except ValueError:
            raise InputError(f"{name} needs a number, not {quoted(str(value))}.") from None
    levels = features.factor(name).levels
    for level in levels:
        if fold_category(str(level)) == fold_category(str(value)):
            return level
    raise InputError(
        f"Too little is known of {name} = {quoted(str(value))}. Use one of {listing(levels)}."
    )


def _scaled(network: Network, node: int, value: str | float, member: int) -> float:
    variable = network.variables[node]
    if isinstance(variable, Category):
        return [*variable.levels, value].index(value)  # after the last come those too rare to learn
    scaled = (float(value) - variable.natural(0, member)) / variable.unit[member]
    if not abs(scaled) <= FARTHEST:
        raise InputError(f"{variable.name} = {value:g} is too far from anything made so far.")
    return float(scaled)


def _chance_to_pass(log_odds: float, effect: float, *, failed: bool) -> float:
    """Given how the batch did turn out, and that its luck stays the same."""
    before, after = logistic(np.array([log_odds, log_odds + effect])).clip(1e-9, 1 - 1e-9)
    return float(max(1 - after / before, 0) if failed else min((1 - after) / (1 - before), 1))
