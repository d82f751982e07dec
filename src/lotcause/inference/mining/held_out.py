"""Predicts and explains every batch with a forest that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.mining.features import NUMBER, Features, Parameters, screen
from lotcause.inference.mining.forest import Forest, Settings, load_lightgbm
from lotcause.inference.mining.smote import synthesise
from lotcause.inference.mining.validation import FOLDS, calibrate, probability
from lotcause.inference.parallel import each

_MOST_TO_LEARN_FROM = 1_000  # of each label; bounds the cost of a fit, however long the history


@dataclass(frozen=True)
class Model:
    settings: Settings
    features: Features
    forest: Forest


@dataclass(frozen=True)
class HeldOut:
    """One state of one quality. Arrays have an entry for each batch."""

    parameters: Parameters
    folds: Indices
    models: list[Model]
    """For each fold, the model that was fitted without it."""
    votes: Floats
    probability: Floats
    """That the batch is in this state, were that as common as being good."""

    def shap(self, batches: Indices) -> Floats:
        """Parameters by batches. A category has the sum over its levels."""
        shap = np.zeros((len(self.parameters.names), len(batches)))
        for fold, model in enumerate(self.models):
            if len(own := np.flatnonzero(self.folds[batches] == fold)):
                found = model.forest.shap(model.features.table(self.parameters, batches[own]))
                np.add.at(shap, np.ix_(model.features.parameter, own), found.T)
        return shap


def hold_out(
    parameters: Parameters, good: Mask, defect: Mask, folds: Indices, grid: Sequence[Settings]
) -> HeldOut:
    """A fold's settings and calibration, like its forest, are chosen on the other folds."""
    candidate_votes = np.zeros((len(grid), len(folds)))

    def try_without(fold: int) -> list[Model]:
        tried = _fit(parameters, good & (folds != fold), defect & (folds != fold), grid)
        own = np.flatnonzero(folds == fold)
        for place, model in enumerate(tried):
            candidate_votes[place, own] = model.forest.votes(model.features.table(parameters, own))
        return tried

    load_lightgbm()  # before the threads
    candidates = list(each(try_without, range(FOLDS)))
    models, votes, probabilities = [], np.zeros(len(folds)), np.zeros(len(folds))
    for fold in range(FOLDS):
        held, others = folds == fold, (good | defect) & (folds != fold)
        fits = [calibrate(tried[others], defect[others]) for tried in candidate_votes]
        best = int(np.argmin([loss for _, loss in fits]))
        models.append(candidates[fold][best])
        votes[held] = candidate_votes[best, held]
        probabilities[held] = probability(votes[held], fits[best][0])
    return HeldOut(parameters, folds, models, votes, probabilities)


def _fit(parameters: Parameters, good: Mask, defect: Mask, grid: Sequence[Settings]) -> list[Model]:
    rng = np.random.default_rng(0)
    good_rows, defect_rows = (
        rng.permutation(np.flatnonzero(label))[:_MOST_TO_LEARN_FROM] for label in (good, defect)
    )
    screened, models = screen(parameters, good_rows, defect_rows), []
    for count, alike in groupby(grid, lambda settings: settings.features):
        features = screened.first(count)
        passed, failed = (features.table(parameters, rows) for rows in (good_rows, defect_rows))
        is_number = features.level == NUMBER
        # Only the smaller of the two grows.
        more_passed = synthesise(passed, failed, is_number, rng)
        more_failed = synthesise(failed, passed, is_number, rng)
        table = np.vstack([passed, more_passed, failed, more_failed])
        is_defect = np.arange(len(table)) >= len(passed) + len(more_passed)
        models += [Model(one, features, Forest(table, is_defect, one)) for one in alike]
    return models
