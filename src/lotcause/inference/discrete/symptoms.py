"""Spots a claimed cause that may only have followed something upstream."""

from collections.abc import Iterator

import numpy as np

from lotcause.inference.arrays import Mask
from lotcause.inference.discrete.subgraph import Observations
from lotcause.inference.variables import Number
from lotcause.schema.plant import Plant

_DRAGS_ALONG = 0.25  # chance would make a parameter unusual about one time in a hundred
_MOST_PREDICTORS = 10
_BATCHES_PER_PREDICTOR = 20  # with fewer, a regression would account for anything
_MAIN_SHARE = 0.5


def may_be_symptom(observations: Observations, name: str) -> Mask:
    """For each batch, whether what came before the parameter may account for its value."""
    upstream = list(_upstream(observations.history.plant, name))
    return _dragged(observations, name, upstream) | _foreseen(observations, name, upstream)


def _upstream(plant: Plant, name: str) -> Iterator[str]:
    for step in plant.steps:
        for group in (step.settings, step.readings):
            if name in group:
                return
            yield from group


def _dragged(observations: Observations, name: str, upstream: list[str]) -> Mask:
    """Where something was unusual that tends to make this parameter unusual too."""
    own = observations.unusual(name)
    found = np.zeros_like(own)
    for before in map(observations.unusual, upstream):
        if np.count_nonzero(own & before) >= max(2, _DRAGS_ALONG * np.count_nonzero(before)):
            found |= before
    return found


def _foreseen(observations: Observations, name: str, upstream: list[str]) -> Mask:
    """Where ordinary values upstream add up to most of this parameter's deviation."""
    batches = len(observations.history)
    numbers = {
        other: np.nan_to_num(encoded[1])
        for other in (name, *upstream)
        if (encoded := observations.encoded(other)) and isinstance(encoded[0], Number)
    }
    own = numbers.pop(name, None)
    count = min(_MOST_PREDICTORS, batches // _BATCHES_PER_PREDICTOR, len(numbers))
    if own is None or not count:
        return np.zeros(batches, bool)
    closest = sorted(numbers.values(), key=lambda x: -abs(x @ own) / (np.linalg.norm(x) or 1))
    predictors = np.array(closest[:count]).T
    foreseen = predictors @ np.linalg.lstsq(predictors, own)[0]
    return foreseen * own > _MAIN_SHARE * own**2
