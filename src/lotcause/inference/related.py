"""For one batch: the good batches most like it, and those that may have the same trouble."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.counterfactual import ancestors
from lotcause.inference.evidence import known
from lotcause.inference.like_batches import ENOUGH_TO_COMPARE
from lotcause.inference.network import Network
from lotcause.inference.tracing import Tracer
from lotcause.schema.batches import DEFECT_STATES, among
from lotcause.schema.diagnosis import Cause, Diagnosis
from lotcause.schema.inquiries import Relative

_SUSPECT = 0.3  # containment errs towards holding a batch back
_PULLED_IN_AT = 3.0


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
    places = {variable.name: node for node, variable in enumerate(network.variables)}
    causes = {cause.name: cause for cause in suspects(diagnoses) if cause.name in places}
    good = wanted & (status == "in specification")
    found = [
        Relative("similar", names[other], str(status[other]), distance=round(float(distance), 2))
        for other, distance in _nearest(network, row, good, [places[name] for name in causes])[
            :similar
        ]
    ]
    for name, cause in causes.items():
        late = cause.batches_earlier
        recorded = history.values[name].shift(late).array
        reached = np.pad(disturbed_alike(network, places[name], row - late), (late, 0))[: len(ids)]
        found += [
            Relative("same cause", names[other], str(status[other]), name, known(recorded[other]))
            for other in np.flatnonzero(wanted & reached)
        ]
    for parent, children in siblings.items():
        found += [
            Relative("same parent", names[other], str(status[other]), parent)
            for other in np.flatnonzero(wanted & among(ids, children))
        ]
    return found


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


def disturbed_alike(network: Network, node: int, row: int) -> Mask:
    if not (mechanism := network.mechanisms.get(node)):
        return network.values[node] == network.values[node, row]
    strays = np.where(network.blank[node], network.values[node], mechanism.strays())
    disturbed = mechanism.disturbed(np.arange(len(strays))) > _SUSPECT
    return disturbed & (np.sign(strays) == np.sign(strays[row]))
