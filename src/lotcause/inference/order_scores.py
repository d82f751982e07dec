"""How well one number is foretold by some others: the score that an order of parameters sums.

Parents are chosen, and their slopes fitted, on everyday batches. The cost is the negative log
likelihood of all batches, with BIC's penalty. A residual is normal noise or a rare fault. Where a
parent is far out, its effect takes the best of a few shapes, since links saturate and run away.
So the right direction leaves one lone excursion, and the wrong one two.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask

FAR = 4.0  # standard deviations

_MOST_NEIGHBOURS = 12
_RELATED_SIGMAS = 3.5
_MOST_FAR, _MOST_OTHERS = 2500, 2500  # batches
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
_GROWS = 0.7
_BEND_COSTS = np.array([0, *[5.0] * (len(_TAILS) - 1)])


class OrderScores:
    """Sets of rows are bit masks. `penalty[a, b]` is what it costs to make a a parent of b."""

    def __init__(self, values: Floats, penalty: Floats) -> None:
        values = standardised(values)
        is_far = (np.abs(values) > FAR).any(axis=0)
        parts = zip((is_far, ~is_far), (_MOST_FAR, _MOST_OTHERS), strict=True)
        kept = [
            rows[:: len(rows) // most + 1] for own, most in parts for rows in [np.flatnonzero(own)]
        ]
        self.values = values[:, np.concatenate(kept)]
        self.far = np.abs(self.values) > FAR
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
        self._penalty, self._per_link = penalty, math.log(self.values.shape[1])
        self.neighbours = self._neighbours()
        self.parents = cache(self._parents)
        self.fit = cache(self._fit)
        self._covariance = cache(self._everyday_covariance)

    def cost(self, node: int, before: int) -> float:
        """`before` holds the neighbours that precede it."""
        return self.fit(node, self.parents(node, before))

    def _neighbours(self) -> list[Indices]:
        """Those that it may be linked with: by partial correlation, and the closest outright."""
        count, batches = self.values.shape
        clipped = self.values.clip(-FAR, FAR)
        clipped -= clipped.mean(axis=1, keepdims=True)
        clipped /= clipped.std(axis=1, keepdims=True) + 1e-9
        correlation = clipped @ clipped.T / batches
        precision = np.linalg.inv(correlation + (0.003 + (count / batches) ** 2) * np.eye(count))
        partial = np.abs(precision) / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
        related = np.zeros((count, count), bool)
        for sizes, most in ((partial, _MOST_NEIGHBOURS - 3), (np.abs(correlation), 3)):
            np.fill_diagonal(sizes, 0)
            closest = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1) < most
            related |= closest & (sizes > _RELATED_SIGMAS / math.sqrt(batches))
        return [np.flatnonzero(own) for own in related | related.T]

    def _everyday_covariance(self, node: int) -> tuple[Floats, int]:
        """Of its neighbours and, last, itself; and over how many batches."""
        family = np.append(self.neighbours[node], node)
        everyday = ~self.far[family].any(axis=0)
        values = self.values[family].clip(-FAR, FAR)
        values = values[:, everyday] if everyday.mean() > 0.3 else values
        return np.atleast_2d(np.cov(values)) + 1e-6 * np.eye(len(family)), values.shape[1]

    def _parents(self, node: int, before: int) -> tuple[int, ...]:
        """By forward selection and backward elimination, as places among its neighbours."""
        (whole, batches), near = self._covariance(node), self.neighbours[node].tolist()
        allowed = [at for at, other in enumerate(near) if before >> other & 1]
        allowed = [at for at in allowed if self._penalty[near[at], node] < np.inf]
        needed, chosen = -math.expm1(-2 * self._per_link / batches), []
        left = whole[np.ix_([*allowed, -1], [*allowed, -1])]
        for _ in allowed:
            gains = left[-1, :-1] ** 2 / (left.diagonal()[:-1] + 1e-9)
            if gains[best := int(gains.argmax())] <= needed * left[-1, -1]:
                break
            chosen.append(allowed[best])
            left = left - np.outer(left[best], left[best] / left[best, best])
        while len(chosen) > 1:
            inverse, reach = np.linalg.inv(whole[np.ix_(chosen, chosen)]), whole[chosen, -1]
            slopes = inverse @ reach
            losses = slopes**2 / inverse.diagonal()
            if losses.min() > needed * (whole[-1, -1] - slopes @ reach):
                break
            del chosen[int(losses.argmin())]
        return tuple(sorted(chosen))

    def _fit(self, node: int, places: tuple[int, ...]) -> float:
        whole, parents = self._covariance(node)[0], self.neighbours[node][list(places)]
        slopes = np.linalg.solve(whole[np.ix_(places, places)], whole[list(places), -1])
        residuals = self.values[node] - slopes @ self.values[parents]
        in_tail = self._any_in_tail(parents)
        centre, spread = _noise(residuals, in_tail)
        cost = self._per_link * len(parents) + self._penalty[parents, node].sum()
        if not len(parents):
            return float(cost + _cost(residuals - centre, spread, None))
        others = [self._steep(residuals - centre, parent) for parent in parents]
        # An optimum bends a link within the everyday range.
        bends = self._bends[parents] * (~in_tail & (np.abs(residuals - centre) < FAR * spread))
        sums, sizes = bends @ (residuals - centre), np.einsum("ij,ij->i", bends, bends) + 1e-9
        best = int((gains := sums**2 / sizes / spread**2 / 2).argmax())
        if gains[best] > 2 * self._per_link:
            bent = residuals - sums[best] / sizes[best] * self._bends[parents[best]]
            bent_centre, bent_spread = _noise(bent, in_tail)
            own = self._with_tails(bent - bent_centre, bent_spread, parents, slopes)
            others.append(own + 2 * self._per_link)
        return float(
            cost + min(self._with_tails(residuals - centre, spread, parents, slopes), *others)
        )

    def _any_in_tail(self, parents: Indices) -> Mask:
        return np.asarray(self._in_tail[parents].any(axis=0))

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
        return best + 2 * self._per_link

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


def standardised(values: Floats) -> Floats:
    """Each row from its median, in everyday standard deviations."""
    values = values - np.median(values, axis=1, keepdims=True)
    return values / _trimmed_spread(values)[:, None]


def _trimmed_spread(values: Floats) -> Floats:
    """The standard deviation along the last axis, about 0, of the values that are not far out."""
    squares = values**2
    variance = np.minimum(squares, 100 * np.median(squares, axis=-1, keepdims=True) + 1e-4).mean(
        axis=-1
    )
    for _ in range(3):
        kept = squares < (FAR**2 * variance)[..., None]
        variance = (squares * kept).sum(axis=-1) / np.maximum(kept.sum(axis=-1), 1) + 1e-6
    return np.sqrt(variance)
