"""The columns that a forest sees: numbers scaled within conditions, and levels of categories."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.like_batches import Classes
from lotcause.inference.variables import Category, Variable, encode
from lotcause.schema.batches import BatchTable

NUMBER = -1
# A fault shows in a tail and a steady influence in the middle, so both are tried.
_SCREENING_QUANTILES = (0.002, 0.02, 0.1, 0.5, 0.9, 0.98, 0.998)


@dataclass(frozen=True)
class Parameters:
    names: list[str]
    values: Floats
    is_category: Mask


@dataclass(frozen=True)
class Features:
    """Each is a number, or whether a category is at one level."""

    parameter: Indices
    level: Indices

    def first(self, count: int) -> "Features":
        return Features(self.parameter[:count], self.level[:count])

    def table(self, parameters: Parameters, batches: Indices) -> Floats:
        """A row for each batch, as a forest takes them."""
        values = parameters.values[np.ix_(self.parameter, batches)].T
        as_it_is = (self.level == NUMBER) | np.isnan(values)
        return np.ascontiguousarray(np.where(as_it_is, values, values == self.level))


def scale_parameters(history: BatchTable, classes: Classes) -> Parameters:
    """Results play no part: scaled by its good batches, a thin class gives its defects away."""
    everything, names = np.ones(len(history), bool), history.plant.parameters
    values = np.empty((len(names), len(history)), np.float32)
    variables: list[Variable] = []
    for name in names:
        if encoded := encode(history.column(name), classes, everything):
            values[len(variables)] = encoded[1]
            variables.append(encoded[0])
    return Parameters(
        [variable.name for variable in variables],
        values[: len(variables)],
        np.array([isinstance(variable, Category) for variable in variables], bool),
    )


def screen(parameters: Parameters, good: Indices, defects: Indices) -> Features:
    """Every feature, from the one that best tells these defects from these good batches.

    A forest is given the first few. Among hundreds it would mostly fit noise, and a category of
    200 levels would name each defect.
    """
    numbers = np.flatnonzero(~parameters.is_category)
    parameter, level = [numbers], [np.full(len(numbers), NUMBER)]
    groups = [parameters.values[np.ix_(numbers, rows)] for rows in (good, defects)]
    seen = [np.isfinite(group).sum(axis=1) for group in groups]
    ordered, best = np.sort(groups[0], axis=1), np.zeros(len(numbers))
    for share in _SCREENING_QUANTILES:
        cut = ordered[np.arange(len(numbers)), (share * seen[0]).astype(np.intp), None]
        beyond = [(group < cut if share < 0.5 else group > cut).sum(axis=1) for group in groups]
        best = np.maximum(best, _g_statistic(np.array(beyond), np.array(seen)))
    strength = [best]
    for place in np.flatnonzero(parameters.is_category):
        codes = parameters.values[place]
        levels = np.arange(int(np.nanmax(codes)) + 1)
        counts = np.array([(codes[rows, None] == levels).sum(axis=0) for rows in (good, defects)])
        parameter.append(np.full(len(levels), place))
        level.append(levels)
        # The best of many levels stands out by luck alone, by about this much.
        luck = 2 * np.log(len(levels))
        strength.append(_g_statistic(counts, counts.sum(axis=1, keepdims=True)) - luck)
    order = np.argsort(-np.concatenate(strength), kind="stable")
    return Features(np.concatenate(parameter)[order], np.concatenate(level)[order])


def _g_statistic(inside: Floats, totals: Floats) -> Floats:
    """The likelihood-ratio test that two groups (the rows) have the same share `inside`."""
    observed = np.array([inside, totals - inside], float)
    expected = observed.sum(axis=1, keepdims=True) * totals / np.maximum(totals.sum(axis=0), 1)
    ratio = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return 2 * (observed * np.log(ratio)).sum(axis=(0, 1))
