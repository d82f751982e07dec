"""The probability of each cause of one defect: the network's, the drivers', and their doubts."""

from collections import defaultdict

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.attribution import Attribution
from lotcause.inference.calibration import rate
from lotcause.inference.drivers.causes import DriverCauses, Weighed
from lotcause.inference.drivers.features import Features
from lotcause.inference.effects import ORDINARY
from lotcause.inference.upsets import Upsets
from lotcause.schema.batches import DEFECT_STATES
from lotcause.schema.ontology import UNEXPLAINED

_WORTH_TURNING = 0.05
_AS_LIKELY = 0.2
_MANY_DEFECTS, _OFTEN, _MOSTLY = 10, 0.1, 0.7


class Scales:
    """For the defects of one quality. Causes are known by their place in `names`."""

    def __init__(self, features: Features, quality: str, results: pd.DataFrame) -> None:
        self._network = network = features.network
        # A parent lot, or a column that only has blanks to show, is no variable of the network.
        others = [name for name in features.parameters if name not in features.nodes]
        self.names = [*features.nodes, *others, UNEXPLAINED]
        self.places = {name: node for node, name in enumerate(self.names)}
        self.drivers = DriverCauses(features, quality, self.places, results)
        self.twin_of = np.arange(len(self.names))
        for leader, follower in network.twins:
            self.twin_of[follower] = self.twin_of[leader]
        self._turnable: dict[int, dict[int, float]] = defaultdict(dict)
        for parent, child, doubt in network.turnable:
            self._turnable[parent][child] = doubt
        self._loops: dict[int, list[int]] = defaultdict(list)
        for parent, child in network.loops:
            self._loops[parent].append(child)
        self._of_class = _due_to_class(network.classes.of_batch, results["state"])
        self._upsets = Upsets(network, ordered=features.history.plant.is_ordered)

    def weigh(self, attribution: Attribution, place: int, row: int, lift: Floats) -> Weighed:
        twin_of, count = self.twin_of, len(self._network.variables)
        probability, share = np.zeros((2, len(twin_of)))
        for own, found in ((probability, attribution.probability), (share, attribution.share)):
            own[:count], own[-1] = found[:-1, place], found[-1, place]
        of_group = np.minimum(np.bincount(twin_of, probability), probability.max())
        weighed = Weighed(
            probability=(of_group / np.maximum(np.bincount(twin_of), 1))[twin_of],
            share=np.bincount(twin_of, share)[twin_of],
            twin_of=twin_of.copy(),
            leads=np.zeros(len(twin_of)),
        )
        self.drivers.weigh(row, weighed, lift)
        left = self._of_class[row] * np.prod(
            1 - np.maximum(weighed.probability, weighed.leads)[:-1]
        )
        weighed.probability[-1] = max(weighed.probability[-1], left)
        if (suspects := self._upsets.suspects(row, weighed.probability[:count])) is not None:
            self._blame_first_movers(suspects * np.exp(lift[:count]), weighed)
        else:
            for parent in np.flatnonzero(weighed.probability[:count] > _WORTH_TURNING).tolist():
                # A region's own stand-ins have been weighed, and its harm needs no fault upstream.
                rule, name = weighed.findings.get(parent), self.names[parent]
                is_own = rule and rule.is_established and name in rule.blame.keys() - rule.pushers
                if not is_own or max(self._turnable.get(parent, {}).values(), default=0) > 0.5:
                    self._turn(parent, row, weighed)
        return weighed

    def _turn(self, parent: int, row: int, weighed: Weighed) -> None:
        """Were a link the other way round, a child that moved with the cause would be the cause."""
        sizes, had = np.abs(self._network.values[:, row]), weighed.probability[parent]
        doubts = {c: d for c, d in self._turnable.get(parent, {}).items() if sizes[c] > ORDINARY}
        # In a loop each moves the other, and a fault shows most where it began.
        for child in self._loops.get(parent, ()):
            doubts[child] = rate("loop") if sizes[child] > sizes[parent] else 0.0
        odds = {child: doubt / (1.001 - doubt) for child, doubt in doubts.items()}
        weighed.probability[parent] /= (total := 1 + sum(odds.values()))
        for child, own in odds.items():
            weighed.probability[child] += (1 - weighed.probability[child]) * had * own / total
            if own / total > _AS_LIKELY:
                weighed.twin_of[child] = weighed.twin_of[parent]
                weighed.share[child] = max(weighed.share[[child, parent]])
            if had * own / total >= weighed.probability[child] / 2:
                weighed.turned[child] = parent

    def _blame_first_movers(self, suspects: Floats, weighed: Weighed) -> None:
        suspects, belief = suspects / (suspects.sum() + 1e-9), rate("upset")
        weighed.probability *= (1 - belief) / max(weighed.probability.sum(), 1)
        weighed.probability[: len(suspects)] += belief * suspects
        weighed.share[:], weighed.leads[:] = 0, 0
        weighed.twin_of = np.arange(len(weighed.twin_of))
        weighed.twin_of[np.flatnonzero(suspects > _AS_LIKELY)] = suspects.argmax()
        weighed.findings.clear()
        weighed.in_upset = True


def _due_to_class(classes: Indices, states: pd.Series) -> Floats:
    """For a batch of a class that fails far more often than the rest, the attributable fraction.

    Whatever is wrong with that class is the same in all its batches, so no record can show it.
    """
    failed, tested = (
        np.bincount(classes, own) for own in (states.isin(DEFECT_STATES), states.notna())
    )
    own, others = failed / tested.clip(1), (failed.sum() - failed + 1) / (tested.sum() - tested + 1)
    fraction = 1 - others / own.clip(_OFTEN)
    return (fraction * ((failed >= _MANY_DEFECTS) & (own >= _OFTEN) & (fraction > _MOSTLY)))[
        classes
    ]
