"""Penalised regression that faults in the history cannot bend."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.disturbance import Disturbance

_TAIL = 4.0  # Student's degrees of freedom: the usual choice for robust regression
_MEDIAN_SIZE = 0.6745  # of a standard normal
_FAULTS = Disturbance(rate=0.03)
_BATCHES_IN_CACHE = 2048  # a block that stays in the processor's cache is twice as fast


def student_loss(scaled: Floats) -> Floats:
    return (_TAIL + 1) / 2 * np.log1p(scaled**2 / _TAIL)


def robust_scale(residuals: Floats, floor: float) -> float:
    sizes = np.abs(residuals)
    middle = len(sizes) // 2
    return max(float(np.partition(sizes, middle)[middle]) / _MEDIAN_SIZE, floor)


class Target(Protocol):
    """What is predicted, and how a miss is weighed."""

    @property
    def values(self) -> Floats: ...

    @property
    def rounds(self) -> int: ...

    def linearise(self, predicted: Floats | None) -> tuple[Floats, Floats]:
        """The weights and the response of the next least-squares step."""

    def losses(self, predicted: Floats, best: Floats) -> Floats:
        """The negative log likelihood of each batch, with the noise that `best` leaves."""


@dataclass(frozen=True)
class Measured:
    values: Floats
    floor: float
    rounds: int = 4

    def linearise(self, predicted: Floats | None) -> tuple[Floats, Floats]:
        # The first step is plain least squares: the faults are all that the tails are learned from.
        residuals = self.values if predicted is None else self.values - predicted
        scale = robust_scale(residuals, self.floor)
        if predicted is None:
            return np.full_like(residuals, scale**-2), self.values
        return (_TAIL + 1) / (_TAIL * scale**2 + residuals**2), self.values

    def losses(self, predicted: Floats, best: Floats) -> Floats:
        return student_loss(
            (self.values - predicted) / robust_scale(self.values - best, self.floor)
        )


@dataclass(frozen=True)
class WithFaults(Measured):
    """Normal noise and a few faults, which count for nothing. It needs a good start."""

    rounds: int = 6

    def linearise(self, predicted: Floats | None) -> tuple[Floats, Floats]:
        assert predicted is not None
        scale = robust_scale(self.values - predicted, self.floor)
        return (1 - _FAULTS.posterior((self.values - predicted) / scale)) / scale**2, self.values

    def losses(self, predicted: Floats, best: Floats) -> Floats:
        scale = robust_scale(self.values - best, self.floor)
        return -_FAULTS.log_density((self.values - predicted) / scale)


@dataclass(frozen=True)
class PassOrFail:
    """1 for a failure. What is predicted is its log odds."""

    values: Floats
    offset: Floats
    """Log odds that each batch has before any parameter is looked at."""
    rounds: int = 10

    def linearise(self, predicted: Floats | None) -> tuple[Floats, Floats]:
        predicted = np.zeros_like(self.values) if predicted is None else predicted
        chance = logistic(predicted + self.offset)
        # The floor keeps a step short where the fit is nearly certain, and wrong.
        weights = np.maximum(chance * (1 - chance), np.abs(self.values - chance) / 4 + 1e-6)
        return weights, predicted + (self.values - chance) / weights

    def losses(self, predicted: Floats, best: Floats) -> Floats:
        log_odds = predicted + self.offset
        return np.logaddexp(0, log_odds) - self.values * log_odds


def logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


@dataclass(frozen=True)
class Fit:
    weights: Floats
    """One for each row of the basis, then the intercept."""
    covariance: Floats
    predicted: Floats


def regress(basis: Floats, target: Target, prior: Floats, start: Floats | None = None) -> Fit:
    """Reweighted least squares, with a normal prior of spread `prior` on each weight."""
    basis = basis.astype(np.float64, copy=False)
    penalty = np.diag(np.append(prior**-2.0, 1e-6))
    predicted = start
    for _ in range(target.rounds if start is None else target.rounds // 2):
        trust, response = target.linearise(predicted)
        products = _weighted_products(basis, np.sqrt(trust), response)
        covariance = np.linalg.inv(products[:-1, :-1] + penalty)
        weights = covariance @ products[-1, :-1]
        predicted = weights[:-1] @ basis + weights[-1]
    assert predicted is not None
    return Fit(weights, covariance, predicted)


def _weighted_products(basis: Floats, root: Floats, response: Floats) -> Floats:
    """Of every pair among the basis, a constant and the response."""
    products = np.zeros((len(basis) + 2,) * 2)
    for start in range(0, len(root), _BATCHES_IN_CACHE):
        part = slice(start, start + _BATCHES_IN_CACHE)
        weighted = np.empty((len(products), len(root[part])))
        np.multiply(basis[:, part], root[part], out=weighted[:-2])
        weighted[-2], weighted[-1] = root[part], root[part] * response[part]
        products += weighted @ weighted.T
    return products
