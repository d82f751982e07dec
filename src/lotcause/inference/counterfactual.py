"""Makes batches again without each parameter's own residual, and follows the change downstream."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.effects import LevelTable
from lotcause.inference.mechanism import Response
from lotcause.inference.network import Network

QUALITY = -1


@dataclass(frozen=True)
class _Reach:
    """What one node would do, were each of `sources` mended: sources by batches."""

    sources: Indices
    change: Floats
    via: Indices
    """The parent that brings most of the change."""


class Remake:
    def __init__(
        self,
        network: Network,
        response: Response,
        values: Floats,
        residuals: Floats,
        classes: Indices,
    ) -> None:
        self._values, self._classes = values, classes
        self._reach: dict[int, _Reach] = {}
        upstream = ancestors(network, response)
        for node in network.order:
            if node in upstream:
                mechanism = network.mechanisms.get(node)
                own = mechanism.response if mechanism else Response({})
                self._reach[node] = self._follow(node, own, -residuals[node])
        self._reach[QUALITY] = reach = self._follow(QUALITY, response, np.zeros(len(classes)))
        self.effects = np.zeros((len(network.variables), len(classes)))
        """What each variable's own residual adds to the quality."""
        self.effects[reach.sources[1:]] = -reach.change[1:]

    def path(self, source: int, batch: int) -> list[int]:
        """The strongest way from `source` to the quality; empty if there is none."""
        path = [QUALITY]
        while path[-1] != source:
            reach = self._reach[path[-1]]
            place = int(np.searchsorted(reach.sources, source))
            if place == len(reach.sources) or reach.sources[place] != source:
                return []
            path.append(int(reach.via[place, batch]))
        return path[:0:-1]

    def _follow(self, node: int, response: Response, mended: Floats) -> _Reach:
        inherited = [self._reach[parent].sources for parent in response.effects]
        sources = np.unique(np.concatenate([[node], *inherited]))
        change = np.zeros((len(sources), len(mended)))
        change[np.searchsorted(sources, node)] = mended
        parts = []
        for parent, effect in response.effects.items():
            reach, now = self._reach[parent], self._values[parent]
            before = effect(now, self._classes)
            # A category is mended to its class's usual mix, which has no effect.
            after = (
                0 if isinstance(effect, LevelTable) else effect(now + reach.change, self._classes)
            )
            places = np.searchsorted(sources, reach.sources)
            parts.append((parent, places, after - before))
            change[places] += after - before
        via, most = np.zeros(change.shape, np.intp), np.full(change.shape, -np.inf)
        for parent, places, part in parts:
            along = part * np.sign(change[places])
            via[places] = np.where(along > most[places], parent, via[places])
            most[places] = np.maximum(along, most[places])
        return _Reach(sources, change, via)


def ancestors(network: Network, response: Response) -> set[int]:
    found = set(response.effects)
    for node in reversed(network.mechanisms):
        if node in found:
            found.update(network.mechanisms[node].response.effects)
    return found
