"""Builds each family's estimator. All are seeded, use one thread, and expect scaled columns."""

from typing import Any, Protocol, Self

import numpy as np
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from lotcause.learn.arrays import Floats

_PAIRED = 10  # the leading columns, whose products with each other a quadratic has
_LEAST_ERROR = 1e-6  # so that a tree that is right by luck does not take all the weight


class Estimator(Protocol):
    def fit(self, x: Floats, y: Floats) -> Self: ...

    def predict(self, x: Floats) -> Floats: ...


class Linear:
    """Ridge regression, or logistic regression when all that it is given is 0 or 1."""

    def __init__(self, penalty: float) -> None:
        self._penalty = penalty

    def fit(self, x: Floats, y: Floats) -> Self:
        self._logistic, strength = set(np.unique(y)) == {0, 1}, self._penalty * len(y)
        if self._logistic:
            self._model = LogisticRegression(C=1 / (strength * y.var()), solver="newton-cholesky")
        else:
            self._model = Ridge(strength)
        self._model.fit(self._terms(x), y)
        return self

    def predict(self, x: Floats) -> Floats:
        if self._logistic:
            return self._model.predict_proba(self._terms(x))[:, 1]
        return self._model.predict(self._terms(x))

    def _terms(self, x: Floats) -> Floats:
        return x


class Quadratic(Linear):
    """A response surface. Its further terms are made smaller, and so are held back more."""

    def _terms(self, x: Floats) -> Floats:
        first, second = np.triu_indices(min(x.shape[1], _PAIRED), k=1)
        return np.hstack([x, x**2 / 3, x[:, first] * x[:, second] / 3])


class WeightedForest:
    """A fitted forest whose trees count by the inverse of their out-of-bag squared error."""

    def __init__(self, forest: RandomForestRegressor) -> None:
        self._forest = forest

    def fit(self, x: Floats, y: Floats) -> Self:
        """`x` and `y` are those that the forest was fitted to."""
        errors = (self._votes(x) - y) ** 2
        out_of_bag = np.ones(errors.shape, dtype=bool)
        for tree, drawn in enumerate(self._forest.estimators_samples_):
            out_of_bag[tree, drawn] = False
        mse = np.ma.masked_array(errors, ~out_of_bag).mean(axis=1).filled(y.var())
        self.weights = 1 / np.maximum(mse, _LEAST_ERROR)
        return self

    def predict(self, x: Floats) -> Floats:
        return np.average(self._votes(x), axis=0, weights=self.weights)

    def _votes(self, x: Floats) -> Floats:
        x = np.ascontiguousarray(x, dtype=np.float32)
        return np.array([tree.predict(x, check_input=False) for tree in self._forest.estimators_])


def random_forest(trees: int, leaf: int, columns: float) -> Estimator:
    return RandomForestRegressor(trees, min_samples_leaf=leaf, max_features=columns, random_state=0)


def gradient_boosting(trees: int, leaves: int, leaf: int) -> Estimator:
    from lightgbm import LGBMRegressor

    repeatable: dict[str, Any] = {"n_jobs": 1, "deterministic": True, "force_col_wise": True}
    boosting: Any = LGBMRegressor(
        n_estimators=trees,
        num_leaves=leaves,
        min_child_samples=leaf,
        colsample_bynode=0.5,
        min_data_in_bin=1,
        max_bin=127,
        random_state=0,
        verbose=-1,
        **repeatable,
    )
    return boosting


def xgboost(trees: int, depth: int, leaf: int) -> Estimator:
    from xgboost import XGBRegressor

    return XGBRegressor(
        n_estimators=trees,
        max_depth=depth,
        min_child_weight=leaf,
        learning_rate=0.1,
        subsample=0.7,
        max_bin=127,
        n_jobs=1,
        random_state=0,
    )


def adaboost(depth: int, leaf: int) -> Estimator:
    tree = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf, max_features=0.5)
    return AdaBoostRegressor(tree, n_estimators=25, random_state=0)


class SupportVectors(SVR):  # type: ignore[misc]
    """With a kernel whose `width` does not depend on the number of columns."""

    def __init__(self, cost: float, width: float) -> None:
        super().__init__(C=cost, tol=0.01)
        self.cost, self.width = cost, width

    def fit(self, x: Floats, y: Floats) -> Self:
        self.gamma, self.epsilon = 1 / (self.width * x.shape[1]), 0.1 * y.std()
        return super().fit(x, y)


def neural_network(units: int, penalty: float) -> Estimator:
    return MLPRegressor(
        hidden_layer_sizes=(units,),
        activation="tanh",
        alpha=penalty,
        solver="lbfgs",
        max_iter=150,
        random_state=0,
    )
