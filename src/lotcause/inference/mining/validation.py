"""Folds, calibration, and the test of whether held-out votes beat chance."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask

FOLDS = 3
SIGNIFICANT = 0.01
_LONGEST_LAG = 50
# Each fold is scored by a forest that learned from the others, so a chance likeness between two
# defects is counted twice.
_SHARED_TRAINING = 2.0
_NEWTON_STEPS = 25
_ROUNDING = 1e-12


def deal_folds(groups: Iterable[Indices], batches: int) -> Indices:
    """Each group, given in time order, is cut into equal periods. A batch in no group gets -1.

    Neighbours share raw materials and weather: shuffled, they would give each other away.
    """
    folds = np.full(batches, -1)
    for rows in groups:
        folds[rows] = np.arange(len(rows)) * FOLDS // len(rows)
    return folds


def calibrate(votes: Floats, is_defect: Mask) -> tuple[Floats, float]:
    """Platt's scaling to equal class priors: its two coefficients, and the log loss they leave."""
    defects, good = int(is_defect.sum()), int((~is_defect).sum())
    fewer = min(defects, good)
    weights = np.where(is_defect, fewer / defects, fewer / good)
    # Platt's targets, short of 0 and 1, keep a few clean cases from claiming certainty.
    targets = np.where(is_defect, fewer + 1, 1) / (fewer + 2)
    design = np.array([np.ones(len(votes)), _stretched(votes)])
    coefficients = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        fitted = probability(votes, coefficients)
        curvature = (design * weights * fitted * (1 - fitted)) @ design.T + 1e-6 * np.eye(2)
        step = np.linalg.solve(curvature, design @ (weights * (targets - fitted)))
        coefficients += step
        if np.abs(step).max() < 1e-6:
            break
    if coefficients[1] < 0:  # votes that point the wrong way are luck, not knowledge
        coefficients[:] = 0
    odds = coefficients @ design
    return coefficients, float(np.average(np.logaddexp(0, odds) - targets * odds, weights=weights))


def probability(votes: Floats, coefficients: Floats) -> Floats:
    return (1 + np.tanh((coefficients[0] + coefficients[1] * _stretched(votes)) / 2)) / 2


def _stretched(votes: Floats) -> Floats:
    """Held-out votes crowd near zero, and a root spreads them."""
    return np.sqrt(np.maximum(votes, 0))


def chance_of(votes: Floats, is_defect: Mask, strata: Indices) -> float:
    """The p-value of a one-sided rank-sum test within strata, for batches in time order.

    Knowing which product fails most earns nothing, since ranks are taken within a stratum.
    """
    strata = np.unique(strata, return_inverse=True)[1]
    sizes = np.bincount(strata)
    ranks = pd.Series(votes).groupby(strata).rank().to_numpy() / (sizes[strata] + 1) - 0.5
    labels = is_defect - (np.bincount(strata, is_defect) / sizes)[strata]
    squares = np.bincount(strata, ranks**2) * np.bincount(strata, labels**2)
    variance = float((squares / np.maximum(sizes - 1, 1)).sum())
    if variance == 0:
        return 1.0
    # Votes that follow a run of defects are not drifting: drift is what the labels leave of them.
    leftover = ranks - labels * (ranks @ labels) / (labels @ labels)
    variance *= _SHARED_TRAINING * _serial_inflation(leftover, labels)
    return math.erfc(float(ranks @ labels) / math.sqrt(2 * variance)) / 2


def _serial_inflation(first: Floats, second: Floats) -> float:
    """Bartlett's factor: two series that each drift agree by chance more than shuffled ones do."""
    lags = range(1, min(_LONGEST_LAG, len(first) // 10) + 1)
    shared = sum((first[lag:] @ first[:-lag]) * (second[lag:] @ second[:-lag]) for lag in lags)
    scale = float((first @ first) * (second @ second))
    return 1 + 2 * max(float(shared), 0) / scale if scale > _ROUNDING else 1.0
