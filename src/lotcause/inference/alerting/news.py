"""Tells what a load brought that is news, and what is only history."""

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.schema.batches import DEFECT_STATES, BatchTable, among
from lotcause.schema.plant import Quality

_HISTORY_AT = 4  # a load with this many times the values that there were is history
_NEWEST = 5_000  # no older batch is news
_OUT_OF_TURN = 100  # how far back among the earlier batches a new one may fall


class News:
    def __init__(self, before: BatchTable, now: BatchTable) -> None:
        """`now` is in order of time."""
        ids = now.values.index
        self._now, self._before = now, BatchTable(now.plant, before.values.reindex(ids))
        known = among(ids, before.values.index)
        places, earlier = np.arange(len(ids)), np.flatnonzero(known)
        # Counted back from the newest, so that one batch dated 2099 does not make all others old.
        in_turn = places >= (earlier[-_OUT_OF_TURN] if len(earlier) >= _OUT_OF_TURN else 0)
        self._recent = (known | in_turn) & (places >= len(ids) - _NEWEST)
        self._placed = is_placed(now) & ~is_placed(self._before)

    def values(self, name: str) -> Mask:
        """The batches whose point on a column's chart is new or corrected."""
        before, now = self._before.column(name), self._now.column(name)
        differs = before.isna() | (before.astype(object) != now.astype(object))
        fresh = now.notna().to_numpy() & (differs.to_numpy() | self._placed)
        return self._unless_history(fresh, before, now)

    def defects(self, quality: Quality) -> Mask:
        before, now = (table.results(quality)["state"] for table in (self._before, self._now))
        fresh = now.isin(DEFECT_STATES) & (now != before)
        return self._unless_history(fresh.to_numpy(), before, now)

    def _unless_history(self, fresh: Mask, before: pd.Series, now: pd.Series) -> Mask:
        is_history = now.count() - before.count() > _HISTORY_AT * before.count()
        return fresh & self._recent & (not is_history)


def is_placed(table: BatchTable) -> Mask:
    """False for a batch that is known only from the lab, whose class cannot be told yet."""
    described = table.values.filter([*table.plant.conditions, *table.plant.parameters])
    return described.notna().any(axis="columns").to_numpy() | (not table.plant.parameters)
