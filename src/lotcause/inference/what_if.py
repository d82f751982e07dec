"""Makes one batch again with some parameters normal or at given values."""

import math
from collections.abc import Collection, Mapping
from statistics import NormalDist

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.inference.attribution import SUREST
from lotcause.inference.evidence import RANGE_SPREADS, known, tidy
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.regression import logistic
from lotcause.inference.scene import Scene
from lotcause.inference.tracing import Tracer
from lotcause.inference.variables import FARTHEST, Category
from lotcause.schema.batches import fold_category
from lotcause.schema.inquiries import WhatIf
from lotcause.schema.names import listing, quoted, spelled

_LEAST_MISJUDGEMENT = 0.08  # errors add up along a path, however well its last link fits


def what_if(
    tracer: Tracer, batch: str, normal: Collection[str], values: Mapping[str, str | float]
) -> list[WhatIf]:
    """Everything else keeps its own residual, so readings downstream follow the change."""
    history, network = tracer.history, tracer.network
    rows = history.values.index.get_indexer(pd.Index([batch]))
    member = network.classes.of_batch[rows[0]]
    mended = [_node(tracer, name) for name in normal]
    asked = {_node(tracer, name): value for name, value in values.items()}
    fixed = {node: _scaled(network, node, value, member) for node, value in asked.items()}
    if both := [network.variables[node].name for node in mended if node in fixed]:
        raise InputError(f"{listing(both)} cannot be both normal and set.")
    beyond = tuple(
        network.variables[node].name
        for node, value in fixed.items()
        if not np.nanmin(network.values[node]) <= value <= np.nanmax(network.values[node])
    )
    answers = []
    for quality in history.plant.qualities:
        actual, lower, upper, state = map(known, history.results(quality).iloc[rows[0]])
        if state is None or not (outcome := network.outcomes.get(quality.name)):
            continue
        scenes = {
            delay: Scene(network, outcome, rows, delay)
            for delay in outcome.by_delay(len(network.variables))
        }
        effect = _effect(network, outcome, scenes, dict.fromkeys(mended, 0.0), fixed)
        if not (outcome.mechanism and outcome.number):
            before = outcome.response.predict(scenes[0].inputs, scenes[0].classes).mean()
            chance = _chance_to_pass(float(before), effect, failed=state == "fail")
            answers.append(WhatIf(batch, quality.name, state, _never_certain(chance), beyond))
            continue
        misjudgement = max(outcome.mechanism.misjudgement, _LEAST_MISJUDGEMENT)
        variance = outcome.mechanism.variance[member] + (misjudgement * effect) ** 2
        for node in mended:  # a normal value still has its ordinary scatter
            nudged = dict.fromkeys(mended, 0.0) | {node: 1.0}
            variance += (_effect(network, outcome, scenes, nudged, fixed) - effect) ** 2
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


def _never_certain(chance: float) -> float:
    return round(min(max(chance, 1 - SUREST), SUREST), 3)


def _node(tracer: Tracer, name: str) -> int:
    name = spelled(name, tracer.history.plant.parameters, "parameter")
    for node, variable in enumerate(tracer.network.variables):
        if variable.name == name:
            return node
    raise InputError(f"{quoted(name)} has never varied, so its effect is not known.")


def _scaled(network: Network, node: int, value: str | float, member: int) -> float:
    variable = network.variables[node]
    if isinstance(variable, Category):
        levels = [fold_category(level) for level in variable.levels]
        if fold_category(str(value)) not in levels:
            raise InputError(
                f"Too little is known of {variable.name} = {quoted(str(value))}. "
                f"Use one of {listing(variable.levels)}."
            )
        return levels.index(fold_category(str(value)))
    try:
        scaled = (float(value) - variable.natural(0, member)) / variable.unit[member]
    except ValueError:
        raise InputError(f"{variable.name} needs a number, not {quoted(str(value))}.") from None
    if not abs(scaled) <= FARTHEST:
        raise InputError(f"{variable.name} = {value} is too far from anything made so far.")
    return float(scaled)


def _effect(
    network: Network,
    outcome: Outcome,
    scenes: Mapping[int, Scene],
    mended: Mapping[int, float],
    fixed: Mapping[int, float],
) -> float:
    """`mended` gives the residual, in spreads, that a parameter is left with."""
    total = 0.0
    for delay, response in outcome.by_delay(len(network.variables)).items():
        scene = scenes[delay]
        again = scene.values.copy()
        for node in network.order:
            mechanism = network.mechanisms.get(node)
            if node in fixed:
                again[node] = fixed[node]
            elif mechanism:
                mean, spread = mechanism.expect(again, scene.rows)
                own = scene.values[node] - scene.mean[node]
                again[node] = mean + (
                    mended[node] * spread - scene.level[node] if node in mended else own
                )
            elif node in mended:
                again[node] = np.nan  # a category's usual mix
        moved = response.predict(again, scene.classes) - response.predict(
            scene.values, scene.classes
        )
        total += float(moved.mean())
    return total


def _chance_to_pass(log_odds: float, effect: float, *, failed: bool) -> float:
    """Given how the batch did turn out, and that its luck stays the same."""
    before, after = logistic(np.array([log_odds, log_odds + effect])).clip(1e-9, 1 - 1e-9)
    return float(max(1 - after / before, 0) if failed else min((1 - after) / (1 - before), 1))
