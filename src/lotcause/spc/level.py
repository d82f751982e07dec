"""Tells shifts and trends from autocorrelation, which they would otherwise pass for."""

import math

import numpy as np

from lotcause.spc.constants import Floats
from lotcause.spc.serial import lag_one

_MOST_CHANGES = 12
_POINTS_PER_CHANGE = 6


def without_changes(values: Floats, penalty: float) -> tuple[Floats, int]:
    """The values less their level, and how many steps and ramps that level has.

    Changes are added one at a time. They are kept only if they predict the next value better than
    autocorrelation alone does, by `penalty` each in twice the log-likelihood.
    """
    count = len(values)
    lengths = np.arange(count, 0, -1.0)
    # For a step and a ramp from each point on: the part of its square that is not yet fitted.
    whole = np.stack([lengths, lengths * (lengths + 1) * (2 * lengths + 1) / 6])
    basis = [np.full(count, count**-0.5)]
    free = whole - _products(basis[0]) ** 2
    rest = values - values.mean()
    best = (_surprise(rest), 0, rest)
    for changes in range(1, min(_MOST_CHANGES, count // _POINTS_PER_CHANGE) + 1):
        gains = _products(rest) ** 2 / np.where(free > 1e-9 * whole, free, np.inf)
        is_ramp, start = divmod(int(gains.argmax()), count)
        shape = np.maximum(np.arange(count) - start + 1.0, 0)
        shape = shape if is_ramp else np.sign(shape)
        for earlier in basis:
            shape -= (shape @ earlier) * earlier
        if gains.max() <= 1e-12 * (best[2] @ best[2]):
            break
        basis.append(shape / np.linalg.norm(shape))
        free -= _products(basis[-1]) ** 2
        rest = rest - (rest @ basis[-1]) * basis[-1]
        if (score := _surprise(rest) + penalty * changes) < best[0]:
            best = (score, changes, rest)
    return best[2], best[1]


def _products(values: Floats) -> Floats:
    """With the step, and with the ramp, that starts at each point."""
    steps = np.cumsum(values[::-1])
    return np.stack([steps[::-1], np.cumsum(steps)[::-1]])


def _surprise(rest: Floats) -> float:
    unforeseen = (rest @ rest) * (1 - max(lag_one(rest), 0.0) ** 2)
    return len(rest) * math.log(max(float(unforeseen), 1e-300))
