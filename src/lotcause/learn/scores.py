"""R², MAE and MSE with their intervals, and the verdict that follows from them."""

import numpy as np

from lotcause.learn.arrays import Floats, Indices
from lotcause.learn.bootstrap import interval
from lotcause.learn.products import FEWEST_LIKE
from lotcause.learn.validation import Trial
from lotcause.schema.models import Score, Verdict

_WORTH_HAVING = 0.01  # of the mean's squared error
_ENOUGH_KNOWN = 0.25  # of the tested batches
_PROMISING = 0.2  # a gain this large is kept though the batches are too few to be sure of it


def r2(actual: Floats, predicted: Floats) -> float:
    return gain((predicted - actual) ** 2, (actual - actual.mean()) ** 2)


def gain(errors: Floats, before: Floats) -> float:
    """The share of the squared errors `before` that is gone."""
    return float(1 - errors.sum() / before.sum()) if before.any() else 0.0


def score(actual: Floats, predicted: Floats, groups: Indices) -> Score:
    errors, centred, ones = predicted - actual, actual - actual.mean(), np.ones(len(actual))
    return Score(
        r2(actual, predicted),
        float(np.abs(errors).mean()),
        float((errors**2).mean()),
        interval(
            lambda left, sums, squares, count: 1 - left / (squares - sums**2 / count),
            np.column_stack([errors**2, centred, centred**2, ones]),
            groups,
        ),
        interval(np.divide, np.column_stack([np.abs(errors), ones]), groups),
        interval(np.divide, np.column_stack([errors**2, ones]), groups),
    )


class Yardstick:
    """Measures predictions against the mean of like batches, on the products that have one.

    On a new or rare product, a model would gain merely by guessing which product it is.
    """

    def __init__(self, trial: Trial, products: Indices, groups: Indices) -> None:
        learned = [np.bincount(products[rows], minlength=products.max() + 1) for rows in trial.seen]
        known = np.array(learned)[trial.folds, products[trial.rows]] >= FEWEST_LIKE
        # Where nearly every product is rare, telling them apart is all the job that there is.
        self.by_product = bool(products.any() and known.mean() > _ENOUGH_KNOWN)
        self._rows = np.flatnonzero(known | (not self.by_product))
        self._actual, self._groups = trial.actual[self._rows], groups[self._rows]
        self._before = trial.errors([])[self._rows]
        products = products[trial.rows[self._rows]] * self.by_product
        products = np.unique(products, return_inverse=True)[1]
        means = np.bincount(products, self._actual) / np.bincount(products)
        self._within = (self._actual - means[products]) ** 2

    def r2_within(self, predicted: Floats) -> float:
        return gain(self._errors(predicted), self._within)

    def verdict(self, predicted: Floats) -> Verdict | None:
        """None if the predictions are no better than the mean."""
        errors = self._errors(predicted)
        gained = min(gain(errors, self._before), self.r2_within(predicted))
        ratio = interval(np.divide, np.column_stack([errors, self._before]), self._groups)
        if gained > _WORTH_HAVING and ratio and ratio[1] < 1:
            return "predictive"
        return "uncertain" if gained > _PROMISING else None

    def _errors(self, predicted: Floats) -> Floats:
        return (predicted[self._rows] - self._actual) ** 2
