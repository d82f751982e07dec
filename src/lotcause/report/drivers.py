"""Drivers on a page: their table, and a plot for each."""

from collections.abc import Sequence

import numpy as np

from lotcause.inference.drivers.summary import wilson_interval
from lotcause.report.driver_wording import (
    NONE_FOUND,
    defect_name,
    describe_driver,
    driver_table,
    foremost,
)
from lotcause.report.figures import (
    BLUE,
    FAINT,
    GREY,
    INK,
    MUTED,
    ORANGE,
    RED,
    Figure,
    Spec,
    axis,
    level,
    named_axis,
    shortened,
)
from lotcause.report.page import Section
from lotcause.report.wording import number
from lotcause.schema.drivers import Breakdown, Driver
from lotcause.schema.rows import Rows

_HEIGHT = 290
_LONGEST_TITLE = 70
_HOVER = "%{customdata}<extra></extra>"
_TITLE = "What separates bad batches from good"


def driver_sections(drivers: Sequence[Driver], most: int = 60, scope: str = "") -> list[Section]:
    """The `most` that account for most defects are drawn. `scope` says which batches were used."""
    if not drivers:
        return [Section.of(_TITLE, NONE_FOUND)]
    first = foremost(drivers)
    table = driver_table(first)
    shown = [0, len(table.columns) - 1, *range(2, len(table.columns) - 1)]
    context = {
        "scope": scope,
        "table": Rows(
            [table.columns[place].capitalize() for place in shown],
            [[row[place] for place in shown] for row in table.values],
        ),
        "drawn": [
            (driver, defect_name(driver), describe_driver(driver), driver_figure(driver))
            for driver in first[:most]
        ],
        "listed": 2 * most,
    }
    return [Section(_TITLE, "driver_list.html", context)]


def driver_figure(driver: Driver, title: str = "") -> Figure:
    counts = driver.breakdown
    data, layout = {"curve": _curve, "bars": _bars, "map": _map}[counts.shape](counts)
    description = f"The defect rate by {' and '.join(counts.titles)}. {describe_driver(driver)}"
    return Figure(description, data, layout | {"showlegend": False}, title, _HEIGHT)


def _rates(counts: Breakdown) -> Spec:
    """Of each group, with its 95% interval and what to say on hovering."""
    pairs = list(zip(counts.failed, counts.tested, strict=True))
    rates = np.array([failed / max(tested, 1) for failed, tested in pairs])
    ends = np.array(
        [wilson_interval(r, max(n, 1)) for r, n in zip(rates, counts.tested, strict=True)]
    )
    error = {"array": ends[:, 1] - rates, "arrayminus": rates - ends[:, 0]}
    said = zip(counts.labels[0], pairs, strict=True)
    return {
        "y": rates,
        "error_y": error | {"color": MUTED, "thickness": 1, "width": 0},
        "customdata": [f"{label}: {failed:,} of {tested:,}" for label, (failed, tested) in said],
        "hovertemplate": _HOVER,
    }


def _axes(counts: Breakdown, **across: object) -> Spec:
    up = axis("Defect rate", tickformat=".0%", rangemode="tozero")
    return {"xaxis": axis(shortened(counts.titles[0], _LONGEST_TITLE)) | across, "yaxis": up}


def _curve(counts: Breakdown) -> tuple[list[Spec], Spec]:
    marker = {"size": 9, "color": [RED if inside else BLUE for inside in counts.inside]}
    line = {"x": counts.places, "mode": "lines+markers", "marker": marker, "line": {"color": GREY}}
    labels = [number(cut) if len(counts.cuts) == 1 else "" for cut in counts.cuts]
    cuts = [level(*own, upright=True) for own in zip(counts.cuts, labels, strict=True)]
    return [_rates(counts) | line], _axes(counts) | {"shapes": cuts, "margin": {"t": 24}}


def _bars(counts: Breakdown) -> tuple[list[Spec], Spec]:
    labels, colours = counts.labels[0], [RED if inside else BLUE for inside in counts.inside]
    bars = {"type": "bar", "x": range(len(labels)), "marker": {"color": colours}}
    return [_rates(counts) | bars], _axes(counts, **named_axis([shortened(n, 18) for n in labels]))


def _map(counts: Breakdown) -> tuple[list[Spec], Spec]:
    """The cells under the rule are outlined."""
    across, up = counts.labels
    tested, failed, inside = (
        np.reshape(cells, (len(up), len(across)))
        for cells in (counts.tested, counts.failed, counts.inside)
    )
    rates = failed / np.where(tested, tested, np.nan)
    cells = {
        **{"type": "heatmap", "z": rates, "zmin": 0, "showscale": False, "xgap": 2, "ygap": 2},
        "colorscale": [[0, FAINT], [1, ORANGE]],
        "text": [["" if np.isnan(own) else f"{own:.0%}" for own in row] for row in rates],
        "texttemplate": "%{text}",
        "textfont": {"size": 11, "color": INK},
        "customdata": [
            [f"{x}, {y}: {failed[j, i]:,} of {tested[j, i]:,}" for i, x in enumerate(across)]
            for j, y in enumerate(up)
        ],
        "hovertemplate": _HOVER,
    }
    outlines = [
        {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        | {"line": {"color": INK, "width": 1.5}}
        for y, x in np.argwhere(inside).tolist()
    ]
    axes = {"xaxis": _map_axis(counts, 0, _LONGEST_TITLE), "yaxis": _map_axis(counts, 1, 36)}
    return [cells], axes | {"shapes": outlines}


def _map_axis(counts: Breakdown, place: int, longest: int) -> Spec:
    """Numbers stand between the cells, and levels beside them."""
    ticks = named_axis(
        [shortened(name, 16) for name in counts.edges[place] or counts.labels[place]]
    )
    if counts.edges[place]:
        ticks["tickvals"] = [at + 0.5 for at in ticks["tickvals"]]
    return axis(shortened(counts.titles[place], longest)) | ticks
