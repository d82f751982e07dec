"""Finds a product that nobody named: set points that move only together, in a few combinations."""

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats
from lotcause.inference.like_batches import classify
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.derived import UNNAMED_PRODUCT

_LOOKED_AT = 3000
_MOST_LEVELS, _MOST_COMBINATIONS = 15, 20
_FEWEST = 3  # set points, and combinations: two of either may be a cause and its effect
_RARE = 0.01
_NEARLY_ALL, _AT_REST = 0.97, 0.7
_WIDEST = 0.125  # of its range; a wider cluster is a fault or a regime, and no set point
_TIED, _FIXED = 0.5, 0.8  # the part of its entropy that another, and all others, account for
_MOST_COLUMNS = 60


def hidden_product(history: BatchTable) -> tuple[list[str], pd.Series] | None:
    """The set points, and each batch's combination of them."""
    plant, step = history.plant, len(history) // _LOOKED_AT + 1
    some, levels = history.values.iloc[::step], dict[str, Floats]()
    for name in (
        name for name in plant.parameters if name in some and name not in plant.before_result
    ):
        is_number = value_type(some[name]) == "number"
        if is_number and (found := _levels(some[name].dropna().to_numpy())) is not None:
            levels[name] = found
    if len(levels) < _FEWEST:
        return None
    held = pd.DataFrame({name: _nearest(history.values[name], own) for name, own in levels.items()})
    seen, classes = held.iloc[::step], pd.Series(classify(history).of_batch[::step], some.index)
    free = [name for name in levels if _accounted_for(seen[name], classes) < _NEARLY_ALL][
        :_MOST_COLUMNS
    ]
    groups = ([other for other in free if _are_tied(seen[name], seen[other])] for name in free)
    names = _fixed_by_each_other(seen[max(groups, key=len, default=[])])
    if len(names) < _FEWEST:
        return None
    combination = held.groupby(names).ngroup().where(held[names].notna().all(axis="columns"))
    shares = combination.value_counts(normalize=True)
    common = shares[shares >= _RARE]
    if not _FEWEST <= len(common) <= _MOST_COMBINATIONS or common.sum() < _NEARLY_ALL:
        return None
    if common.iloc[0] > _AT_REST and not set(names) <= set(plant.settings):
        return None  # readings that leave one usual state together are in a fault
    # Set points that merely go along with each other would make many more combinations.
    if len(common) > 2 * max(len(levels[name]) for name in names):
        return None
    named = (some[n] for n in plant.parameters if n in some and value_type(some[n]) == "text")
    sample = combination.iloc[::step]
    if _accounted_for(sample, classes) > _TIED:
        return None  # the conditions name it, and faults or blanks blur that
    if any(
        own.nunique() <= _MOST_COMBINATIONS and _accounted_for(sample, own) > _NEARLY_ALL
        for own in named
    ):
        return None
    rows = held[names].groupby(combination).first().loc[common.index]
    labels = rows.apply(lambda row: "/".join(f"{value:.4g}" for value in row), axis="columns")
    return names, _completed(combination.map(labels), held[names], rows, labels)


def _fixed_by_each_other(seen: pd.DataFrame) -> list[str]:
    """Without those that have scatter of their own, the loosest first."""
    names = list(seen.columns)
    while len(names) >= _FEWEST:
        fixed = {
            name: _accounted_for(seen[name], seen.groupby([n for n in names if n != name]).ngroup())
            for name in names
        }
        if fixed[loosest := min(names, key=fixed.__getitem__)] > _FIXED:
            break
        names.remove(loosest)
    return names


def _completed(
    product: pd.Series, held: pd.DataFrame, rows: pd.DataFrame, labels: pd.Series
) -> pd.Series:
    """A batch with a blank or a stray set point has the combination that most of the others fit."""
    open_ones = held[product.isna()].to_numpy()
    fits = (open_ones[:, None] == rows.to_numpy()).sum(axis=2)
    product = product.astype(object)
    product[product.isna()] = np.where(
        fits.any(axis=1), labels.to_numpy()[fits.argmax(axis=1)], None
    )
    return product.astype("str").rename(UNNAMED_PRODUCT)


def _levels(values: Floats) -> Floats | None:
    """The few values that it keeps close to, with empty room between them."""
    if len(values) < 100:
        return None
    values = np.sort(values)
    reach = float(np.subtract(*np.quantile(values, [0.99, 0.01])))
    clusters = np.split(values, np.flatnonzero(np.diff(values) > reach / 40) + 1)
    clusters = [own for own in clusters if len(own) >= _RARE * len(values)]
    if not 1 < len(clusters) <= _MOST_LEVELS or sum(map(len, clusters)) < _NEARLY_ALL * len(values):
        return None
    levels = np.array([own[len(own) // 2] for own in clusters])
    around = np.split(values, np.searchsorted(values, (levels[1:] + levels[:-1]) / 2))
    widest = max(np.subtract(*np.quantile(own, [0.75, 0.25])) for own in around)
    return levels if widest < _WIDEST * reach else None


def _nearest(column: pd.Series, levels: Floats) -> pd.Series:
    places = np.searchsorted((levels[1:] + levels[:-1]) / 2, column.to_numpy())
    return pd.Series(levels[places], column.index).where(column.notna())


def _are_tied(one: pd.Series, other: pd.Series) -> bool:
    return max(_accounted_for(one, other), _accounted_for(other, one)) > _TIED


def _accounted_for(column: pd.Series, by: pd.Series) -> float:
    """Theil's uncertainty coefficient."""
    both = (column.notna() & by.notna()).to_numpy()
    first, second = (pd.factorize(own.to_numpy()[both])[0] for own in (column, by))

    def entropy(codes: Floats) -> float:
        shares = np.unique(codes, return_counts=True)[1] / max(len(codes), 1)
        return float(-shares @ np.log(shares))

    return 1 - (entropy(first * len(second) + second) - entropy(second)) / (entropy(first) + 1e-9)
