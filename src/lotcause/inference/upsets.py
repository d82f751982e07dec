"""Times when much of a plant is off at once, as when a fault goes round its control loops.

The network's links hold near normal operation, and no longer tell cause from effect there. What is
left is who moved first, if the start was sudden, and otherwise who is farthest out.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats
from lotcause.inference.network import Network
from lotcause.inference.timeline import LONGEST_DELAY
from lotcause.inference.variables import Number

_OFF, _JUMP = 4.0, 6.0  # standard deviations
_MANY = 4, 0.08  # mechanisms, and as a part of all that drift
_SHORTEST = 10  # batches
_TOGETHER = 0.5
_SHARPNESS = 6


@dataclass(frozen=True)
class Upset:
    start: int
    end: int
    first_moves: Floats | None
    """How far out each variable was as it began; None if it came on slowly."""


class Upsets:
    def __init__(self, network: Network, *, ordered: bool) -> None:
        self._network = network
        self._stretch = np.array(
            [v.stretch if isinstance(v, Number) else 0 for v in network.variables]
        )
        self._strays = {n: np.abs(own.strays()) for n, own in network.mechanisms.items()}
        self._found = self._find() if ordered and len(network.mechanisms) > _MANY[0] else []

    def suspects(self, row: int) -> Floats | None:
        """For a batch made in an upset, each variable's chance of being where it began."""
        for upset in self._found:
            if upset.start <= row < upset.end + LONGEST_DELAY:
                sizes = upset.first_moves
                if sizes is None:
                    sizes = self._sizes(slice(upset.start, min(row + 1, upset.end)))[
                        :, -_SHORTEST:
                    ].mean(axis=1)
                return sizes**_SHARPNESS / ((sizes**_SHARPNESS).sum() + 1e-9)
        return None

    def _sizes(self, rows: slice) -> Floats:
        """How far out each variable was, as far as that is not just what its parents foretell."""
        sizes = np.nan_to_num(np.abs(self._network.values[:, rows]) * self._stretch[:, None])
        for node, strays in self._strays.items():
            sizes[node] = np.minimum(sizes[node], strays[rows])
        return sizes

    def _find(self) -> list[Upset]:
        network = self._network
        own_minds = (own for n, own in network.mechanisms.items() if n not in network.leaders)
        drifting = [own for own in own_minds if own.level is not None]
        if len(drifting) < _MANY[0]:
            return []
        off = np.zeros(len(network.good))
        for node in network.mechanisms:
            off += np.abs(network.values[node]) * self._stretch[node] > _OFF
        # One fault that the links carry far and wide breaks one mechanism, and is no upset.
        broken = np.sum([np.abs(own.strays()) > _OFF for own in drifting], axis=0)
        needed = max(_MANY[0], _MANY[1] * len(drifting)) + 2 * np.median(broken)
        wide = _running_median(np.minimum(off, broken), 2 * _SHORTEST + 1) >= needed
        stirring = _running_median(off, 3) > np.median(off)
        found = []
        for start, end in np.flatnonzero(np.diff(wide | stirring, prepend=0, append=0)).reshape(
            -1, 2
        ):
            # Faults that merely overlap do not come and go together.
            if wide[start:end].sum() >= max(_SHORTEST, _TOGETHER * (end - start)):
                first = self._sizes(slice(start, start + 2)).min(axis=1)
                found.append(Upset(int(start), int(end), first if first.max() >= _JUMP else None))
        return found


def _running_median(counts: Floats, size: int) -> Floats:
    return pd.Series(counts).rolling(size, center=True, min_periods=1).median().to_numpy()
