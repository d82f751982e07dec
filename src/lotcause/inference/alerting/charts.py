"""Chooses what to chart, freezes its limits, and charts it like with like."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.baseline import fit_baseline
from lotcause.inference.like_batches import Classes
from lotcause.inference.network import Network
from lotcause.inference.variables import Number
from lotcause.schema.alerts import AlarmLimits, Normal, WatchedColumn
from lotcause.schema.batches import BatchTable
from lotcause.spc import alarms

_PARAMETERS_PER_QUALITY = 8
_LEAST_INFLUENCE = 0.1  # of the quality's usual spread
# An estimate is first made on the one number of batches, and stands for good from the other.
_CHART_BATCHES = (50, 500)
_CLASS_BATCHES = (10, 100)
_NEWEST_OF_A_CLASS = 1_000
_RAREST_FAILURE = 0.01


def watched(history: BatchTable, network: Network, so_far: Collection[str]) -> list[str]:
    """The qualities, and the parameters that matter most to them or once did."""
    chosen = {*so_far, *_influential(network)}
    numbers = history.values.select_dtypes("number").columns
    parameters = [name for name in history.plant.parameters if name in chosen and name in numbers]
    return [*(quality.name for quality in history.plant.qualities), *parameters]


def _influential(network: Network) -> list[str]:
    """The numbers that move each quality most, along all the paths that lead to it."""
    into = defaultdict(list)
    for link in network.links():
        into[link.target].append(link)
    numbers = {variable.name for variable in network.variables if isinstance(variable, Number)}
    chosen = []
    for quality in network.outcomes:
        influence = defaultdict(float, {quality: 1.0})
        for name in (quality, *(network.variables[node].name for node in reversed(network.order))):
            for link in into[name]:
                influence[link.source] += influence[name] * min(link.strength, 1)
        ranked = sorted(numbers, key=lambda name: (-influence[name], name))
        chosen += [n for n in ranked[:_PARAMETERS_PER_QUALITY] if influence[n] >= _LEAST_INFLUENCE]
    return chosen


@dataclass(frozen=True)
class Chart:
    """Each array has an entry for each of `rows`: the batches with a value and a known class."""

    limits: AlarmLimits
    rows: Indices
    values: Floats
    centre: Floats
    distance: Floats
    """From the centre, in spreads."""
    ewma: Floats
    lower: Floats
    upper: Floats


class Column:
    """A measured column, or a verdict as 1 for a failure and 0 for a pass."""

    def __init__(self, history: BatchTable, classes: Classes, name: str, placed: Mask) -> None:
        verdicts = [q for q in history.plant.qualities if q.bad and q.name == name]
        column = history.column(name)
        if verdicts:
            column = history.results(verdicts[0])["state"].map({"fail": 1.0, "ok": 0.0})
        self.name, self._is_verdict, self._classes = name, bool(verdicts), classes
        self._values = np.where(placed, column.to_numpy(float), np.nan)
        self._keys = [json.dumps(own, ensure_ascii=False) for own in classes.conditions]

    def frozen(self, old: WatchedColumn | None, usual: Mask, good: Mask) -> WatchedColumn | None:
        """`old`, with what it lacks estimated from the `usual` batches. None if too few."""
        member = self._classes.of_batch
        usual = usual & np.isfinite(self._values)
        age = pd.Series(usual[::-1]).groupby(member[::-1]).cumsum().to_numpy()[::-1]
        usual &= age <= _NEWEST_OF_A_CLASS
        if usual.sum() < _CHART_BATCHES[0] or not np.nanstd(self._values):
            return old
        normals = dict(old.normals) if old else {}
        for key, normal in zip(self._keys, self._normals(usual), strict=True):
            had = normals[key].batches if key in normals else 0
            if _is_due(had, normal.batches, *_CLASS_BATCHES):
                normals[key] = normal
        rows, _, distance, _ = self._standardised(normals)
        baseline = distance[usual[rows]]
        limits = old.limits if old else None
        if _is_due(limits.batches if limits else 0, len(baseline), *_CHART_BATCHES):
            if self._is_verdict:
                limits = alarms.verdict_limits(baseline)
            else:
                limits = alarms.measure_limits(baseline, good[rows][usual[rows]])
        if limits is None or (old and (normals, limits) == (old.normals, old.limits)):
            return old
        return WatchedColumn(self.name, normals, limits)

    def chart(self, frozen: WatchedColumn) -> Chart:
        rows, centre, distance, doubt = self._standardised(frozen.normals)
        smoothed = alarms.ewma(distance, doubt, frozen.limits)
        return Chart(frozen.limits, rows, self._values[rows], centre, distance, *smoothed)

    def _normals(self, usual: Mask) -> list[Normal]:
        member, count = self._classes.of_batch[usual], len(self._classes)
        sizes = np.bincount(member, minlength=count)
        if self._is_verdict:
            failures, prior = np.bincount(member, self._values[usual], count), _CLASS_BATCHES[0]
            rate = (failures + prior * self._values[usual].mean()) / (sizes + prior)
            centre = rate.clip(_RAREST_FAILURE, 1 - _RAREST_FAILURE)
            spread, doubt = np.sqrt(centre * (1 - centre)), 1 / (sizes + prior)
        else:
            # A reading that is rounded coarsely must not signal for moving by its last digit.
            step = np.diff(np.unique(self._values[np.isfinite(self._values)])).min()
            fitted = fit_baseline(self._values, self._classes, usual, floor=step / 3)
            centre, spread = fitted.centre, fitted.spread
            doubt = np.maximum(fitted.doubt / spread**2, 1 / len(member))
        columns = (part.tolist() for part in (centre, spread, doubt, sizes))
        return [Normal(*own) for own in zip(*columns, strict=True)]

    def _standardised(self, normals: dict[str, Normal]) -> tuple[Indices, Floats, Floats, Floats]:
        unknown = Normal(np.nan, np.nan, np.nan, 0)
        own = (normals.get(key, unknown) for key in self._keys)
        table = np.array([(normal.centre, normal.spread, normal.doubt) for normal in own])
        centre, spread, doubt = table[self._classes.of_batch].T
        rows = np.flatnonzero(np.isfinite(self._values - centre))
        # Student's t has wider tails for a thin class, about this much wider at four spreads.
        distance = (self._values - centre) / (spread * (1 + 4 * doubt.clip(max=0.25)))
        return rows, centre[rows], distance[rows], doubt[rows]


def _is_due(had: int, has: int, fewest: int, enough: int) -> bool:
    """A provisional estimate is made again whenever there are twice the batches."""
    return had < enough and has >= max(fewest, 2 * had)
