"""Lots that each move a measured result a little: a one-way random effects model.

result = class mean + lot effect + noise, both normal. The rival is that results only wander in
time, as ARMA(1, 1). Each lot's effect is shrunk towards none (its BLUP).
"""

import math

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.drivers.features import FEW_LEVELS
from lotcause.inference.drivers.lots import BadLots, comes_in_runs
from lotcause.inference.drivers.study import Study
from lotcause.inference.regression import logistic

_WINSORISE_AT_SIGMAS = 3.5
_VARIANCE_RATIOS = np.geomspace(0.02, 5, 10)  # of the lot effect to the noise
_SMOOTHINGS = (0.9, 0.6, 0.35, 0.15, 0.05, 0.015)
_BAD_FROM = 0.5  # standard deviations of the result
_PROBIT_AS_LOGIT = 1.7


def mildly_bad_lots(study: Study, distance: Floats) -> BadLots | None:
    """Of the column whose lots differ most. `distance` is each result's, towards the limit."""
    factors = study.features.factors
    names = [
        name
        for name, factor in factors.items()
        if name in study.suspects and factor.kind == "names" and len(factor.levels) > FEW_LEVELS
    ]
    clipped = pd.Series(distance.clip(-_WINSORISE_AT_SIGMAS, _WINSORISE_AT_SIGMAS))
    result = (clipped - clipped.groupby(study.classes).transform("mean")).to_numpy()
    if not (result.any() and study.events.any()):
        return None
    found = (_random_effects(study, name, result / result.std(), len(names)) for name in names)
    return max(filter(None, found), key=lambda lots: lots.evidence, default=None)


def _random_effects(study: Study, name: str, result: Floats, tried: int) -> BadLots | None:
    factor = study.features.factor(name)
    codes = factor.codes[study.rows]
    if (seen := codes >= 0).sum() < 2 * FEW_LEVELS or not study.events[seen].any():
        return None
    present, lots = np.unique(codes[seen], return_inverse=True)
    result = result[seen] - result[seen].mean()
    count, squares, sizes = len(result), result @ result + 1e-9, np.bincount(lots)
    sums, ratios = np.bincount(lots, result), _VARIANCE_RATIOS[:, None]
    left = squares - (ratios / (1 + ratios * sizes) * sums**2).sum(axis=1)
    gains = count / 2 * np.log(squares / left) - np.log1p(ratios * sizes).sum(axis=1) / 2
    ratio, noise = _VARIANCE_RATIOS[gains.argmax()], left[gains.argmax()] / count
    gain = float(np.logaddexp.reduce(gains)) - math.log(len(gains) * tried)
    rival = _gain_in_time(result) if gain > 0 and comes_in_runs(study, lots) else 0.0

    weight = ratio / (1 + ratio * sizes)
    effects, errors = weight * sums, np.sqrt(weight * noise)
    needed = np.median(result[study.events[seen]]) / 2  # to be a defect's main cause
    blame = logistic(_PROBIT_AS_LOGIT * (effects - needed) / errors)
    bad = [lot for lot in np.argsort(-effects, kind="stable") if effects[lot] > _BAD_FROM]
    blamed = {factor.levels[present[lot]]: float(blame[lot]) for lot in bad if sizes[lot] > 1}
    held_out = _held_out_gain(result, lots, ratio, noise)
    return BadLots(name, blamed, gain, gain - rival, held_out, are_few=False) if blamed else None


def _held_out_gain(result: Floats, lots: Indices, ratio: float, noise: float) -> float:
    weight = ratio / (1 + ratio * (np.bincount(lots)[lots] - 1))
    errors = result - weight * (np.bincount(lots, result)[lots] - result)
    variance = noise * (1 + weight)
    loss = (np.log(variance) + errors**2 / variance).sum()
    return float(len(result) * (math.log(result.var()) + 1) - loss) / 2


def _gain_in_time(result: Floats) -> float:
    """ARMA(1, 1) foretells each result by a multiple of the weighted mean of those before."""
    means = (pd.Series(result).ewm(alpha=alpha, adjust=False).mean() for alpha in _SMOOTHINGS)
    earlier = [mean.to_numpy()[:-1] for mean in means]
    best = max((own @ result[1:]) ** 2 / (own @ own + 1e-9) for own in earlier)
    return -len(result) / 2 * math.log1p(-best / (result @ result + 1e-6))
