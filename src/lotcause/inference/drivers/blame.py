"""Shares out the blame for a rule's defects among its parameters, their stand-ins and what pushed.

A parameter is a cause where the batch, made as good like batches are in that respect, would
probably have lain outside the rule, and nothing upstream forced it.
"""

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.counterfactual import Remake, ancestors
from lotcause.inference.derivation import process_tiers
from lotcause.inference.drivers.discovery import Found
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.hazards import NoisyOr
from lotcause.inference.drivers.lots import bad_lots, lot_columns
from lotcause.inference.drivers.search import Search
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.summary import parameters_of
from lotcause.inference.drivers.terms import PLACE, Rule, columns_of
from lotcause.inference.effects import Curve
from lotcause.inference.link_costs import FAR
from lotcause.inference.mechanism import Response
from lotcause.inference.regression import logistic
from lotcause.inference.scene import unusual

OUTLYING = 3.0  # spreads

_MOST_REMADE = 400
_NEEDED, _NEEDED_ERROR = 0.3, 0.07  # how often mending it must help, beside the rule's best
_UPSTREAM_LOG_ODDS = 2.0  # of two that fit alike, the earlier is more often the cause
_ANSWER_LOG_ODDS = 6.0
_WORTH_NAMING = 0.05
_SAME_BATCHES = 0.6
_FORCED, _FORCED_ERROR = 0.6, 0.06  # the share of a value's distance from normal
_FAR_ENOUGH = 1.5  # spreads


def necessity(features: Features, rule: Rule, rows: Indices) -> dict[str, float]:
    """For each of its parameters, near 1 if a good like batch's value would leave the rule."""
    rows = rows[:: len(rows) // _MOST_REMADE + 1]
    rows = np.repeat(rows, _MOST_REMADE // len(rows) + 1)
    donors, leaves = good_like(features, rows), {}
    for name in parameters_of(features, rule):
        theirs = features.history.values[name].iloc[donors].to_numpy()
        leaves[name] = 1 - features.holds(rule, rows, {name: theirs}).mean() + 1e-3
    best = max(leaves.values())
    return {
        name: float(logistic(np.array((share / best - _NEEDED) / _NEEDED_ERROR)))
        * (0.99 + 0.01 * share / best)
        for name, share in leaves.items()
    }


def good_like(features: Features, rows: Indices) -> Indices:
    """For each row, a good batch drawn from its class, or from all if its class has none."""
    member, good = features.network.classes.of_batch, np.flatnonzero(features.network.good)
    good = good[np.argsort(member[good], kind="stable")] if len(good) else np.argsort(member)
    starts, ends = (np.searchsorted(member[good], member[rows], side) for side in ("left", "right"))
    starts, ends = np.where(ends > starts, [starts, ends], [[0], [len(good)]])
    return good[np.random.default_rng(0).integers(starts, ends)]


def stand_ins(study: Study, found: Found, others: NoisyOr) -> dict[str, dict[str, float]]:
    """For each parameter that others could replace, the chance of each of them, itself included."""
    features, rule = study.features, found.rule
    held = study.holds(rule) & study.events

    def is_alike(other: Rule) -> bool:
        theirs = study.holds(other) & study.events
        return bool((held & theirs).sum() >= _SAME_BATCHES * (held | theirs).sum())

    fits: dict[str, dict[str, float]] = {}
    if found.lots:
        own = fits[found.lots.name] = {}
        for name in dict.fromkeys([found.lots.name, *lot_columns(study, others)]):
            # A number that is the same throughout a lot only names that lot again.
            is_named = name == found.lots.name or not features.is_number(name)
            if is_named and (lots := bad_lots(study, name, others)) and is_alike(lots.rule):
                own[name] = lots.evidence
    elif all(term.measure != PLACE for term in rule):
        search = Search(study, others.risk, others.by_rules > 0)
        for place, term in enumerate(rule):
            name = term.measure.columns[0]
            if term.measure.operator or name in features.conditions:
                continue
            own = fits.setdefault(name, {name: search.score(rule)})
            for other in filter(is_alike, search.substitutes(rule, place)):
                new = columns_of(other)[-1]
                own[new] = max(search.score(other), own.get(new, -np.inf))
    tier = {n: at for at, names in enumerate(process_tiers(features.history)) for n in names}
    shared = {}
    for name, scores in fits.items():
        if name in scores:
            earlier = np.sign([tier[name] - tier[other] for other in scores])
            log_odds = np.array([*scores.values()]) + _UPSTREAM_LOG_ODDS * earlier
            log_odds -= _ANSWER_LOG_ODDS * _only_answer(features, [*scores], study.rows[held])
            chances = np.exp(log_odds - np.logaddexp.reduce(log_odds))
            named = zip(scores, chances.tolist(), strict=True)
            shared[name] = {n: p for n, p in named if p >= _WORTH_NAMING or n == name}
    return shared


def _only_answer(features: Features, names: list[str], rows: Indices) -> Mask:
    """Those that jump where another crosses an edge in its everyday scatter.

    Had the jump come first, the other would have kept its scatter, and shown no edge.
    """
    sizes = np.full(len(names), np.nan)
    for place, name in enumerate(names):
        if len(rows) and (number := features.number(name)) and not number.stepped:
            sizes[place] = np.median(np.abs(in_spreads(features, features.nodes[name], rows)))
    return (sizes > FAR) & (sizes < OUTLYING).any()


def in_spreads(features: Features, node: int, rows: Indices) -> Floats:
    """A number's distance from the centre of like batches."""
    number = features.number(features.network.variables[node].name)
    return features.network.values[node, rows] * (number.stretch if number else 0)


def has_many_levels(features: Features, node: int) -> bool:
    name = features.network.variables[node].name
    return not features.is_number(name) and len(features.factor(name).levels) > FEW_LEVELS


def pushers(
    features: Features, name: str, rows: Indices
) -> dict[str, tuple[Floats, tuple[str, ...]]]:
    """The parameters whose disturbance put a number where it was: how surely, and by which path."""
    network = features.network
    if (node := features.nodes.get(name)) not in network.mechanisms:
        return {}
    itself = Response({node: Curve.straight()})
    if not (upstream := ancestors(network, itself) - {node}):
        return {}
    values, classes = network.values[:, rows], network.classes.of_batch[rows]
    residuals, disturbed = np.zeros_like(values), np.zeros_like(values)
    for parent in upstream:
        if mechanism := network.mechanisms.get(parent):
            expected = mechanism.response.predict(values, classes) + mechanism.offset[classes]
            residuals[parent], disturbed[parent] = (
                values[parent] - expected,
                mechanism.disturbed(rows),
            )
        else:
            disturbed[parent] = unusual(network.variables[parent], values[parent], classes)
    remake = Remake(network, itself, values, residuals, classes)
    distance = np.abs(in_spreads(features, node, rows))
    shares = remake.effects / np.where(distance > _FAR_ENOUGH, values[node], np.inf)
    for parent in upstream:
        if has_many_levels(features, parent):  # lots always differ a little
            is_its_property = name in features.fixed_within(network.variables[parent].name)
            disturbed[parent] *= (distance > OUTLYING) & (not is_its_property)
    alone = logistic((shares - _FORCED) / _FORCED_ERROR)
    # Where faults upstream bring most of these batches here, a milder push is one of them too.
    often = (disturbed * alone).mean(axis=1, keepdims=True)
    if (usually := min(often.sum(), 1)) > 0.5:
        disturbed = np.maximum(disturbed, usually * (often > _WORTH_NAMING))
    pushes = disturbed * shares * (shares > _WORTH_NAMING)
    together = logistic((pushes.sum(axis=0) - _FORCED) / _FORCED_ERROR)
    forced = np.maximum(
        disturbed * alone, together * disturbed * pushes / (pushes.sum(axis=0) + 1e-9)
    )
    forced /= np.maximum(forced.sum(axis=0), 1)
    names = [variable.name for variable in network.variables]
    return {
        names[parent]: (own, tuple(names[step] for step in remake.path(parent, int(own.argmax()))))
        for parent in sorted(upstream)
        if (own := forced[parent]).max() > _WORTH_NAMING
    }
