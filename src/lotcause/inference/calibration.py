"""The fitted part of every probability: small logistic models over named features.

`scripts/refit_calibration.py` writes their weights. docs/method.md says what each stands for.
"""

import json
from importlib.resources import files

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.regression import logistic

WEIGHTS: dict[str, dict[str, float]] = json.loads(
    files("lotcause.inference").joinpath("calibration.json").read_bytes()
)


def chance(model: str, **features: Floats) -> Floats:
    weights = WEIGHTS[model]
    terms = (weights[name] * feature for name, feature in features.items())
    return logistic(sum(terms, np.array(weights["intercept"])))


def rate(model: str) -> float:
    """Of a model that has no features."""
    return float(chance(model))
