"""For one batch: the good batches most like it, and those that may have the same trouble."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.counterfactual import ancestors
from lotcause.inference.drivers.causes import own_rule
from lotcause.inference.evidence import known
from lotcause.inference.like_batches import ENOUGH_TO_COMPARE
from lotcause.inference.network import Network
from lotcause.inference.tracing import Tracer
from lotcause.schema.batches import DEFECT_STATES, among
from lotcause.schema.diagnosis import Cause, Diagnosis
from lotcause.schema.inquiries import Relative
from lotcause.schema.ontology import UNEXPLAINED

_SUSPECT = 0.3  # containment errs towards holding a batch back
_PULLED_IN_AT = 3.0
_NEARLY_AS_FAR = 0.7


def related(
    tracer: Tracer, batch: str, siblings: Mapping[str, Sequence[str]], scope: pd.Index, similar: int
) -> list[Relative]:
    """`siblings` holds the batches made from each of this one's parents."""
    history, network = tracer.history, tracer.network
    ids = history.values.index
    names = ids.tolist()
    row, wanted = names.index(batch), among(ids, scope) & (ids != batch)
    diagnoses = tracer.diagnose(pd.Index([batch]), complaints=True)
    states = pd.DataFrame({q.name: history.results(q)["state"] for q in history.plant.qualities})
    status = np.select(
        [states.isin(DEFECT_STATES).any(axis=1), states.eq("ok").all(axis=1)],
        ["out of specification", "in specification"],
        "not fully tested",
    )
    causes = {
        (d.quality, c.name): c for d in diagnoses for c in suspects([d]) if c.name != UNEXPLAINED
    }
    good = wanted & (status == "in specification")
    nodes = [node for _, name in causes if (node := tracer.features.nodes.get(name)) is not None]
    found = [
        Relative("similar", names[other], str(status[other]), distance=round(float(distance), 2))
        for other, distance in _nearest(network, row, good, nodes)[:similar]
    ]

    def in_order(members: Mask) -> list[int]:
        rows = np.flatnonzero(wanted & members)
        return rows[tracer.places(rows).argsort()].tolist()

    for (quality, name), cause in causes.items():
        recorded = history.values[name].shift(cause.batches_earlier).array
        found += [
            Relative("same cause", names[other], str(status[other]), name, known(recorded[other]))
            for other in in_order(same_trouble(tracer, quality, cause, [name], row))
        ]
    for parent, children in siblings.items():
        found += [
            Relative("same parent", names[other], str(status[other]), parent)
            for other in in_order(among(ids, children))
        ]
    return list(dict.fromkeys(found))


def suspects(diagnoses: Sequence[Diagnosis]) -> Iterator[Cause]:
    for found in diagnoses:
        for cause in found.causes:
            if sum(c.probability for c in found.causes if c.group == cause.group) >= _SUSPECT:
                yield cause


def _nearest(network: Network, row: int, good: Mask, causes: list[int]) -> list[tuple[int, float]]:
    """Alike in what each parameter did of its own accord, the causes aside."""
    member = network.classes.of_batch
    for groups in reversed(network.classes.relaxed):
        others = np.flatnonzero(good & (groups[member] == groups[member[row]]))
        if len(others) >= ENOUGH_TO_COMPARE:
            break
    matter: set[int] = set()
    for outcome in network.outcomes.values():
        for response in outcome.by_delay(len(network.variables)).values():
            matter |= ancestors(network, response)
    nodes = sorted((matter or set(network.order)) - set(causes))
    squares = np.zeros(len(others))
    for node in nodes:
        if mechanism := network.mechanisms.get(node):
            strays = mechanism.strays().clip(-_PULLED_IN_AT, _PULLED_IN_AT)
            squares += (strays[others] - strays[row]) ** 2
        else:
            squares += 2.0 * (network.values[node, others] != network.values[node, row])
    distances = np.sqrt(squares / max(len(nodes), 1))
    return [(others[place], distances[place]) for place in np.argsort(distances, kind="stable")]


def same_trouble(
    tracer: Tracer, quality: str, cause: Cause, twins: Sequence[str], row: int
) -> Mask:
    """The batches under the cause's rule, or else those in which it was disturbed the same way.

    Only one of some `twins` carries their disturbance, and it need not be the one to blame.
    """
    features, network, late = tracer.features, tracer.network, cause.batches_earlier
    rules = [
        finding
        for finding in network.findings
        if finding.driver.quality == quality
        and not {*finding.driver.parameters, *finding.stand_ins}.isdisjoint(twins)
        and row in finding.struck
    ]
    nodes = [features.nodes[name] for name in twins if name in features.nodes]
    # Whatever drifts is off half of the time, so there the rule says how far is too far.
    drifts = any(network.mechanisms[n].level is not None for n in nodes if n in network.mechanisms)
    if rules := [own for own in rules if drifts or own.driver.basis != "excursion"]:
        return np.any([features.holds(own_rule(features, own, row)) for own in rules], axis=0)
    if not nodes:
        column = tracer.history.column(cause.name)
        return column.eq(column.iloc[row]).to_numpy()
    alike = np.any([_disturbed_alike(network, node, row - late) for node in nodes], axis=0)
    return np.pad(alike, (late, 0))[: len(features)]


def _disturbed_alike(network: Network, node: int, row: int) -> Mask:
    if not (mechanism := network.mechanisms.get(node)):
        return network.values[node] == network.values[node, row]
    strays = np.where(network.blank[node], network.values[node], mechanism.strays())
    sudden = mechanism.disturbance.posterior(mechanism.surprise) > _SUSPECT
    shifted = mechanism.shifted(np.arange(len(strays))) > _SUSPECT
    as_far = np.abs(strays) >= _NEARLY_AS_FAR * abs(strays[row])
    return (sudden | (shifted & as_far)) & (np.sign(strays) == np.sign(strays[row]))
