"""Finds the columns that are filled in because a batch failed, such as a disposition.

Such a column rests in good batches, and stirs in bad ones. So does a switch that spoils batches,
and one more sign is needed to tell them apart.
"""

import re
from itertools import product

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.defect_kinds import defect_kinds
from lotcause.inference.regression import logistic, robust_scale, student_loss
from lotcause.inference.screening.flags import raised
from lotcause.schema.batches import DEFECT_STATES, BatchTable, value_type
from lotcause.schema.names import fold
from lotcause.schema.plant import Quality

_SOUNDS_LATE = re.compile(
    r"re ?work|dispos|re ?test|repair|touch ?up|scrapped|reject|quarantin|concession|downgrad|"
    r"complaint|non ?conform|usage decision|release|nacharbeit|返工"
)
_AT_REST = 0.9
_FEWEST = 5
_HARDLY, _MOST, _NEARLY_ALL = 0.005, 0.6, 0.9
_ALIKE = 0.75  # of the defects of each kind
_UNRELATED = 0.15  # a correlation among the good batches
_KNOWS_THE_LIMIT = 7.0  # log likelihood ratio
_FAR_AND_ORDINARY = (0.97, 0.65), (0.995, 0.85)  # quantiles of the good batches
_PART = 0.15, 0.92  # of the defects, that another cause accounts for


def filled_in_afterwards(history: BatchTable) -> dict[str, str]:
    """Each with the sign that gave it away."""
    plant, found = history.plant, {}
    results = {quality: history.results(quality) for quality in plant.qualities}
    states = [own["state"] for own in results.values()]
    bad = np.any([own.isin(DEFECT_STATES) for own in states], axis=0)
    good = np.any([own.notna() for own in states], axis=0) & ~bad
    if min(bad.sum(), good.sum()) < _FEWEST:
        return {}
    for name in plant.parameters:
        if name in plant.before_result or name not in history.values:
            continue
        stirred = raised(history.values[name], good, _AT_REST)
        is_last = name in (*plant.steps[-1].settings, *plant.steps[-1].readings)
        if stirred is None and is_last:
            stirred = _unheard_of(history.values[name], good, bad)
        if stirred is None or (stirred & bad).sum() < _FEWEST:
            continue
        marks_most = is_last and stirred[bad].mean() > _MOST
        if not marks_most and (stirred & bad).sum() < 4 * (stirred & good).sum():
            continue
        signs = (_sign(history, name, stirred, good, q, own) for q, own in results.items())
        if sign := next(filter(None, signs), None):
            found[name] = sign
    return found


def _unheard_of(column: pd.Series, good: Mask, bad: Mask) -> Mask | None:
    """Where it has a value that good batches hardly have, if most bad ones do."""
    if value_type(column) == "number":
        values = column.to_numpy()
        usual, own = (values[rows & np.isfinite(values)] for rows in (good, bad))
        if min(len(usual), len(own)) < _FEWEST:
            return None
        side = np.sign(np.median(own) - np.median(usual))
        stirred = side * values > np.quantile(side * usual, 1 - _HARDLY)
    else:
        common = column[good].value_counts(normalize=True)
        stirred = (column.notna() & ~column.isin(common.index[common > _HARDLY])).to_numpy()
    is_marked = stirred[bad].mean() > _MOST and stirred[good].mean() < 2 * _HARDLY
    return stirred if is_marked else None


def _sign(
    history: BatchTable,
    name: str,
    stirred: Mask,
    good: Mask,
    quality: Quality,
    results: pd.DataFrame,
) -> str | None:
    failed = results["state"].isin(DEFECT_STATES).to_numpy()
    if (stirred & failed).sum() < _FEWEST:
        return None
    if _SOUNDS_LATE.search(fold(name)):
        return "its name says so, and it moves mainly in defective batches"
    column = history.values[name]
    if not quality.bad and _are_related(column, results["value"], good & ~stirred):
        return None
    if not quality.bad and _at_the_limit(stirred, failed, good, results) > _KNOWS_THE_LIMIT:
        return f"it changes exactly at the limit of {quality.name}, which no cause could know"
    if stirred[failed].mean() < _ALIKE:
        return None
    kinds = defect_kinds(history, quality, results["state"]).values()
    if sum(own.sum() >= _FEWEST and stirred[own].mean() >= _NEARLY_ALL for own in kinds) > 1:
        return "it follows every kind of defect alike"
    steps = history.plant.steps
    last = next(at for at, step in enumerate(steps) if name in (*step.settings, *step.readings))
    for other in (n for step in steps[: last + 1] for n in (*step.settings, *step.readings)):
        split = _extreme(history.column(other), failed, good) if other != name else None
        if split is None or _are_related(column, history.column(other), good & ~stirred):
            continue
        # What passes a cause's harm on would stir also in the batches that got away with it.
        is_alike = min(stirred[failed & own].mean() for own in (split, ~split)) >= _ALIKE
        if is_alike and stirred[good & split].sum() <= 1 + 0.1 * (good & split).sum():
            return f"it follows the defects that go with {other} and those that do not alike"
    return None


def _at_the_limit(stirred: Mask, failed: Mask, good: Mask, results: pd.DataFrame) -> float:
    """The log likelihood of its following the verdict, less that of its shifting the result."""
    value, lower, upper = (results[name].to_numpy() for name in ("value", "lower", "upper"))
    sides = np.array([value - upper, lower - value])
    beyond = sides[int(np.nansum(sides[1] > 0) > np.nansum(sides[0] > 0))]
    kept = (failed | good) & np.isfinite(beyond)
    beyond, stirred, failed = beyond[kept], stirred[kept], failed[kept]
    if min(stirred.sum(), (~stirred).sum(), failed.sum(), (~failed).sum()) < _FEWEST:
        return 0.0
    noise = robust_scale(beyond[~stirred] - np.median(beyond[~stirred]), 1e-9)

    def log_density(own: Mask) -> Floats:
        scale = robust_scale(beyond[own] - (centre := np.median(beyond[own])), noise)
        return np.log(own.mean() / scale) - student_loss((beyond - centre) / scale)

    rates = [(stirred[own].sum() + 0.5) / (own.sum() + 1) for own in (~failed, failed)]
    as_a_cause = logistic(log_density(stirred) - log_density(~stirred)).clip(rates[0] / 2, rates[1])
    chances = np.where(failed, rates[1], rates[0]), as_a_cause
    fits = [np.log(np.where(stirred, chance, 1 - chance)).sum() for chance in chances]
    return float(fits[0] - fits[1])


def _are_related(one: pd.Series, other: pd.Series, among: Mask) -> bool:
    """Whether two numbers move together every day, as cause and effect do."""
    if value_type(one) != "number" or one[among].nunique() < 2 or other[among].nunique() < 2:
        return False
    correlation = one[among].rank().corr(other[among].rank())
    return bool(abs(correlation) > max(_UNRELATED, 3 / np.sqrt(among.sum())))


def _extreme(column: pd.Series, failed: Mask, good: Mask) -> Mask | None:
    """Where a number is extreme, if it is so in some defects and quite ordinary in the others."""
    if value_type(column) != "number":
        return None
    values = column.to_numpy()
    usual, own = (values[rows & np.isfinite(values)] for rows in (good, failed))
    if min(len(usual), len(own)) < 2 * _FEWEST:
        return None
    usual = np.sort(usual[:: len(usual) // 4000 + 1])
    ranks = (np.searchsorted(usual, own) + np.searchsorted(usual, own, "right")) / (2 * len(usual))
    for side, (far, ordinary) in product((1, -1), _FAR_AND_ORDINARY):
        outward = ranks if side > 0 else 1 - ranks
        extreme = outward > far
        is_part = _PART[0] < extreme.mean() < _PART[1] and extreme.sum() >= 2 * _FEWEST
        if is_part and np.median(outward[~extreme]) < ordinary:
            return side * values >= (side * own[extreme]).min()
    return None
