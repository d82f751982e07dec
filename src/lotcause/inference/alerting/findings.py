"""What a load's new points and defects show, before they are grouped into alerts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lotcause.inference.alerting.blame import Blame, blame
from lotcause.inference.alerting.charts import Chart, Column, watched
from lotcause.inference.alerting.chosen import ChosenCharts, Signal
from lotcause.inference.alerting.news import News, is_placed
from lotcause.inference.arrays import Indices, Mask
from lotcause.inference.effects import ORDINARY
from lotcause.inference.tracing import Tracer
from lotcause.schema.alerts import Incident, WatchedColumn
from lotcause.schema.batches import BatchTable, among
from lotcause.schema.charts import Limits
from lotcause.schema.diagnosis import Diagnosis
from lotcause.spc.alarms import onset

QUIET_BATCHES = 50
"""An incident is over when this many batches have passed with no sign of it."""
_COMPARED_WITH = 300
_STILL_ON = 5  # history raises nothing, except a drift that signals in this many last points
# The newest tenth of the batches is left out of a baseline, since a drift may be under way.
_END_PART, _LONGEST_END = 10, 200


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str
    direction: str
    row: int
    """The batch that signalled, by its place in time."""
    rows: Indices
    """All the batches that it takes in."""
    blame: Blame
    diagnosis: Diagnosis | None = None
    signal: Signal | None = None
    """If it is on a chart that someone chose."""


class Review:
    """One look at the plant, after a load. `history` is in order of time, or else of arrival."""

    def __init__(
        self,
        before: BatchTable,
        history: BatchTable,
        tracer: Tracer,
        frozen: Mapping[str, WatchedColumn],
        earlier: Sequence[Incident],
        chosen: Sequence[Limits] = (),
    ) -> None:
        network = tracer.network
        self.history, self.network, self._news = history, network, News(before, history)
        self._in_network = rows = tracer.history.values.index.get_indexer(history.values.index)
        classes = replace(network.classes, of_batch=network.classes.of_batch[rows])
        self.placed = is_placed(history)
        calm = ~among(history.values.index, [b for told in earlier for b in told.batches])
        self._unsolved = {b for told in earlier if not told.alert.cause for b in told.batches}
        self.frozen: dict[str, WatchedColumn] = {}
        self.charts: dict[str, Chart] = {}
        self._chosen, own = ChosenCharts(history, chosen), watched(history, network, frozen)
        self._new = {name: self._news.values(name) for name in (*own, *self._chosen.columns)}
        self._usual = {n: calm & _settled(history.column(n), new) for n, new in self._new.items()}
        for name in own:
            column = Column(history, classes, name, self.placed)
            if found := column.frozen(frozen.get(name), self._usual[name], network.good[rows]):
                self.frozen[name], self.charts[name] = found, column.chart(found)

    def findings(self, diagnoses: Sequence[Diagnosis]) -> list[Finding]:
        """`diagnoses` were just made. A cause for a defect that was told with none is news too."""
        ids = self.history.values.index
        new = {
            quality.name: self._news.defects(quality) for quality in self.history.plant.qualities
        }
        rows = ids.get_indexer(pd.Index([found.batch for found in diagnoses])).tolist()
        defects = [
            _defect(found, row)
            for found, row in zip(diagnoses, rows, strict=True)
            if new[found.quality][row]
            or (found.batch in self._unsolved and found.verdict == "explained")
        ]
        passed_over = self._unharmed()
        passed_over[[found.row for found in defects]] = True
        drifts = [found for name in self.charts for found in self._drifts(name)]
        spikes = [found for name in self.charts for found in self._spikes(name, passed_over)]
        own = [f for f in (*drifts, *spikes) if f.row not in self._chosen.covered(f.column)]
        return [*defects, *own, *self._on_chosen_charts()]

    def _on_chosen_charts(self) -> Iterator[Finding]:
        for name in self._chosen.columns:
            for signal in self._chosen.signals(name, self._new[name]):
                kind, row = "drift" if len(signal.rows) > 1 else "spike", signal.ends[signal.place]
                blamed = self._blame(name, signal.rows)
                yield Finding(kind, name, signal.direction, row, signal.rows, blamed, signal=signal)

    def _drifts(self, name: str) -> Iterator[Finding]:
        chart = self.charts[name]
        judged = self._new[name][chart.rows]
        judged[-_STILL_ON:] |= not judged.any()
        for direction, beyond in (
            ("high", chart.ewma > chart.upper),
            ("low", chart.ewma < chart.lower),
        ):
            points = np.flatnonzero(beyond & judged)
            ends = np.flatnonzero(np.diff(chart.rows[points]) > QUIET_BATCHES) + 1
            for run in np.split(points, ends) if len(points) else ():
                start = max(run[0] - QUIET_BATCHES, 0)
                start += onset(chart.distance[start : run[0] + 1])
                rows = chart.rows[start : run[-1] + 1]
                row = int(chart.rows[run[0]])
                yield Finding("drift", name, direction, row, rows, self._blame(name, rows))

    def _unharmed(self) -> Mask:
        """The batches that were tested and came out as usual. A wild value there is a bystander."""
        unharmed = self.network.good[self._in_network]
        for quality in self.history.plant.qualities:
            unharmed &= self.history.column(quality.name).notna().to_numpy()
            if chart := self.charts.get(quality.name):
                unharmed[chart.rows[np.abs(chart.distance) > ORDINARY]] = False
        return unharmed

    def _spikes(self, name: str, passed_over: Mask) -> Iterator[Finding]:
        chart, new = self.charts[name], self._new[name]
        if chart.limits.lowest is None or chart.limits.highest is None:
            return
        beyond = (chart.distance < chart.limits.lowest) | (chart.distance > chart.limits.highest)
        drifting = (chart.ewma < chart.lower) | (chart.ewma > chart.upper)
        for point in np.flatnonzero(beyond & ~drifting & (new & ~passed_over)[chart.rows]):
            direction, rows = "high" if chart.distance[point] > 0 else "low", chart.rows[[point]]
            yield Finding("spike", name, direction, int(rows[0]), rows, self._blame(name, rows))

    def _blame(self, name: str, rows: Indices) -> Blame:
        usual = np.flatnonzero((self._usual[name] & self.placed)[: rows[0]])
        return blame(
            self.network, name, *(self._in_network[own] for own in (rows, usual[-_COMPARED_WITH:]))
        )


def _settled(column: pd.Series, new: Mask) -> Mask:
    """The batches with a value, less the new ones and those just before them."""
    old = column.notna().to_numpy() & ~new
    return old & (old.cumsum() <= old.sum() - min(old.sum() // _END_PART, _LONGEST_END))


def _defect(found: Diagnosis, row: int) -> Finding:
    first, blamed = found.causes[0], Blame(unrecorded=found.verdict == "unexplained")
    if found.verdict == "explained":
        causes = sorted(cause.name for cause in found.causes if cause.group == first.group)
        share = None if first.share is None else min(first.share, 1)
        rule = first.rule if first.basis in ("region", "lot") else None
        blamed = Blame(tuple(causes), share, first.probability, rule=rule)
    return Finding("defect", found.quality, found.state, row, np.array([row]), blamed, found)
