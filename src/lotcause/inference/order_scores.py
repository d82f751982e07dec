"""How well one number is foretold by some others: the score that an order of parameters sums.

Parents are chosen, and their slopes fitted, on everyday batches. The cost is the negative log
likelihood of all batches, with BIC's penalty. The right direction leaves one lone excursion for
each fault, and the wrong one two.
"""

import math
from functools import cache

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.link_costs import FAR, LinkCosts

_MOST_NEIGHBOURS = 12
_RELATED_SIGMAS = 3.5
_MOST_FAR, _MOST_OTHERS = 2500, 2500  # batches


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
        self._links = LinkCosts(self.values)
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
        prior = self._per_link * len(parents) + self._penalty[parents, node].sum()
        return float(prior + self._links.best(node, parents, slopes))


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
