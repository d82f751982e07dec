"""Picks the folds that suit the data, and predicts each from the batches outside it."""

import numpy as np

from lotcause.learn.arrays import Floats, Indices, sample
from lotcause.learn.budget import Budget
from lotcause.learn.examples import Examples
from lotcause.learn.families import ALL, FAMILIES, FOREST
from lotcause.learn.folds import Fold, forward_folds, grouped_folds, stretches
from lotcause.learn.preparation import Prepared
from lotcause.learn.training import Training
from lotcause.schema.models import Blend, Candidate, Validation

_FEWEST_FOLDS = 3  # one to test, one to choose a family on, and one to choose its settings
_STRETCHES = 25
_RESAMPLED_STRETCHES = 50
_NEIGHBOURS_ALIKE = 2.33  # standard errors of their correlation: the one-sided 1% point
_TRAINING_ROWS_SCORED = 200


class Trial:
    """A Training for each fold. Arrays have an entry for each tested batch, fold after fold."""

    def __init__(self, examples: Examples, folds: list[Fold], budget: Budget) -> None:
        tests = [sample(fold.test, budget.tested_rows) for fold in folds]
        self.seen = [sample(fold.train, budget.training_rows) for fold in folds]
        self.trainings = [Training(examples, rows, budget) for rows in self.seen]
        self.tests = [
            training.prepare(examples.inputs.iloc[rows])
            for training, rows in zip(self.trainings, tests, strict=True)
        ]
        self.rows = np.concatenate(tests)
        self.folds = np.repeat(np.arange(len(tests)), list(map(len, tests)))
        self.actual = examples.actual[self.rows]
        self.usual = np.concatenate([test.usual for test in self.tests])
        self._predicted: dict[Candidate, Floats] = {}

    def predict(self, blend: Blend) -> Floats:
        for candidate, _ in blend:
            if candidate not in self._predicted:
                folds = zip(self.trainings, self.tests, strict=True)
                parts = [training.predict([(candidate, 1)], test) for training, test in folds]
                self._predicted[candidate] = np.concatenate(parts)
        if not blend:
            return self.usual
        return np.sum([weight * self._predicted[each] for each, weight in blend], axis=0)

    def errors(self, blend: Blend) -> Floats:
        return (self.predict(blend) - self.actual) ** 2

    def on_training(self, blend: Blend) -> tuple[Floats, Floats, Floats]:
        """Actual, predicted and usual values of batches that the models did learn from."""
        parts = []
        for training in self.trainings:
            seen = np.arange(len(training.examples))
            seen = sample(seen, min((each.most_rows for each, _ in blend), default=len(seen)))
            rows = sample(seen, _TRAINING_ROWS_SCORED)
            batches = Prepared(*(part[rows] for part in training.prepare.training))
            parts.append(
                [training.examples.actual[rows], training.predict(blend, batches), batches.usual]
            )
        actual, predicted, usual = np.hstack(parts)
        return actual, predicted, usual


def trial_for(examples: Examples, budget: Budget) -> tuple[Validation, Trial]:
    groups = examples.groups
    if examples.times is not None:
        folds = forward_folds(groups, examples.times)
        if len(folds) >= _FEWEST_FOLDS:
            return "time order", Trial(examples, folds, budget)
    scattered = Trial(examples, grouped_folds(groups), budget)
    # With no time, neighbours in the file may still share a campaign or a lot of raw material.
    if groups.max() >= 4 * _STRETCHES and _runs_in_streaks(examples):
        apart = Trial(examples, grouped_folds(stretches(groups, _STRETCHES)), budget)
        if _gain(apart, budget) < _gain(scattered, budget) / 2:
            return "stretches of the file", apart
    return "random", scattered


def resampled_groups(examples: Examples) -> Indices:
    """What intervals resample: runs of whole groups, since the errors of neighbours are alike."""
    if examples.times is None and _sorted_by_result(examples):
        return examples.groups
    return stretches(examples.groups, _RESAMPLED_STRETCHES, examples.times)


def memoriser(budget: Budget) -> Blend:
    """A quick forest, which gains all that there is to gain from folds that leak."""
    [forest] = FAMILIES[FOREST].candidates([(ALL, 15, 2, 0.33)], budget.probed_rows)
    return [(forest, 1.0)]


def _gain(trial: Trial, budget: Budget) -> float:
    before = trial.errors([]).sum()
    return 1 - trial.errors(memoriser(budget)).sum() / before if before else 0.0


def _runs_in_streaks(examples: Examples) -> bool:
    y = examples.actual - examples.actual.mean()
    alike = y[1:] @ y[:-1] / (y @ y) * np.sqrt(len(y)) > _NEIGHBOURS_ALIKE
    return alike and not _sorted_by_result(examples)


def _sorted_by_result(examples: Examples) -> bool:
    steps = np.diff(examples.actual)
    return bool((steps >= 0).all() or (steps <= 0).all())
