"""Holds a recipe's chance against what past batches really did."""

import math

import numpy as np
import pandas as pd

from lotcause.improve.recipes.inputs import Inputs
from lotcause.improve.recipes.trial import Trial
from lotcause.inference.arrays import Indices
from lotcause.learn.arrays import sample

_MOST_NEAR = 60
_MODEL_WEIGHT = 10  # batches


def borne_out(trial: Trial, inputs: Inputs, met: pd.Series, near: Indices) -> float:
    """The part of a predicted chance to keep, where the same prediction flatters past batches.

    Those are the recent ones, and those `near` the recipe. `met` is 1 for each on target.
    """
    kept = _kept(float(trial.run_as_made().chance[0]), met.iloc[inputs.recent].dropna())
    if len(near := near[met.iloc[near].notna()]):
        points = np.column_stack([inputs.values[name] for name in trial.space.names])
        outlook = trial.run(points[sample(near, _MOST_NEAR)], np.zeros(points.shape[1]))
        kept = min(kept, _kept(float(outlook.chance.mean()), met.iloc[near]))
    return kept


def _kept(predicted: float, met: pd.Series) -> float:
    """A shortfall counts as far as it passes one standard error."""
    expected = predicted * len(met)
    shortfall = expected - float(met.sum()) - math.sqrt(expected * (1 - predicted))
    return 1 - max(shortfall, 0) / (expected + _MODEL_WEIGHT * predicted + 1e-9)
