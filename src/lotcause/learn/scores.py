"""R², MAE and MSE with their intervals, and the verdict that follows from them."""

import numpy as np

from lotcause.learn.arrays import Floats, Indices
from lotcause.learn.bootstrap import interval
from lotcause.learn.products import FEWEST_LIKE
from lotcause.learn.validation import Trial
from lotcause.schema.models import Score, Verdict

_WORTH_HAVING = 0.01  # of the mean's squared error
_ENOUGH_KNOWN = 0.25  # of the tested batches
_LEAST_FREEDOM = 3.5
_ROUNDING = 1e-24
_PROMISING = 0.2  # a gain this large is kept though the batches are too few to be sure of it


def r2(actual: Floats, predicted: Floats) -> float:
    return gain((predicted - actual) ** 2, (actual - actual.mean()) ** 2)


def gain(errors: Floats, before: Floats) -> float:
    """The share of the squared errors `before` that is gone."""
    return float(1 - errors.sum() / before.sum()) if before.any() else 0.0


def cautious_r2(actual: Floats, predicted: Floats, groups: Indices) -> float:
    """What to expect on new groups, when few were tested: their errors mostly lack a large one.

    The squared error is taken at its posterior mean, with Satterthwaite's degrees of freedom.
    """
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], (predicted - actual) ** 2)
    freedom = max(2 * len(sums) * sums.mean() ** 2 / (sums.var() + _ROUNDING), _LEAST_FREEDOM)
    freedom = min(freedom, max(len(sums), _LEAST_FREEDOM))
    return 1 - (1 - r2(actual, predicted)) * freedom / (freedom - 2)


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
        self._all_rare = bool(known.mean() < _ENOUGH_KNOWN)
        self._rows = np.flatnonzero(known | self._all_rare)
        self._actual, self._groups = trial.actual[self._rows], groups[self._rows]
        self._before = trial.errors([])[self._rows]
        self._products = np.unique(products[trial.rows[self._rows]], return_inverse=True)[1]
        self._comparable = products.any() and len(self._rows) - self._products.max() > FEWEST_LIKE

    def r2_within(self, predicted: Floats) -> float | None:
        """None unless there are products, and batches to compare within them."""
        if not self._comparable:
            return None
        errors, spread = predicted[self._rows] - self._actual, self._centred(self._actual) ** 2
        if spread.sum() <= _ROUNDING * self._actual @ self._actual:
            return 0.0
        # No model can know the mean of a rare product, so it is forgiven for missing that.
        return gain((self._centred(errors) if self._all_rare else errors) ** 2, spread)

    def verdict(self, predicted: Floats) -> Verdict | None:
        """None if the predictions are no better than the mean."""
        errors, within = (predicted[self._rows] - self._actual) ** 2, self.r2_within(predicted)
        gained = min(gain(errors, self._before), r2(self._actual, predicted[self._rows]))
        if within is not None and not self._all_rare:
            gained = min(gained, within)
        ratio = interval(np.divide, np.column_stack([errors, self._before]), self._groups)
        sure = gained > _WORTH_HAVING and ratio and ratio[1] < 1
        if not (sure or gained > _PROMISING):
            return None
        if within is not None and within <= _WORTH_HAVING:
            return "products only"
        ends = score(self._actual, predicted[self._rows], self._groups).r2_interval
        return "predictive" if sure and ends and ends[0] > 0 else "uncertain"

    def _centred(self, values: Floats) -> Floats:
        means = np.bincount(self._products, values) / np.bincount(self._products)
        return values - means[self._products]
