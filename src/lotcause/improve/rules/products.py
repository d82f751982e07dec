"""Finds the changes of product in a log. What is set up for a new product is no intervention."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from lotcause.improve.rules.moves import MOST_STEPS, Moves
from lotcause.inference.arrays import Indices, Mask

_SET_UP_SAMPLES = 5
_NEARLY_ALL = 0.8
_FEWEST_CHANGES = 3
_TIMES_CHANCE = 3


def recognise_products(
    states: pd.DataFrame, setting: str, moves: Moves, likely: Collection[str]
) -> list[str]:
    """The columns that take the setting with them when they change.

    One whose name is `likely` need only do so more often than chance. One that changes with nearly
    every move, or that the setting's few steps decide, is the setting's own echo.
    """
    rate, found = len(moves.before) / len(states), []
    for name in states.columns.drop(setting):
        if not 0 < len(changes := _changes(states[name])) < len(states) / _SET_UP_SAMPLES:
            continue
        distance = _distance(changes, moves.before)
        at_once, near = (distance == 0).mean(), (distance <= _SET_UP_SAMPLES).mean()
        if name in likely:
            chance = _TIMES_CHANCE * rate
            telling = at_once > chance or near > min(chance * 2 * _SET_UP_SAMPLES, _NEARLY_ALL)
        else:
            echo = at_once * len(changes) > _NEARLY_ALL * len(moves.before)
            telling = at_once > _NEARLY_ALL and len(changes) >= _FEWEST_CHANGES and not echo
            if telling and states[setting].nunique() <= MOST_STEPS:
                telling = states.groupby(setting)[name].nunique().max() > 1
        if telling:
            found.append(name)
    return found


def changeovers(products: pd.DataFrame, moves: Moves) -> tuple[Mask, Mask]:
    """Which steps from one sample to the next belong to a change of product, and which moves."""
    marked = np.zeros(len(products) - 1, bool)
    for name in products.columns:
        if not len(changes := _changes(products[name])):
            continue
        distance = _distance(changes, moves.before)
        # Where the set-up mostly comes a little before or after the change, that stretch goes too.
        lags = (distance == 0).mean() < 0.5 < (distance <= _SET_UP_SAMPLES).mean()
        reach = _SET_UP_SAMPLES * lags
        marked[np.clip(changes[:, None] + np.arange(-reach, reach + 1), 0, len(marked) - 1)] = True
    so_far = np.append(0, np.cumsum(marked))
    set_up = so_far[moves.after] > so_far[moves.before]
    for before, after in zip(*moves.chosen(set_up), strict=True):
        marked[before:after] = True
    return marked, set_up


def _changes(column: pd.Series) -> Indices:
    return np.flatnonzero(np.diff(pd.factorize(column.ffill().bfill())[0]))


def _distance(places: Indices, others: Indices) -> Indices:
    """From each place to the nearest of the others, which are sorted."""
    far = np.iinfo(np.int32).max
    padded = np.concatenate([[-far], others, [far]])
    following = np.searchsorted(padded, places)
    return np.minimum(padded[following] - places, places - padded[following - 1])
