"""Chooses settings, stacking weights and the winner, never on the fold that they are scored on."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from scipy.optimize import nnls

from lotcause.learn.arrays import Floats, Indices
from lotcause.learn.validation import Trial
from lotcause.schema.models import STACKING, Blend, Candidate

# A step under both of these is no reason for a model that is harder to trust.
_OF_THE_ERROR, _OF_THE_GAIN = 0.05, 0.2
_MOST_NOISE = 0.25  # of the error: else a model that errs wildly on one group always seems close
_MOST_STACKED = 3

Folds = frozenset[int]


class Choice:
    """`candidates` are in order of simplicity, and `groups` has a number for each tested batch."""

    def __init__(self, trial: Trial, candidates: Sequence[Candidate], groups: Indices) -> None:
        self._trial, self._groups = trial, groups
        self.all = frozenset(range(len(trial.tests)))
        self.grids: dict[str, list[Candidate]] = {}
        for candidate in candidates:
            self.grids.setdefault(candidate.family, []).append(candidate)
        self.families = [*self.grids, STACKING]
        self._losses = {c: np.bincount(trial.folds, trial.errors([(c, 1)])) for c in candidates}
        self.blend = cache(self._blend)

    def winner(self, folds: Folds) -> str:
        """The simplest family that is within one standard error of the best (Breiman's rule).

        A stack is held against the best single family, since it differs from its own members too
        steadily for any of them to seem within noise of it.
        """
        rows = self._rows(folds)
        errors = [(self.held_out(name, folds) - self._trial.actual) ** 2 for name in self.families]
        groups = np.unique(self._groups[rows], return_inverse=True)[1]
        losses = np.array([np.bincount(groups, each[rows]) for each in errors])
        totals = losses.sum(axis=1)
        best = totals[:-1].argmin()
        noise = (losses - losses[best]).std(axis=1) * np.sqrt(losses.shape[1])
        gained = self._trial.errors([])[rows].sum() - totals[best]
        negligible = min(_OF_THE_ERROR * totals[best], _OF_THE_GAIN * gained)
        noise = np.clip(noise, negligible, _MOST_NOISE * totals[best])
        if totals[-1] < totals[best] - noise[-1]:
            return STACKING
        close = np.argmax(totals <= totals[best] + noise)
        return self.families[np.argmax(totals <= totals[close])]

    def held_out(self, family: str, folds: Folds) -> Floats:
        return self._in_turn(partial(self.blend, family), folds)

    def winners_held_out(self) -> Floats:
        """Predictions by the whole procedure: the winner, too, is picked without the fold."""
        return self._in_turn(lambda others: self.blend(self.winner(others), others), self.all)

    def _in_turn(self, choose: Callable[[Folds], Blend], folds: Folds) -> Floats:
        predicted = np.full(len(self._trial.actual), np.nan)
        for fold in folds:
            rows = self._trial.folds == fold
            predicted[rows] = self._trial.predict(choose(folds - {fold}))[rows]
        return predicted

    def _blend(self, family: str, folds: Folds) -> Blend:
        """The family's best settings on `folds`."""
        if family != STACKING:
            return [(min(self.grids[family], key=lambda c: self._losses[c][list(folds)].sum()), 1)]
        members = [self.blend(name, folds)[0][0] for name in self.grids]
        errors = np.array([self._trial.predict([(c, 1)]) - self._trial.actual for c in members])
        errors = errors[:, self._rows(folds)]
        leading = np.argsort(-_weights(errors), kind="stable")[:_MOST_STACKED]
        weights = _weights(errors[leading])
        return [(members[m], float(w)) for m, w in zip(leading, weights, strict=True) if w > 0]

    def _rows(self, folds: Folds) -> Indices:
        return np.flatnonzero(np.isin(self._trial.folds, list(folds)))


def _weights(errors: Floats) -> Floats:
    """The shares, none negative, that mix rows of errors to the least sum of squares."""
    scaled = errors.T / (np.linalg.norm(errors, axis=1).min() or 1)
    # Asking that they also add up to about 1 changes only their scale.
    weights = nnls(np.vstack([scaled, np.ones(len(errors))]), np.r_[np.zeros(len(scaled)), 1])[0]
    return weights / weights.sum()
