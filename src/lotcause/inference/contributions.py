"""What each parameter's own residual adds to a quality, now and from earlier batches."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.counterfactual import Remake
from lotcause.inference.feedback import answers
from lotcause.inference.mechanism import Response
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.scene import Scene


@dataclass(frozen=True)
class _Delay:
    scene: Scene
    remake: Remake
    sudden: Floats
    slow: Floats


class Contributions:
    """Matrices are variables by copies of batches, as in a Scene, with no row for the quality."""

    def __init__(self, network: Network, outcome: Outcome, rows: Indices) -> None:
        parts = outcome.by_delay(len(network.variables))
        self._delays = [
            _contribute(network, Scene(network, outcome, rows, delay), response)
            for delay, response in parts.items()
        ]
        self._lags = np.array(list(parts), np.intp)
        self.now = self._delays[0].scene
        self.sudden = np.sum([delay.sudden for delay in self._delays], axis=0)
        """The effect of what was new in the batch."""
        self.slow = np.sum([delay.slow for delay in self._delays], axis=0)
        """The effect of the level that it had drifted or jumped to."""
        sizes = [np.abs(delay.sudden + delay.slow) for delay in self._delays]
        self._strongest = np.argmax(sizes, axis=0)
        self.disturbed = self._when_strongest([d.scene.sudden[:-1] for d in self._delays])
        self.shifted = self._when_strongest([d.scene.shifted[:-1] for d in self._delays])
        self.drift = self._when_strongest(
            [(d.scene.level / d.scene.spread)[:-1] for d in self._delays]
        )
        """That level, in the variable's own spreads."""
        self._through = np.broadcast_to(np.arange(len(self.slow))[:, None], self.slow.shape).copy()
        for follower, (leader, delay) in network.leaders.items():
            self._pass_to_leader(network, follower, leader, delay)

    def moment(self, node: int, batch: int) -> tuple[Scene, int, list[int]]:
        """Where a variable acted most on a batch: the scene, its column there, and the path."""
        copies = slice(batch * self.now.copies, (batch + 1) * self.now.copies)
        column = copies.start + int(
            np.abs(self.sudden[node, copies] + self.slow[node, copies]).argmax()
        )
        through = int(self._through[node, column])
        delay = self._delays[self._strongest[through, column]]
        path = delay.remake.path(through, column)
        return delay.scene, column, path if through == node else [node, *path]

    def lags(self, nodes: Indices, batches: Indices) -> Indices:
        """How many batches earlier each of `nodes` acted most on each of `batches`."""
        columns = batches * self.now.copies
        return self._lags[self._strongest[self._through[nodes, columns], columns]]

    def _when_strongest(self, by_delay: list[Floats]) -> Floats:
        return np.take_along_axis(np.array(by_delay), self._strongest[None], axis=0)[0]

    def _pass_to_leader(self, network: Network, follower: int, leader: int, delay: int) -> None:
        """A controller that answers a disturbed reading is a symptom of it."""
        acted = np.array([d.scene.rows for d in self._delays])
        rows = acted[self._strongest[follower], np.arange(acted.shape[1])]
        answering = answers(network.mechanisms[follower], network.mechanisms[leader], delay, rows)
        passed = answering * (self.sudden[follower] + self.slow[follower])
        leads = np.abs(passed) > np.abs(self.sudden[leader] + self.slow[leader])
        self._through[leader, leads] = follower
        self.slow[leader] += passed
        self.shifted[leader] = np.maximum(self.shifted[leader], answering * leads)
        self.drift[leader, leads] = self.drift[follower, leads]
        self.sudden[follower] *= 1 - answering
        self.slow[follower] *= 1 - answering


def _contribute(network: Network, scene: Scene, response: Response) -> _Delay:
    def remake(residuals: Floats) -> Remake:
        return Remake(network, response, scene.values, residuals, scene.classes)

    sudden = remake(scene.values - scene.mean)
    if not scene.level[:-1].any():
        return _Delay(scene, sudden, sudden.effects, np.zeros_like(sudden.effects))
    whole = remake(scene.values - scene.mean + scene.level)
    return _Delay(scene, whole, sudden.effects, whole.effects - sudden.effects)
