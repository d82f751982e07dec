"""Fits candidates to one set of batches."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from lotcause.learn.arrays import Floats, Indices, sample
from lotcause.learn.budget import Budget
from lotcause.learn.estimators import Estimator, WeightedForest
from lotcause.learn.examples import Examples
from lotcause.learn.families import FAMILIES, FOREST, WEIGHTED_FOREST
from lotcause.learn.preparation import Preparation, Prepared
from lotcause.schema.models import Blend, Candidate


@contextmanager
def repeatable() -> Iterator[None]:
    """One thread adds numbers in one order. A network is stopped early on purpose."""
    with threadpool_limits(1), config_context(assume_finite=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


class Training:
    """The batches at `rows`, prepared once. Each candidate is fitted when it is first needed."""

    def __init__(self, examples: Examples, rows: Indices, budget: Budget) -> None:
        self.examples = taken = examples.take(sample(rows, budget.training_rows))
        self.prepare = Preparation(taken, budget.screened_rows(taken.inputs.shape[1]))
        usual = self.prepare.training.usual
        self._middle, self._range = usual.mean(), np.ptp(usual)
        self._spread = float(np.std(taken.actual - usual))
        self._fitted: dict[Candidate, Estimator] = {}

    def width(self, blend: Blend) -> int:
        """How many of the prepared columns it is given."""
        return max((self._width(each) for each, _ in blend), default=0)

    def inputs(self, blend: Blend) -> list[str]:
        used = {column.source for column in self.prepare.columns[: self.width(blend)]}
        return [n for n in self.examples.inputs.columns if n in used or n in self.prepare.products]

    def predict(self, blend: Blend, batches: Prepared) -> Floats:
        if not (blend and self.prepare.columns and self._spread):
            return batches.usual
        return np.sum([weight * self._predict(each, batches) for each, weight in blend], axis=0)

    def table(self, batches: Prepared, width: int) -> Floats:
        """The leading columns. The product's level joins them, since effects may grow with it."""
        if not self._range:
            return batches.x[:, :width]
        level = 3 * (batches.usual - self._middle) / self._range
        return np.column_stack([level, batches.x[:, :width]])

    def _predict(self, candidate: Candidate, batches: Prepared) -> Floats:
        predicted = self._fit(candidate).predict(self.table(batches, self._width(candidate)))
        if self.examples.pass_fail:
            return np.clip(predicted, 0, 1, dtype=float)
        return batches.usual + self._spread * predicted.astype(float)

    def _width(self, candidate: Candidate) -> int:
        return self.prepare.telling if candidate.screened else len(self.prepare.columns)

    def _fit(self, candidate: Candidate) -> Estimator:
        if candidate not in self._fitted:
            prepared, y = self.prepare.training, self.examples.actual
            if not self.examples.pass_fail:
                y = (y - prepared.usual) / self._spread
            estimator: Estimator
            if candidate.family == WEIGHTED_FOREST:
                estimator = WeightedForest(self._fit(replace(candidate, family=FOREST)))
            else:
                estimator = FAMILIES[candidate.family].build(**candidate.settings)
            rows = sample(np.arange(len(y)), candidate.most_rows)
            x = self.table(prepared, self._width(candidate))
            self._fitted[candidate] = estimator.fit(x[rows], y[rows])
        return self._fitted[candidate]
