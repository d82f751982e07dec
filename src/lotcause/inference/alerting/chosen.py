"""Signals on the charts that people have frozen with `chart --freeze`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Indices, Mask
from lotcause.schema.batches import BatchTable
from lotcause.schema.charts import Limits
from lotcause.spc.charts import Chart
from lotcause.spc.columns import classes
from lotcause.spc.monitoring import frozen_charts

_POINTS_OF_RULE = {1: 1, 2: 9, 3: 6, 4: 14, 5: 3, 6: 5, 7: 15, 8: 8}
_REMEMBERED_POINTS = 5  # about what an EWMA or a CUSUM has added up
_OF_SPREAD = ("range", "s")


@dataclass(frozen=True)
class Signal:
    chart: Chart
    place: int
    """Among the chart's points."""
    rule: int
    ends: Indices
    """The row of the last batch of each point."""
    rows: Indices
    """Of the batches behind the signal."""

    @property
    def direction(self) -> str:
        return "high" if self.chart.points["score"].iloc[self.place] > 0 else "low"


class ChosenCharts:
    def __init__(self, history: BatchTable, limits: Sequence[Limits]) -> None:
        self._charts: list[tuple[Chart, Indices, Indices]] = []
        for drawn in frozen_charts(history, limits):
            rows = history.values.index.get_indexer(drawn.table.values.index)
            members = dict(classes(drawn.table, drawn.design.by))
            for chart in drawn.charts:
                # A moving range only repeats what the single values say.
                spread = [chart.spread] if chart.spread and chart.limits.size > 1 else []
                own = np.sort(rows[members[chart.limits.condition]])
                self._charts += [(c, rows[c.points["last"]], own) for c in (chart, *spread)]
        self.columns = list(dict.fromkeys(chart.limits.column for chart, _, _ in self._charts))

    def covered(self, column: str) -> Indices:
        """The batches whose level in that column is on one of these charts."""
        levels = [
            own
            for chart, _, own in self._charts
            if chart.limits.column == column and chart.limits.design.kind not in _OF_SPREAD
        ]
        return np.concatenate([np.empty(0, np.intp), *levels])

    def signals(self, column: str, new: Mask) -> Iterator[Signal]:
        """Those that a `new` batch completes. Of successive points that signal, only the first."""
        for chart, ends, own in self._charts:
            if chart.limits.column != column:
                continue
            places = chart.points.index.get_indexer(pd.Index(chart.signals["point"]))
            found = chart.signals.assign(place=places)[new[ends[places]]].drop_duplicates("place")
            remembers = chart.limits.design.kind in ("ewma", "cusum")
            for _, run in found.groupby((found["place"].diff() != 1).cumsum()):
                first, last, rule = run["place"].iloc[0], run["place"].iloc[-1], run["rule"].iloc[0]
                before = first - (_REMEMBERED_POINTS if remembers else _POINTS_OF_RULE[rule])
                rows = own[(own > (ends[before] if before >= 0 else -1)) & (own <= ends[last])]
                yield Signal(chart, int(first), int(rule), ends, np.union1d(rows, ends[first]))
