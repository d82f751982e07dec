"""Fits a quality's surface, and tests it on stretches of batches that it has not seen."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import linregress

from lotcause.improve.recipes.drift import Drift, fit_drift
from lotcause.improve.recipes.inputs import CLASS, OWN, TIME, Inputs
from lotcause.improve.recipes.surface import Surface, fit_surface
from lotcause.improve.recipes.terms import Shapes, Values, shapes_of
from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.regression import Measured, robust_scale
from lotcause.learn.bootstrap import interval
from lotcause.learn.folds import Fold, grouped_folds, repeats, stretches

_LEAST_SHARE = 0.05  # of held-out variance: less is no basis for a recipe
_LEAST_T, _LATER_T = 2.5, 2.0
_TOO_STILL = 0.3
_ENOUGH_TO_JUDGE = 60
_ENOUGH_TESTED = 1500
_STRETCHES = 15
_REPLICATED = 10  # settings run this often are the plant's own choices, and need no holding out
_MOST_INPUTS = 50


class Fitter:
    """Fits surfaces to the batches that have a result."""

    def __init__(self, inputs: Inputs, rows: Indices, results: Floats) -> None:
        self.values = {name: v[rows] for name, v in inputs.values.items() if np.ptp(v[rows])}
        self._usual = {n: inputs.usual[n][rows] for n in inputs.settings if n in self.values}
        self._own, self._drift = inputs.own[rows], Drift()
        # What a setting was adjusted to stays in, or the setting could take the credit for it.
        self._kept = {CLASS, OWN, *inputs.roles.adjusted.values()}
        self._shapes: dict[str, Shapes] = {
            name: shapes_of(name, self.values[name], levels=name in inputs.levels)
            for name in _promising(inputs, rows, _within_classes(results, self.values), self._kept)
            if name in self.values
        }
        if CLASS in self._shapes:  # only the product's own slopes are worth setting apart
            self._shapes[CLASS] = replace(self._shapes[CLASS], paired=())
        self.groups = repeats(pd.DataFrame({n: v for n, v in self.values.items() if n != TIME}))
        if not self.values or np.median(np.bincount(self.groups)) >= _REPLICATED:
            self.groups = np.arange(len(rows))

    def fit(self, rows: Indices, response: Floats, weights: Floats, plain: bool = False) -> Surface:
        values = {name: self.values[name][rows] for name in self._shapes}
        data = self._shapes, values, response[rows], weights[rows]
        if plain:
            return fit_surface(
                *data, fit_drift(_within_classes(response, self.values)), products=False
            )
        return fit_surface(*data, self._drift, self._kept)

    def fit_all(self, response: Floats, weights: Floats) -> Surface:
        """All drift is first taken for noise, since bends in the settings could mimic any of it."""
        drift = fit_drift(_within_classes(response, self.values))
        for _ in range(3):
            self._drift = drift
            surface = self.fit(np.arange(len(response)), response, weights)
            if (drift := fit_drift(response - surface(self.values))) == self._drift:
                break
        return surface

    def best_scale(self, results: Floats) -> tuple[Floats, Floats, bool]:
        """The results or their logarithms, whichever fit better, with weights that tame faults."""
        everything, even = np.arange(len(results)), np.ones(len(results))
        tried = []
        for logged in (False, True) if results.min() > 0 else (False,):
            response = np.log(results) if logged else results
            target = Measured(response, least_noise(response))
            predicted = self.fit(everything, response, even, plain=True)(self.values) * even
            scale = robust_scale(response - predicted, target.floor)
            loss = target.losses(predicted, predicted).mean() + np.log(scale)
            tried.append((loss + logged * response.mean(), logged, target))
        _, logged, target = min(tried, key=lambda each: each[0])
        predicted = self.fit(everything, target.values, even)(self.values) * even
        weights = target.linearise(predicted)[0]
        return target.values, weights / weights.mean(), logged

    def hold_out(self, response: Floats, weights: Floats) -> tuple[Floats, ...]:
        """Batches, what other stretches of time predict for them, and the settings' part in it."""
        return self._tested(grouped_folds(stretches(self.groups, _STRETCHES)), response, weights)

    def lasts(self, response: Floats, weights: Floats, typical_move: float) -> float:
        """The most of a predicted move that later batches bear out, given earlier ones."""
        if TIME not in self.values:
            return 1.0
        quarters = np.array_split(np.arange(len(response)), 4)
        folds = [Fold(np.concatenate(quarters[:at]), quarters[at]) for at in (3, 2)]
        tested, predicted, moved = self._tested(folds, response, weights)
        if len(tested) < _ENOUGH_TO_JUDGE or moved.std() < _TOO_STILL * typical_move:
            return 1.0  # the settings have hardly moved since, or not before
        left = response[tested] - predicted + moved
        drift = fit_drift(left - moved)
        fit = linregress(drift.news(moved), drift.news(left))
        return min(fit.slope + fit.stderr, 1.0) if fit.slope > _LATER_T * fit.stderr else 0.0

    def _tested(self, folds: list[Fold], response: Floats, weights: Floats) -> tuple[Floats, ...]:
        judged = self._own if self._own.sum() >= _ENOUGH_TO_JUDGE else np.ones_like(self._own)
        tested, predicted, moved = [], [], []
        for fold in folds:
            surface, rows = self.fit(fold.train, response, weights), fold.test[judged[fold.test]]
            for name in surface.inputs & self._usual.keys():  # no recipe goes out so far
                seen, asked = self.values[name][fold.train], self.values[name][rows]
                rows = rows[np.abs(asked - asked.clip(seen.min(), seen.max())) <= seen.std()]
            values = {name: column[rows] for name, column in self.values.items()}
            usual = {name: column[rows] for name, column in self._usual.items()}
            tested.append(rows)
            predicted.append(surface(values) + np.zeros(len(rows)))
            moved.append(predicted[-1] - surface(values | usual))
            if sum(map(len, tested)) >= _ENOUGH_TESTED:
                break
        order = np.argsort(np.concatenate(tested))
        return tuple(np.concatenate(each)[order] for each in (tested, predicted, moved))


def _promising(inputs: Inputs, rows: Indices, results: Floats, kept: set[str]) -> list[str]:
    """The inputs, by how well they or their size correlate with the results of like batches."""

    def promise(name: str) -> float:
        if name in inputs.levels or name in kept:
            return np.inf
        step = (inputs.values[name] - inputs.usual[name])[rows]
        return max(abs(results @ part) / (part.std() or np.inf) for part in (step, np.abs(step)))

    return sorted(inputs.values, key=promise, reverse=True)[:_MOST_INPUTS]


def _within_classes(results: Floats, values: Values) -> Floats:
    like = values.get(CLASS, np.zeros(len(results)))
    return results - pd.Series(results).groupby(like).transform("mean").to_numpy()


def judge(left: Floats, moved: Floats, groups: Indices) -> tuple[float, float]:
    """The share of `left` that the settings' predicted part accounts for, and its slope."""
    if not (np.ptp(moved) and np.ptp(left)):
        return 0.0, 0.0
    left, moved = left - left.mean(), moved - moved.mean()
    share = max(float(np.corrcoef(left, moved)[0, 1]), 0.0) ** 2
    beyond_chance = share * (len(np.unique(groups)) - 2) >= _LEAST_T**2 * (1 - share)
    drift = fit_drift(left - moved)
    left, moved = drift.news(left), drift.news(moved)
    agreement = interval(np.positive, (left * moved)[:, None], stretches(groups, _STRETCHES))
    if share < _LEAST_SHARE or not (beyond_chance and agreement and agreement[0] > 0):
        return share, 0.0
    return share, min(1.0, float(left @ moved / (moved @ moved)))


def least_noise(response: Floats) -> float:
    return 1e-3 * float(response.std())
