"""One batch's value of a column, drawn against the batches like it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.report.figures import (
    GREY,
    INK,
    MUTED,
    ORANGE,
    RED,
    SKY,
    Figure,
    Spec,
    axis,
    level,
    named_axis,
    shortened,
)
from lotcause.report.ledger import Ledger
from lotcause.report.wording import number, percent
from lotcause.schema.batches import value_type
from lotcause.schema.names import counted

_HEIGHT = 240
_MOST_BINS = 25
_THINNEST_BIN = 1 / 70  # of the axis, so that a value far out does not make hairs of the bars
_NEIGHBOURS = 40
_MOST_LEVELS = 6
_LIMIT_NAMES = {"lower": "LSL", "upper": "USL"}
_THIS = {"symbol": "diamond", "size": 13, "color": RED, "line": {"color": INK, "width": 1}}
_LEGEND = {
    "font": {"size": 11},
    "y": 1.1,
    "x": 1,
    "xanchor": "right",
    "itemclick": False,
    "itemdoubleclick": False,
}


@dataclass(frozen=True)
class Comparison:
    """The column `name` of the batch in `row`, among those that are `alike`."""

    ledger: Ledger
    row: int
    name: str
    quality: str
    alike: Mask
    label: str = "This batch"

    def figures(self, expected: Sequence[float] = ()) -> list[Figure]:
        good = self._column[self.alike & self.ledger.good(self.quality)].dropna()
        if good.empty:
            return []
        if value_type(good) == "text":
            return [self._categories(good)]
        return [self._spread(good, expected), self._neighbours()]

    @property
    def _column(self) -> pd.Series:
        return self.ledger.table.column(self.name)

    @property
    def _axis(self) -> Spec:
        return axis(shortened(self.name, 24), self.ledger.units.get(self.name))

    @property
    def _limits(self) -> dict[str, pd.Series]:
        results = self.ledger.results[self.quality]
        sides = ("lower", "upper") if self.name == self.quality else ()
        return {side: results[side] for side in sides if pd.notna(results[side].iloc[self.row])}

    def _spread(self, good: pd.Series, expected: Sequence[float]) -> Figure:
        value = self._column.iloc[self.row]
        limits = {side: limit.iloc[self.row] for side, limit in self._limits.items()}
        ends = pd.Series([good.min(), good.max(), value, *expected, *limits.values()])
        span = ends.max() - ends.min() or 1.0
        bins = min(_MOST_BINS, np.ceil(1.5 * np.sqrt(len(good))))
        width = max((good.max() - good.min()) / bins, span * _THINNEST_BIN)
        counts = ((good - good.min()) // width).value_counts().sort_index()
        bars = {
            **{"type": "bar", "showlegend": False, "marker": {"color": GREY}},
            **{"x": good.min() + width * (counts.index + 0.5), "y": counts, "width": 0.9 * width},
            "hovertemplate": "%{y} near %{x:.4~r}<extra></extra>",
        }
        shapes = [level(at, _LIMIT_NAMES[side], MUTED, upright=True) for side, at in limits.items()]
        if expected:
            band = {"type": "rect", "x0": expected[0], "x1": expected[1], "y0": 0, "y1": 1}
            look = {"fillcolor": SKY, "opacity": 0.25, "line": {"width": 0}, "layer": "between"}
            shapes.append({**band, **look, "yref": "paper", "name": "Expected", "showlegend": True})
        reach = [ends.min() - 0.09 * span, ends.max() + 0.09 * span]
        up = axis("Good batches", rangemode="tozero", tickformat=",d", nticks=min(5, counts.max()))
        layout = {"xaxis": {**self._axis, "range": reach}, "yaxis": up, "shapes": shapes}
        return self._figure(
            f"Against {counted(len(good), 'good batch')} like it",
            f"In good batches it was {number(good.min())} to {number(good.max())}.",
            [bars, *self._mark(value, 0.08 * counts.max())],
            layout,
        )

    def _neighbours(self) -> Figure:
        ledger = self.ledger
        rows = np.union1d(np.flatnonzero(self.alike), [self.row])
        own = int(np.searchsorted(rows, self.row))
        first = max(0, min(own - _NEIGHBOURS, len(rows) - 2 * _NEIGHBOURS - 1))
        rows = rows[first : first + 2 * _NEIGHBOURS + 1]
        places, values = np.arange(len(rows)) + first - own, self._column.to_numpy()[rows]
        failed = ledger.failed[self.quality][rows]
        traces: list[Spec] = [
            {
                **{"type": "scatter", "mode": "markers", "name": name, "marker": marker},
                **{"x": places[kept], "y": values[kept], "text": ledger.ids[rows[kept]]},
                "hovertemplate": "%{text}: %{y}<extra></extra>",
            }
            for name, kept, marker in (
                ("Others", ~failed & (places != 0), {"color": GREY, "size": 6}),
                ("Defective", failed & (places != 0), {"color": ORANGE, "symbol": "x", "size": 8}),
            )
        ]
        traces += [
            {
                **{"type": "scatter", "mode": "lines", "x": places, "y": limit.to_numpy()[rows]},
                "line": {"color": MUTED, "width": 1.5, "dash": "dash", "shape": "hvh"},
                **{"showlegend": False, "hoverinfo": "skip"},
            }
            for limit in self._limits.values()
        ]
        return self._figure(
            "Among its neighbours in time",
            f"{failed.sum()} of these {len(rows)} were out of specification in {self.quality}.",
            [*traces, *self._mark(0, self._column.iloc[self.row])],
            {
                "xaxis": axis("Like batches, counted from this one", tickformat="d"),
                "yaxis": self._axis,
            },
        )

    def _categories(self, good: pd.Series) -> Figure:
        value = self._column.iloc[self.row]
        failed = self._column[self.alike & self.ledger.failed[self.quality]].dropna()
        own = [] if pd.isna(value) else [value]
        levels = list(dict.fromkeys([*own, *good.value_counts().index[:_MOST_LEVELS]]))
        shares = [
            values.value_counts(normalize=True).reindex(levels, fill_value=0)
            for values in (good, failed)
        ]
        traces = [
            {
                **{"type": "bar", "orientation": "h", "name": name, "marker": {"color": colour}},
                **{"x": share, "y": range(len(levels)), "text": [percent(s) for s in share]},
                **{"textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"},
            }
            for share, name, colour in (
                (shares[0], f"{len(good):,} good", GREY),
                (shares[1], f"{len(failed):,} defective", ORANGE),
            )
        ]
        names = [f"{shortened(n, 18)} (this batch)" if n in own else n for n in levels]
        layout = {
            "xaxis": axis("Share of the batches", tickformat=".0%", showgrid=True),
            "yaxis": named_axis(names, autorange="reversed"),
            "height": 110 + 38 * len(levels),
        }
        said = f"{percent(shares[0].iloc[0])} of good batches had {levels[0]}."
        return self._figure("Among good and defective like batches", said, traces, layout)

    def _mark(self, x: float, y: float) -> list[Spec]:
        point = {"type": "scatter", "mode": "markers", "x": [x], "y": [y], "marker": _THIS}
        said = {"name": self.label, "text": self.ledger.written(self.row, self.name)}
        hover = {"hovertemplate": "%{text}<extra></extra>", "cliponaxis": False}
        return [] if pd.isna(x + y) else [{**point, **said, **hover}]

    def _figure(self, title: str, said: str, traces: list[Spec], layout: Spec) -> Figure:
        own = self.ledger.written(self.row, self.name) or "not recorded"
        description = f"{self.name}, {own}. {title}: {said}"
        layout = {**layout, "legend": _LEGEND, "showlegend": True}
        return Figure(description, traces, layout, title, _HEIGHT)
