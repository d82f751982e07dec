"""A control chart as a section of a page."""

import numpy as np

from lotcause.report import spc_wording as words
from lotcause.report.figures import (
    BLUE,
    GREY,
    INK,
    MUTED,
    RED,
    SKY,
    Figure,
    Spec,
    axis,
    level,
    thinned,
)
from lotcause.report.page import Headline, Note, Section
from lotcause.schema.names import counted
from lotcause.spc.charts import Chart
from lotcause.spc.column_chart import ColumnChart

_MOST_MARKERS = 300


def chart_section(chart: ColumnChart, *, most_signals: int = 50, brief: bool = False) -> Section:
    """`brief` leaves out the spread and the limits of each condition."""
    whole = chart.whole
    signals = len(whole.signals)
    of_spread = len(whole.spread.signals) if whole.spread else 0
    detail = f"and {of_spread:,} of the spread" if of_spread else ""
    headlines = [Headline("Signals", f"{signals:,}", detail, "warning" if signals else "plain")]
    if chart.standardised:
        headlines.append(Headline("Conditions", f"{len(chart.charts):,}", "on one scale"))
    else:
        lines = zip(("Centre", "Lower limit", "Upper limit"), whole.lines, strict=True)
        headlines += [
            Headline(name, words.on_scale(at, whole.lines)) for name, at in lines if at is not None
        ]
    cautions = " ".join(words.chart_cautions(chart))
    spread = None if brief else whole.spread
    return Section.of(
        words.chart_title(chart),
        headlines,
        " ".join(words.describe_basis(chart)),
        Note(cautions, "warning") if cautions else None,
        _figure(chart, whole, 300),
        _figure(chart, spread, 190) if spread and len(spread.points) else None,
        f"The latest {most_signals} signals:" if signals + of_spread > most_signals else None,
        words.latest_signals(chart, most_signals),
        words.limit_rows(chart) if chart.standardised and not brief else None,
    )


def _figure(whole: ColumnChart, chart: Chart, height: int) -> Figure:
    marked = chart.points.index.isin(chart.signals["point"])
    keep = thinned(chart.points["value"], marked)
    points, marked = chart.points.iloc[keep], marked[keep]
    rows = whole.table.values.index
    noun = "row" if rows.name == "row" else "batch"
    names = np.array([f"{noun} {name}" for name in rows[points["last"].to_numpy()]])
    removed = points.index.isin([n for part in whole.charts for n in part.limits.removed])

    def trace(name: str, values: str, chosen: "np.ndarray | slice", **style: object) -> Spec:
        hover = "Point %{x}, %{text}: %{y:.6~g}<extra></extra>"
        place = {"x": points.index[chosen], "y": points[values][chosen], "text": names[chosen]}
        return {"type": "scatter", "name": name, **place, "hovertemplate": hover, **style}

    mode = "lines+markers" if len(points) <= _MOST_MARKERS else "lines"
    sums = [side for side in ("above", "below") if side in points and points[side].any()]
    traces = [
        trace(name, name, slice(None), mode=mode, line={"color": colour, "width": 1.2})
        | {"marker": {"size": 5}, "showlegend": bool(sums)}
        for name, colour in zip(sums or ["value"], (BLUE, SKY), strict=False)
    ]
    for name, colour, dash in (
        ("center", MUTED, "solid"),
        ("lower", RED, "dash"),
        ("upper", RED, "dash"),
    ):
        if (line := points[name]).count():
            line = line.iloc[[0, -1]] if line.nunique() == 1 else line
            style = {"color": colour, "width": 1.2, "dash": dash, "shape": "hvh"}
            traces.append(
                {"type": "scatter", "mode": "lines", "x": line.index, "y": line, "line": style}
                | {"showlegend": False, "hoverinfo": "y"}
            )
    for name, chosen, marker in (
        ("Signal", marked, {"color": RED, "size": 8, "symbol": "diamond"}),
        ("Removed from the baseline", removed, {"color": INK, "size": 13, "symbol": "circle-open"}),
    ):
        if chosen.any():
            traces.append(
                trace(name, "value", chosen, mode="markers", marker=marker, showlegend=True)
            )
    has_unit = not whole.standardised and chart.statistic not in ("share", "CUSUM")
    unit = whole.table.plant.units.get(whole.column) if has_unit else None
    name = whole.column if chart.statistic == "value" else chart.statistic
    reach = [chart.points.index[-1] * share for share in (-0.005, 1.01)]
    layout: Spec = {
        "xaxis": axis("Point", range=[whole.whole.points.index[0] - 1 + reach[0], reach[1]]),
        "yaxis": axis(name, "standardised" if whole.standardised else unit),
    }
    if whole.baseline_end:
        layout["shapes"] = [level(whole.baseline_end + 0.5, "Baseline ends", GREY, upright=True)]
        layout["margin"] = {"t": 24}
    signals = counted(len(chart.signals), "signal")
    description = f"The {chart.statistic} of {whole.column} against its limits, with {signals}."
    return Figure(description, traces, layout, height=height)
