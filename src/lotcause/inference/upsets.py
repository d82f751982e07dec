"""Times when much of a plant is off at once, as when a fault goes round its control loops.

The network's links hold near normal operation, and no longer tell cause from effect there. What is
left is who moved first, if the start was sudden, and otherwise who is farthest out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.network import Network
from lotcause.inference.timeline import LONGEST_DELAY
from lotcause.inference.variables import Number

_BROKEN, _OFF, _JUMP = 2.5, 4.0, 6.0  # standard deviations
_MANY = 4, 0.08  # mechanisms, and as a part of all that drift
_SHORTEST = 10  # batches
_TOGETHER = 0.5
_FEW, _BY_CHANCE = 3, 0.02
_SHARPNESS = 6


@dataclass(frozen=True)
class Upset:
    start: int
    end: int
    members: Mask
    """The variables that take part."""
    first_moves: Floats | None
    """How far out each was as it began; None if it came on slowly."""


class Upsets:
    def __init__(self, network: Network, *, ordered: bool) -> None:
        self._network = network
        self._stretch = np.array(
            [v.stretch if isinstance(v, Number) else 0 for v in network.variables]
        )
        own_minds = (own for own in network.mechanisms.items() if own[0] not in network.leaders)
        self._drifting = [node for node, own in own_minds if own.level is not None]
        self._found: list[Upset] = []
        if ordered and len(self._drifting) >= _MANY[0]:
            self._found = [*self._wide(), *self._in_step()]

    @cached_property
    def _strays(self) -> dict[int, Floats]:
        return {node: np.abs(own.strays()) for node, own in self._network.mechanisms.items()}

    def suspects(self, row: int, probability: Floats) -> Floats | None:
        """For a defect in an upset, each variable's chance of being where it began.

        `probability` is the network's. A fault that it finds outside the upset stands.
        """
        for upset in self._found:
            during = upset.start <= row < upset.end + LONGEST_DELAY
            if during and probability[~upset.members].max(initial=0) < 0.5:
                sizes = upset.first_moves
                if sizes is None:
                    so_far = self._sizes(slice(upset.start, min(row + 1, upset.end)))
                    sizes = so_far[:, -_SHORTEST:].mean(axis=1) * upset.members
                return sizes**_SHARPNESS / ((sizes**_SHARPNESS).sum() + 1e-9)
        return None

    def _sizes(self, rows: slice) -> Floats:
        """How far out each variable was, as far as that is not just what its parents foretell."""
        sizes = np.nan_to_num(np.abs(self._network.values[:, rows]) * self._stretch[:, None])
        for node, strays in self._strays.items():
            sizes[node] = np.minimum(sizes[node], strays[rows])
        return sizes

    def _upset(self, start: int, end: int, nodes: Indices | slice) -> Upset:
        members = np.zeros(len(self._stretch), bool)
        members[nodes] = True
        first = self._sizes(slice(start, start + 2)).min(axis=1) * members
        return Upset(start, end, members, first if first.max() >= _JUMP else None)

    def _is_off(self, node: int) -> Mask:
        return np.abs(self._network.values[node]) * self._stretch[node] > _OFF

    def _wide(self) -> Iterator[Upset]:
        """The times at which many mechanisms are broken."""
        off = np.sum([self._is_off(node) for node in self._network.mechanisms], axis=0)
        # One fault that the links carry far and wide breaks one mechanism, and is no upset.
        broken = np.sum([self._strays[node] > _OFF for node in self._drifting], axis=0)
        needed = max(_MANY[0], _MANY[1] * len(self._drifting)) + 2 * np.median(broken)
        wide = _running_median(np.minimum(off, broken), 2 * _SHORTEST + 1) >= needed
        stirring = _running_median(off, 3) > np.median(off)
        for start, end in _spans(wide | stirring):
            # Faults that merely overlap do not come and go together.
            if wide[start:end].sum() >= max(_SHORTEST, _TOGETHER * (end - start)):
                yield self._upset(start, end, slice(None))

    def _in_step(self) -> Iterator[Upset]:
        """The times at which a few break and mend together, more than chance would have."""
        spells = sorted(
            (start, end, node, np.median(self._strays[node][start:end]) > _BROKEN)
            for node in self._drifting
            for start, end in _spans(_running_median(self._is_off(node), _SHORTEST - 1) > 0.5)
            if end - start >= _SHORTEST
        )
        starts, ends, nodes, are_broken = np.array(spells, np.intp).reshape(-1, 4).T
        done = 0
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            along = (starts >= start) & (starts <= start + LONGEST_DELAY)
            count = are_broken[along & (np.abs(ends - end) <= LONGEST_DELAY)].sum()
            expected = (are_broken.sum() - count) * LONGEST_DELAY / len(self._network.good)
            if start >= done and count >= _FEW and expected ** (count - 1) < _BY_CHANCE:
                yield self._upset(start, end, nodes[(starts >= start) & (starts < end)])
                done = end


def _spans(held: Mask) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(held, prepend=0, append=0)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _running_median(counts: Floats | Mask, size: int) -> Floats:
    return pd.Series(counts).rolling(size, center=True, min_periods=1).median().to_numpy()
