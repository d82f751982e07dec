"""Folds in which nothing that is learned from gives away what is tested."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lotcause.learn.arrays import Floats, Indices

FOLDS = 5
_NEVER_TESTED = 1 / 3  # the earliest batches: a model of fewer says little about the final one


class Fold(NamedTuple):
    """Positions of rows."""

    train: Indices
    test: Indices


def repeats(frame: pd.DataFrame) -> Indices:
    """A group number for each row, shared by rows that are the same in every column.

    Groups are numbered from 0 as they first appear.
    """
    if frame.columns.empty:
        return np.zeros(len(frame), dtype=np.intp)
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]


def stretches(groups: Indices, count: int, times: Floats | None = None) -> Indices:
    """Coarser groups: `count` runs of neighbouring ones, in time or else in the order of rows."""
    order = np.arange(len(groups)) if times is None else np.argsort(times, kind="stable")
    places = np.empty_like(groups)
    places[order], distinct = pd.factorize(groups[order])
    return places * min(count, len(distinct)) // len(distinct)


def grouped_folds(groups: Indices, count: int = FOLDS) -> list[Fold]:
    """Groups are dealt at random, so each row is tested once by a model that saw no repeat."""
    distinct, groups = np.unique(groups, return_inverse=True)
    dealt = (np.random.default_rng(0).permutation(len(distinct)) % count)[groups]
    return [
        Fold(np.flatnonzero(dealt != fold), np.flatnonzero(dealt == fold))
        for fold in range(min(count, len(distinct)))
    ]


def forward_folds(groups: Indices, times: Floats, count: int = FOLDS) -> list[Fold]:
    """Each fold learns from rows that are strictly earlier than those it tests, and no repeats.

    A group is tested in one fold at most. Tied times can leave fewer than `count` folds.
    """
    # A setting that recurs all year is dated by one of its rows, drawn at random. Dated by the
    # first, all such settings would be tested in the first week, with nothing to learn from.
    drawn = np.random.default_rng(0).permutation(len(groups))
    distinct, first = np.unique(groups[drawn], return_index=True)
    dates = times[drawn[first]]
    by_date = np.argsort(dates, kind="stable")
    done = max(1, round(_NEVER_TESTED * len(distinct)))
    folds = []
    for members in np.array_split(by_date[done:], count):
        held = np.isin(groups, distinct[members])
        test = np.flatnonzero(held & (times >= dates[by_date[done - 1]]))
        if len(test) and len(train := np.flatnonzero(~held & (times < times[test].min()))):
            folds.append(Fold(train, test))
        done += len(members)
    return folds
