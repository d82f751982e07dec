"""The finished chart of a column, and the rows and the record that scripts read."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lotcause.schema.batches import BatchTable
from lotcause.schema.charts import Design, Lines
from lotcause.schema.rows import Rows
from lotcause.spc.charts import Chart
from lotcause.spc.columns import clock_times, label

_DRAWN = ["size", "value", "center", "lower", "upper"]


@dataclass(frozen=True)
class ColumnChart:
    table: BatchTable
    column: str
    design: Design
    charts: tuple[Chart, ...]
    """One for each condition, in the column's units."""
    labels: "pd.Series | None"
    """The name of each batch's subgroup."""
    notes: tuple[str, ...]
    baseline_end: int | None = None
    """The last point of a baseline that was chosen just now, for a single chart."""

    @property
    def standardised(self) -> bool:
        return len(self.charts) > 1

    @cached_property
    def whole(self) -> Chart:
        """The one chart, or all of them together in sigmas from their own centres."""
        return _together(self.charts) if self.standardised else self.charts[0]

    @property
    def frozen_at(self) -> str | None:
        """The latest date of the limits, if all of them are frozen."""
        dates = [_frozen_at(chart) for chart in self.charts]
        return max(filter(None, dates)) if all(dates) else None

    def signal_rows(self, most: int | None = None) -> Rows:
        """Signals of the spread too, in the column's units. `most` keeps the latest."""
        charts = [part for chart in self.charts for part in (chart, chart.spread) if part]
        found = [
            chart.points.loc[chart.signals["point"]].assign(
                rule=chart.signals["rule"].to_numpy(),
                statistic=chart.statistic,
                condition=chart.limits.condition,
            )
            for chart in charts
            if len(chart.signals) or chart is charts[0]
        ]
        signals = pd.concat(found).sort_index(kind="stable").iloc[-most if most else 0 :]
        return self._rows(signals, ["rule", "statistic"], _DRAWN)

    def point_rows(self) -> Rows:
        """Every point, in the column's units."""
        drawn = []
        for chart in self.charts:
            rules = chart.signals["rule"].astype(str).groupby(chart.signals["point"]).agg(" ".join)
            points = chart.points.assign(rules=rules, condition=chart.limits.condition)
            if chart.spread:
                spread = chart.spread.points
                points = points.assign(spread=spread["value"], spread_upper=spread["upper"])
            drawn.append(points)
        points = pd.concat(drawn).sort_index()
        further = [name for name in ("above", "below", "spread", "spread_upper") if name in points]
        return self._rows(points, [], [*_DRAWN, *further, "rules"])

    def record(self, *, points: bool = False) -> dict[str, Any]:
        design = self.design
        record = {
            "column": self.column,
            "kind": design.kind,
            "subgroup": design.subgroup or None,
            "rules": list(design.rules),
            "standardised": self.standardised,
            **_drawn(self.whole),
            **({} if self.standardised else _basis(self.whole)),
            "widened": any(chart.limits.widened for chart in self.charts),
            "frozen_at": self.frozen_at,
            "notes": list(self.notes),
        }
        if self.standardised:
            record["charts"] = [_drawn(chart) | _basis(chart) for chart in self.charts]
        return record | ({"points": list(self.point_rows())} if points else {})

    def _rows(self, points: pd.DataFrame, leading: list[str], trailing: list[str]) -> Rows:
        """Each point with the batch, or the file's row, that completed it."""
        last, index = points["last"].to_numpy(), self.table.values.index
        known: dict[str, Any] = {"row" if index.name == "row" else "batch": index[last]}
        if self.labels is not None:
            known["subgroup"] = list(map(label, self.labels.iloc[last]))
        if (times := clock_times(self.table)) is not None:
            known["time"] = times.iloc[last].dt.strftime("%Y-%m-%d %H:%M:%S").to_numpy()
        names = ["point", *leading, *known, *(["condition"] if self.design.by else []), *trailing]
        frame = points.assign(**known).reset_index()[names].astype(object)
        return Rows(names, frame.where(frame.notna(), None).to_numpy().tolist())


def _together(charts: tuple[Chart, ...]) -> Chart:
    design = charts[0].limits.design
    points = pd.concat([chart.points for chart in charts]).sort_index()
    lines = Lines(
        0.0,
        None if design.side == "upper" else -design.width,
        None if design.side == "lower" else design.width,
    )
    drawn = {name: np.nan if at is None else at for name, at in lines._asdict().items()}
    spreads = tuple(chart.spread for chart in charts if chart.spread)
    return replace(
        charts[0],
        lines=lines,
        points=points[["size", "last", "score"]].assign(value=points["score"], **drawn),
        signals=pd.concat([chart.signals for chart in charts]).sort_values(["point", "rule"]),
        spread=_together(spreads) if spreads else None,
    )


def _drawn(chart: Chart) -> dict[str, Any]:
    signals = zip(chart.signals["point"].tolist(), chart.signals["rule"].tolist(), strict=True)
    return {
        "statistic": chart.statistic,
        "count": len(chart.points),
        **chart.lines._asdict(),
        "signals": [{"point": point, "rule": rule} for point, rule in signals],
        **({"spread": _drawn(chart.spread)} if chart.spread else {}),
    }


def _basis(chart: Chart) -> dict[str, Any]:
    limits = chart.limits
    return {
        "condition": limits.condition or None,
        "mean": limits.mean,
        "sigma": limits.sigma,
        "baseline": limits.points,
        "removed": list(limits.removed),
        "widened_because": list(limits.widened),
        "frozen_at": _frozen_at(chart),
    }


def _frozen_at(chart: Chart) -> str | None:
    return f"{chart.limits.frozen_at:%Y-%m-%dT%H:%M:%SZ}" if chart.limits.frozen_at else None
