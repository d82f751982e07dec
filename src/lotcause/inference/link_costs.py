"""The negative log likelihood of a number given some others, under the best of a few link shapes.

A residual is normal noise or a rare fault. Links saturate, run away or have an optimum, and a shape
that fits leaves no residual that looks like a fault.
"""

import math
from collections.abc import Callable

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask

FAR = 4.0  # standard deviations

_EVERYDAY = 2.0
_FAULT_RATE, _FAULT_SPREAD = 0.004, 8.0
_RELATIVE_ERRORS = (0.08, 0.35)
_TAILS: tuple[Callable[[Floats], Floats], ...] = (
    lambda excess: excess,
    lambda excess: 0.6 * np.tanh(excess),
    lambda excess: 3 * np.tanh(excess / 3),
    lambda excess: excess + excess**2 / 12,
    lambda excess: excess + excess**2 / 6 + excess**3 / 60,
    lambda excess: excess + excess**2 / 2 + excess**3 / 15,
)
_KNEES, _PAST_THE_KNEES = (1.2, 1.6, 2.0, 2.4), 3.0
_FEWEST_STEEP = 8
_LOUD = 1.0  # what the everyday line misses, over the parent's own distance
_GROWS = 0.7  # a rank correlation
_BEND_COSTS = np.array([0, *[5.0] * (len(_TAILS) - 1)])


class LinkCosts:
    """Rows of `values` are in everyday standard deviations."""

    def __init__(self, values: Floats) -> None:
        self.values, self._per_shape = values, 2 * math.log(values.shape[1])
        self._in_tail = np.abs(self.values) > _EVERYDAY + 0.5
        self._bends = self.values.clip(-FAR, FAR) ** 2 - 1
        self._far_sides = [
            [
                (side, rows)
                for side in (1, -1)
                if len(rows := np.flatnonzero(side * own > _PAST_THE_KNEES)) >= _FEWEST_STEEP
            ]
            for own in self.values
        ]

    def best(self, node: int, parents: Indices, slopes: Floats) -> float:
        """`slopes` are those of everyday batches."""
        residuals, in_tail = (
            self.values[node] - slopes @ self.values[parents],
            self._any_in_tail(parents),
        )
        centre, spread = _noise(residuals, in_tail)
        residuals -= centre
        if not len(parents):
            return float(_cost(residuals, spread, None))
        return min(
            self._with_tails(residuals, spread, parents, slopes),
            self._with_optimum(residuals, spread, parents, slopes),
            *(self._steep(residuals, parent) for parent in parents),
        )

    def _any_in_tail(self, parents: Indices) -> Mask:
        return np.asarray(self._in_tail[parents].any(axis=0))

    def _with_optimum(
        self, residuals: Floats, spread: float, parents: Indices, slopes: Floats
    ) -> float:
        """Their cost if one link bends within the everyday range."""
        in_tail = self._any_in_tail(parents)
        bends = self._bends[parents] * (~in_tail & (np.abs(residuals) < FAR * spread))
        sums, sizes = bends @ residuals, np.einsum("ij,ij->i", bends, bends) + 1e-9
        best = int((gains := sums**2 / sizes / spread**2 / 2).argmax())
        if gains[best] <= self._per_shape:
            return np.inf
        bent = residuals - sums[best] / sizes[best] * self._bends[parents[best]]
        centre, spread = _noise(bent, in_tail)
        return self._with_tails(bent - centre, spread, parents, slopes) + self._per_shape

    def _steep(self, residuals: Floats, parent: int) -> float:
        """Their cost if the link runs away past a knee, as a loud symptom of a mild fault does."""
        best = np.inf
        for side, rows in self._far_sides[parent]:
            values = side * self.values[parent]
            missed = np.median(residuals[rows] / values[rows])
            # A gauge at the end of its scale would pass for the mild fault, but it shows no sizes.
            if abs(missed) < _LOUD or abs(_spearman(values[rows], residuals[rows])) < _GROWS:
                continue
            for knee in _KNEES:
                rise = (values - knee).clip(0) ** 1.5
                effects = np.median(residuals[rows] / rise[rows]) * rise
                centre, spread = _noise(left := residuals - effects, rise > 0)
                best = min(best, float(_cost(left - centre, spread, effects**2)))
        return best + self._per_shape

    def _with_tails(
        self, residuals: Floats, spread: float, parents: Indices, slopes: Floats
    ) -> float:
        """Their cost, once each parent's tails take the shape that fits best."""
        in_tail = self._any_in_tail(parents)
        cost = _cost(residuals[~in_tail], spread, None)
        tails = self.values[parents][:, in_tail]
        excess = np.abs(tails) - np.abs(tails).clip(max=_EVERYDAY)
        # Shapes by parents by batches: each parent's effect beyond its everyday one.
        shapes = np.array([shape(excess) for shape in _TAILS]) * np.sign(tails) * slopes[:, None]
        effects, left = shapes[0].copy(), residuals[in_tail] + shapes[0].sum(axis=0)
        best = np.inf
        for place, own in enumerate(shapes.swapaxes(0, 1)):
            effects[place] = 0
            squares = (effects**2).sum(axis=0) + np.maximum(own**2, own[0] ** 2 / 4)
            costs = _cost(left - effects.sum(axis=0) - own, spread, squares) + _BEND_COSTS
            effects[place], best = own[costs.argmin()], costs.min()
            cost += _BEND_COSTS[costs.argmin()] * (place + 1 < len(parents))
        return float(cost + best)


def _spearman(one: Floats, other: Floats) -> float:
    ranks = np.array([one, other]).argsort().argsort()
    return float(np.corrcoef(ranks[0], ranks[1])[0, 1])


def _noise(residuals: Floats, in_tail: Mask) -> tuple[float, float]:
    """The centre and spread of those outside the tails, without the faults."""
    calm = residuals[~in_tail] if np.count_nonzero(~in_tail) > 10 else residuals
    centre, spread = calm.clip(-FAR, FAR).mean(), calm.std() + 1e-3
    for _ in range(3):
        kept = calm[np.abs(calm - centre) < FAR * spread]
        centre, spread = kept.mean(), kept.std() + 1e-3
    return centre, spread


def _cost(residuals: Floats, spread: float, squared_effects: Floats | None) -> Floats:
    """Along the last axis."""
    if squared_effects is None:
        density = np.exp(np.maximum(residuals**2 / (-2 * spread**2), -50)) / spread
    else:
        variances = (spread**2 + error**2 * squared_effects for error in _RELATIVE_ERRORS)
        parts = (np.exp(np.maximum(residuals**2 / (-2 * v), -50)) / np.sqrt(v) for v in variances)
        density = np.add(*parts) / 2
    width = _FAULT_SPREAD * spread
    fault = _FAULT_RATE * math.sqrt(2 / math.pi) / width / (1 + (residuals / width) ** 2)
    return -np.log(density + fault).sum(axis=-1)
