"""Chooses a variable's few parents among those that come before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.effects import hinge_basis, level_basis
from lotcause.inference.regression import Fit, Measured, Target, regress, robust_scale
from lotcause.inference.variables import Category, Variable

_TAIL_KNOT = (2.5,)
_MOST_TERMS = 60
_BATCHES_PER_TERM = 10
_WIDE_PRIOR = 10.0
_SHAPE_COST = 3.0  # a bend must beat a straight line by this much chi-square
_PULLED_IN_AT = 2.5


@dataclass(frozen=True)
class Choice:
    terms: Indices
    fit: Fit


class Terms:
    """Every way in which a variable may act, with their covariances, computed once for all.

    `favour` gives each variable's prior log odds of being a parent, against the usual: 0 for an
    ordinary candidate, minus infinity for one that cannot be, and infinity for one that must.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        values: Floats,
        classes: Indices,
        filtered: Callable[[Floats], Floats],
    ) -> None:
        def terms_of(variable: Variable, row: Floats) -> Floats:
            if isinstance(variable, Category):
                return level_basis(variable, row, classes, np.arange(len(variable.levels)))
            return hinge_basis(row, _TAIL_KNOT)

        sizes = [len(v.levels) if isinstance(v, Category) else 4 for v in variables]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.place = np.arange(sum(sizes)) - np.searchsorted(self.owner, self.owner)
        self.basis = np.empty((sum(sizes), len(classes)), np.float32)
        for end, size, variable, row in zip(
            np.cumsum(sizes), sizes, variables, values, strict=True
        ):
            self.basis[end - size : end] = filtered(terms_of(variable, row))
        self.basis -= self.basis.mean(axis=1, keepdims=True)
        self._gram = (self.basis @ self.basis.T).astype(np.float64)
        numeric = np.array([not isinstance(variable, Category) for variable in variables], bool)
        self._cost = _SHAPE_COST * (numeric[self.owner] & (self.place > 0))

    def leftover(self, node: int, favour: Floats) -> Floats:
        """A number's values, less what a quick fit on the candidate variables accounts for."""
        own = int(np.searchsorted(self.owner, node))  # its first term is the value itself
        centred, reach = self.basis[own].astype(np.float64), self._gram[own]
        terms = self._shortlist(centred, favour, reach=reach)
        weights = np.linalg.solve(self._gram[np.ix_(terms, terms)], reach[terms])
        return centred - weights @ self.basis[terms]

    def choose(self, target: Target, seen: Mask, favour: Floats) -> Choice:
        """The terms that predict `target`, whose values belong to the `seen` batches."""

        def fit(terms: Indices, start: Floats | None = None) -> Choice:
            basis = self.basis[terms] if seen.all() else self.basis[terms][:, seen]
            return Choice(terms, regress(basis, target, np.full(len(terms), _WIDE_PRIOR), start))

        response = np.zeros(len(seen))
        response[seen] = target.values - target.values.mean()
        choice = fit(self._shortlist(response, favour))
        if isinstance(target, Measured):
            # Faults of its own hide the weak links; look again with them pulled in.
            predicted = choice.fit.predicted
            limit = _PULLED_IN_AT * robust_scale(target.values - predicted, target.floor)
            response = choice.fit.weights[:-1] @ self.basis[choice.terms]
            response[seen] += np.clip(target.values - predicted, -limit, limit)
            noise = target.floor**2
            again = self._shortlist(response - response.mean(), favour, seen.mean(), noise)
            if not np.array_equal(again, choice.terms):
                choice = fit(again, predicted)
        needed = self._threshold(favour) / 2
        while len(choice.terms):
            evidence = self._evidence(choice, target, seen)
            evidence = {group: e + favour[self.owner[group]] for group, e in evidence.items()}
            weakest = min(evidence, key=evidence.__getitem__)
            if evidence[weakest] >= needed:
                break
            kept = [term for term in choice.terms if self._group(term) != weakest]
            choice = fit(np.array(kept, np.intp), choice.fit.predicted)
        return choice

    def _group(self, term: int) -> int:
        """A number's terms stand or fall together, and each level of a category alone."""
        return int(term - self.place[term]) if self._cost[term] else int(term)

    def _threshold(self, favour: Floats) -> float:
        """The chi-square that the best of many useless terms seldom reaches."""
        tried = max(int((favour[self.owner] > -np.inf).sum()), 20)
        return float(2 * np.log(tried) + np.log(self.basis.shape[1]) / 2)

    def _shortlist(
        self,
        response: Floats,
        favour: Floats,
        coverage: float = 1.0,
        least_noise: float = 1e-5,
        reach: Floats | None = None,
    ) -> Indices:
        """Forward selection by least squares, then removal of what later terms made needless.

        `reach` is the product of each term with the response, if that is known.
        """
        # Variables come in the order of their steps, so the candidates are the first ones.
        end = np.flatnonzero(favour[self.owner] > -np.inf).max(initial=-1) + 1
        batches, gram, cost = len(response) * coverage, self._gram[:end, :end], self._cost[:end]
        threshold = self._threshold(favour)
        if reach is None:
            reach = self.basis[:end] @ response.astype(np.float32)
        reach = reach[:end].astype(np.float64)
        pull, room, left = reach.copy(), gram.diagonal().copy(), float(response @ response)
        most = int(min(_MOST_TERMS, batches // _BATCHES_PER_TERM))
        factors = np.zeros((most, len(room)))
        # Favour can wave a straight line through, but a bend must still show in the data.
        lowest = np.where(cost > 0, threshold / 2, -1.0)
        bar = np.maximum(threshold - 2 * favour[self.owner[:end]], lowest)
        least_room = 1e-4 * room + 1e-6
        chosen: list[int] = []
        noise = max(left / batches, least_noise)
        while len(chosen) < min(most, len(room)):
            free = room > least_room
            gain = np.where(free, pull**2 / np.maximum(room, 1e-12), -np.inf) / noise
            gain -= bar + cost
            best = int(gain.argmax())
            if gain[best] <= 0:
                break
            done = factors[: len(chosen)]
            factor = (gram[best] - done[:, best] @ done) / np.sqrt(room[best])
            step = pull[best] / np.sqrt(room[best])
            factors[len(chosen)] = factor
            pull, room, left = pull - step * factor, room - factor**2, left - step**2
            noise = max(left / batches, least_noise)
            chosen.append(best)
        while chosen:
            inverse = np.linalg.inv(gram[np.ix_(chosen, chosen)])
            worth = (inverse @ reach[chosen]) ** 2 / inverse.diagonal() / noise - bar[chosen]
            if worth.min() >= 0:
                break
            del chosen[int(worth.argmin())]
        return np.array(sorted(chosen), np.intp)

    def _evidence(self, choice: Choice, target: Target, seen: Mask) -> dict[int, float]:
        """The log likelihood lost without each group, not counting its one best batch.

        So a link never rests on a single coincidence, least of all the defect being traced.
        """
        fit, groups = choice.fit, np.array([self._group(term) for term in choice.terms])
        names, basis = np.unique(groups), self.basis[choice.terms][:, seen]

        def predicted_without(own: Mask) -> Floats:
            if not isinstance(target, Measured):  # log odds move too far for one linear step
                return regress(basis[~own], target, np.full(sum(~own), _WIDE_PRIOR)).predicted
            block = fit.covariance[:-1, :-1][np.ix_(own, own)]
            change = fit.covariance[:, :-1][:, own] @ np.linalg.solve(block, fit.weights[:-1][own])
            return fit.predicted - change[:-1].astype(basis.dtype) @ basis - change[-1]

        without = np.array([predicted_without(groups == name) for name in names])
        lost = target.losses(without, fit.predicted)
        lost -= target.losses(fit.predicted, fit.predicted)
        return dict(zip(names.tolist(), (lost.sum(1) - lost.max(1)).tolist(), strict=True))
