"""Capability as sections of a page."""

import numpy as np

from lotcause.report import spc_wording as words
from lotcause.report.figures import BLUE, GREY, ORANGE, Figure, Spec, axis, level, named_axis
from lotcause.report.page import Headline, Note, Section, Tone
from lotcause.schema.rows import Rows
from lotcause.spc.capability import Capability, Index
from lotcause.spc.studies import Study

_CAPABLE = 1.33  # the usual demand on a running process: four sigmas to the nearer limit
_MOST_BARS = 60
_MOST_DRAWN = 30
_VERDICTS: dict[str, Tone] = {"better": "good", "worse": "bad"}


def study_section(study: Study) -> Section:
    whole, change = study.whole, study.change
    headlines = [
        Headline(
            name,
            f"{index.value:.2f}",
            f"95%: {words.interval(index[1:])}",
            _tone(index) if index is whole.performance else "plain",
        )
        for name, index in words.indices(whole).items()
    ]
    expected = f"{words.ppm(whole.expected_ppm)} expected"
    verdict = None
    if change:
        tone = _VERDICTS.get(change.verdict, "plain")
        verdict = Note(words.describe_change(change, study.split), tone)
    return Section.of(
        f"Capability of {study.column}",
        [*headlines, Headline("Observed ppm", words.ppm(whole.observed_ppm), expected)],
        words.describe_capability(whole),
        verdict,
        Note(" ".join(study.notes), "warning") if study.notes else None,
        _histogram(study),
        words.change_rows(change) if change else None,
        words.readable_indices(study.conditions),
    )


def table_section(rows: Rows) -> Section:
    return Section.of(
        "Capability by product and month", _weakest(rows), words.readable_indices(rows)
    )


def _tone(index: Index) -> Tone:
    return "good" if index.low >= _CAPABLE else "bad" if index.high < 1 else "warning"


def _histogram(study: Study) -> Figure:
    whole, change = study.whole, study.change
    sides = [("Values", whole, BLUE)]
    if change and change.before.scale == change.after.scale == whole.scale:
        sides = [("Before", change.before, ORANGE), ("After", change.after, BLUE)]
    limits = {"Lower limit": whole.lower, "Upper limit": whole.upper}
    shown = {name: at for name, at in limits.items() if at is not None}
    edges, traces = _edges(whole), []
    for name, side, colour in sides:
        heights = np.histogram(side.values, edges)[0] / side.count
        bars = {"x": (edges[1:] + edges[:-1]) / 2, "y": heights, "width": np.diff(edges)}
        marker = {"color": colour, "opacity": 0.45, "line": {"color": "white", "width": 1}}
        traces.append({"type": "bar", "name": name, **bars, "marker": marker})
        first, last = side.curve.quantiles(1e-4, 1 - 1e-4)
        along = np.linspace(first, last, 200)
        density = side.curve.density(along) * (edges[1] - edges[0])
        curve = {"x": along, "y": np.where(density < 1.5 * heights.max(), density, np.nan)}
        line = {"line": {"color": colour}, "mode": "lines", "hoverinfo": "skip"}
        traces.append({"type": "scatter", "name": f"{side.curve.name} curve", **curve, **line})
    ends = [edges[0], edges[-1], *shown.values()]
    margin = (max(ends) - min(ends)) / 15
    layout = {
        "barmode": "overlay",
        "xaxis": axis(
            study.column, whole.scale or study.unit, range=[min(ends) - margin, max(ends) + margin]
        ),
        "yaxis": axis("Share of values", tickformat=".1~%"),
        "shapes": [level(at, name, upright=True) for name, at in shown.items()],
        "legend": {"y": 1.1},
    }
    return Figure(f"A histogram of {study.column}, with its limits and a curve.", traces, layout)


def _edges(capability: Capability) -> np.ndarray:
    """Bars hold a whole number of the steps that values are rounded to, or they would zigzag."""
    values = capability.values
    reach, step = np.ptp(values), np.diff(np.unique(values[:5_000])).min(initial=np.ptp(values))
    bars = min(_MOST_BARS, 2 * len(values) ** 0.4)
    width = step * max(1.0, np.round(reach / bars / step))
    return values.min() - step / 2 + width * np.arange(int((reach + step / 2) / width) + 2)


def _weakest(rows: Rows) -> Figure | None:
    known = sorted((row for row in rows if row["ppk"] is not None), key=lambda row: row["ppk"])
    if not (known := known[:_MOST_DRAWN]):
        return None
    names = [
        " · ".join(filter(None, [row["quality"], words.short(row["condition"]), row["month"]]))
        for row in known
    ]
    margins = [row["ppk_high"] - row["ppk"] for row in known]
    dots: Spec = {
        "type": "scatter",
        "mode": "markers",
        "x": [row["ppk"] for row in known],
        "y": range(len(known)),
        "text": names,
        "error_x": {"array": margins, "color": GREY, "width": 0},
        "hovertemplate": "%{text}: %{x:.2f}<extra></extra>",
    }
    layout = {
        "xaxis": axis("Ppk, with its 95% interval"),
        "yaxis": named_axis(names, autorange="reversed"),
        "shapes": [level(_CAPABLE, str(_CAPABLE), upright=True)],
        "margin": {"r": 30},
    }
    height = 90 + 20 * len(known)
    return Figure("The lowest values of Ppk.", [dots], layout, "The least capable", height)
