"""Screens columns by their correlation with the quality, in ways that see a peak too."""

import numpy as np
from scipy.special import stdtrit

from lotcause.learn.arrays import Floats

FEWEST_KEPT = 24  # up to this many, none is dropped: some columns tell only in company
MOST_KEPT = 48
_FALSE_PASSES = 0.1  # how many columns of pure noise pass each test, on average
_MOST_BY_SPREAD = 4
_ROUNDING = 1e-8


def screen(x: Floats, y: Floats) -> tuple[list[int], int]:
    """The columns to keep, best first, and how many of them tell more than chance would.

    A column counts by its value or by its distance from its median, since a setting at its optimum
    has no slope. Each is judged on what those before it leave unexplained, so that fifty copies of
    one reading do not crowd out the second cause.
    """
    rows, count = x.shape
    views = _unit(np.hstack([x, np.abs(x - np.median(x, axis=0))]))
    left = _unit(y[:, None])[:, 0]
    alone = np.abs(left @ views).reshape(2, count).max(axis=0)
    basis, unspanned = np.empty((rows, 0)), np.ones(2 * count)
    telling: list[int] = []
    partial = alone
    while len(telling) < MOST_KEPT and (free := rows - 2 - basis.shape[1]) > 0:
        lengths = np.sqrt(np.maximum(unspanned, _ROUNDING) * max(left @ left, _ROUNDING))
        partial = (np.abs(left @ views) / lengths).reshape(2, count).max(axis=0)
        partial[telling] = 0
        if partial.max() < _by_chance(free, count):
            break
        telling.append(best := int(partial.argmax()))
        for view in views[:, [best, count + best]].T:
            new = view - basis @ (view @ basis)
            if new @ new > _ROUNDING:
                new /= np.linalg.norm(new)
                basis = np.column_stack([basis, new])
                left = left - new * (new @ left)
                unspanned -= (new @ views) ** 2

    # A column that acts only together with another shows in the size of what is left.
    by_spread = np.abs(_unit(np.abs(left)[:, None])[:, 0] @ views).reshape(2, count).max(axis=0)
    by_spread[telling] = 0
    widening = np.argsort(-by_spread, kind="stable")[:_MOST_BY_SPREAD]
    telling += widening[by_spread[widening] > _by_chance(max(rows - 2, 1), count)].tolist()
    others = np.argsort(-np.maximum(alone, partial), kind="stable").tolist()
    kept = list(dict.fromkeys(telling + others))[: min(max(len(telling), FEWEST_KEPT), MOST_KEPT)]
    return kept, min(max(len(telling), 1), MOST_KEPT)


def _unit(x: Floats) -> Floats:
    """Centred columns of length one, whose products are correlations."""
    x = x - x.mean(axis=0)
    return x / np.maximum(np.linalg.norm(x, axis=0), _ROUNDING)


def _by_chance(free: int, columns: int) -> float:
    t = stdtrit(free, _FALSE_PASSES / (4 * columns))  # two views, and two signs
    return float(abs(t) / np.sqrt(free + t**2))
