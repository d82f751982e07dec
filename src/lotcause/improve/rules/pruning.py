"""Refits each branch of a tree by itself, since the tree's first splits had to serve them all."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lotcause.improve.rules.examples import NOTHING, Examples
from lotcause.improve.rules.tree import FEWEST_IN_A_LEAF, Branch
from lotcause.inference.arrays import Floats, Indices, Mask

_PASSES = 3
# A sample is worth about a half. A bound or a branch must settle three of them, and a share of the
# events that keeps rules few however long the log is.
_LEAST_WORTH, _LEAST_BOUND, _LEAST_BRANCH = 1.25, 0.002, 0.0075


class Cut(NamedTuple):
    """The best place for a bound: anywhere from a value outside it to a value inside."""

    feature: int
    side: int
    outer: float
    inner: float
    worth: float
    """What it adds to its branch; 0 if that is negligible."""
    margin: float
    """A little more for a cut through empty space, which new samples are unlikely to cross."""


class Pruner:
    """Bounds are moved, swapped, added or dropped, and branches dropped, by what that does to F1.

    To first order, advice adds to F1 where its chance of being right is over half of F1.
    """

    def __init__(self, examples: Examples, features: Indices, f1: float) -> None:
        self._examples, self._cost = examples, f1 / 2
        self._weight = examples.weights.mean()
        self._events = examples.weights[examples.labels > NOTHING].sum()
        self._branches: list[Branch] = []
        self._ranked = {
            feature: np.unique(examples.values[:, feature], return_inverse=True)
            for feature in features.tolist()
        }

    def add(self, branches: Sequence[Branch]) -> None:
        self._branches += [Branch(label, dict(bounds)) for label, bounds in branches]
        for _ in range(_PASSES):
            for branch in sorted(self._branches, key=self._worth, reverse=True):
                self._refit(branch)
                if not branch.bounds or self._worth(branch) <= 0:
                    self._branches = [other for other in self._branches if other is not branch]

    def uncovered(self) -> Examples:
        covered = np.zeros(len(self._examples.labels), bool)
        for branch in self._branches:
            covered |= self._inside(branch.bounds, blank=True)
        return self._examples.chosen(~covered)

    def kept(self) -> list[tuple[int, list[Cut]]]:
        """The label and the cuts of each branch."""
        pruned = [(b.label, self._cuts_of(b, self._gains(b))) for b in self._branches]
        return [(label, kept) for label, cuts in pruned if (kept := list(filter(None, cuts)))]

    def _refit(self, branch: Branch) -> None:
        gains, bounds = self._gains(branch), branch.bounds
        worths = [cut.worth if cut else 0 for cut in self._cuts_of(branch, gains)]
        for _, key in sorted(zip(worths, bounds, strict=True)):
            del bounds[key]
            self._add_bound(bounds, gains, least=0)
        # A bound that the tree never drew must earn more than one that it did.
        self._add_bound(bounds, gains, least=FEWEST_IN_A_LEAF)

    def _add_bound(self, bounds: dict[tuple[int, int], float], gains: Floats, least: int) -> None:
        rows = np.flatnonzero(self._inside(bounds) & (gains != 0))
        free = [(f, side) for f in self._ranked for side in (1, -1) if (f, side) not in bounds]
        cuts = [self._cut(*key, rows, gains[rows]) for key in free]
        if useful := [cut for cut in cuts if cut and cut.worth > least]:
            best = max(useful, key=lambda cut: cut.worth + cut.margin)
            bounds[best.feature, best.side] = (best.outer + best.inner) / 2

    def _cuts_of(self, branch: Branch, gains: Floats) -> list[Cut | None]:
        cuts = []
        for key in branch.bounds:
            others = {other: bound for other, bound in branch.bounds.items() if other != key}
            rows = np.flatnonzero(self._inside(others) & (gains != 0))
            cuts.append(self._cut(*key, rows, gains[rows]))
        return cuts

    def _cut(self, feature: int, side: int, rows: Indices, gains: Floats) -> Cut | None:
        values, ranks = self._ranked[feature]
        paid, lost = (np.bincount(ranks[rows], (s * gains).clip(0), len(values)) for s in (1, -1))
        inside_out = np.flatnonzero((paid + lost > 0) & ~np.isnan(values))[::-side]
        if len(inside_out) < 2 or not (known := paid[inside_out].sum()):
            return None
        # Scaled up for blanks, so that features with more of them or fewer can be compared.
        totals = (paid - lost)[inside_out].cumsum() * paid.sum() / known
        best = int(totals[:-1].argmax())
        slack = self._slack(paid[inside_out[: best + 1]].sum(), lost[inside_out[: best + 1]].sum())
        worse = np.flatnonzero(np.append(totals[:-1] < totals[best] - slack, True))
        ends = worse[worse > best].min(), worse[worse < best].max(initial=-1) + 1
        outer, inner = values[inside_out[list(ends)]].tolist()
        if totals[best] - totals[-1] < max(_LEAST_WORTH, known * _LEAST_BOUND, 2 * slack):
            return Cut(feature, side, outer, inner, 0, 0)
        space = np.ptp(values[inside_out[best : best + 2]]) / (np.nanmax(values) - values[0])
        return Cut(feature, side, outer, inner, totals[best] - gains.sum(), 4 * (1 + slack) * space)

    def _worth(self, branch: Branch) -> float:
        gains = self._gains(branch)[self._inside(branch.bounds)]
        paid, lost = gains.clip(0).sum(), (-gains).clip(0).sum()
        least = max(_LEAST_WORTH, self._events * _LEAST_BRANCH, 4 * self._slack(paid, lost))
        return paid - lost - least

    def _slack(self, paid: float, lost: float) -> float:
        """A difference in worth that is lost among the mistakes which a branch makes anyway."""
        return min(math.sqrt(lost * self._weight) / 2, paid / 20)

    def _gains(self, branch: Branch) -> Floats:
        """What advising each example adds. Nothing, if a like branch advises it or well might."""
        _, labels, weights, _ = self._examples
        gains = weights * ((labels == branch.label) - self._cost)
        for other in self._branches:
            if other is not branch and other.label == branch.label:
                gains[self._inside(other.bounds, blank=True)] = 0
        return gains

    def _inside(self, bounds: Mapping[tuple[int, int], float], *, blank: bool = False) -> Mask:
        inside = np.ones(len(self._examples.labels), bool)
        for (feature, side), bound in bounds.items():
            values = self._examples.values[:, feature]
            within = values > bound if side > 0 else values <= bound
            inside &= within | np.isnan(values) if blank else within
        return inside
