"""A gauge check as a section of a page."""

import numpy as np

from lotcause.report import spc_wording as words
from lotcause.report.figures import BLUE, INK, MUTED, ORANGE, Figure, Spec, axis, level, thinned
from lotcause.report.page import Note, Section, Tone
from lotcause.spc.gauge import GaugeCheck, Slope

_TONES: dict[str, Tone] = {"agrees": "good", "not shown": "warning"}


def gauge_section(check: GaugeCheck) -> Section:
    readings = check.readings
    differences = (readings["gauge"] - readings["reference"]).to_numpy()
    sizes = readings["reference"].to_numpy()
    timed = check.drift_per == "day"
    when = readings["time"].to_numpy() if timed else np.arange(1, check.pairs + 1)
    return Section.of(
        f"{check.gauge} against {check.reference}",
        Note(words.describe_gauge(check), _TONES.get(check.verdict, "bad")),
        *(Note(text, "warning") for text in check.notes),
        words.gauge_rows(check),
        _differences(check, differences, when, "Time" if timed else "Pair", check.drift),
        _differences(check, differences, sizes, "Reference", check.linearity),
    )


def _differences(
    check: GaugeCheck, differences: np.ndarray, along: np.ndarray, name: str, slope: Slope | None
) -> Figure:
    keep, ends = thinned(differences), np.array([along.min(), along.max()])
    dots = {"mode": "markers", "marker": {"color": BLUE, "size": 6, "opacity": 0.7}}
    traces: list[Spec] = [{"name": "Difference", "x": along[keep], "y": differences[keep], **dots}]
    lines = {"Bias": ([check.bias] * 2, INK)}
    if slope and slope.is_clear:
        lines["Trend"] = ([slope.at_start, slope.at_end], ORANGE)
    traces += [
        {"name": label, "x": ends, "y": heights, "mode": "lines", "line": {"color": colour}}
        for label, (heights, colour) in lines.items()
    ]
    shapes = [level(0.0, "", MUTED)]
    if check.tolerance:
        shapes += [level(way * check.tolerance, "Tolerance") for way in (1, -1)]
    layout = {"xaxis": axis(name), "yaxis": axis("Gauge less reference"), "shapes": shapes}
    layout["margin"] = {"r": 64}
    description = f"{check.gauge} less {check.reference}, against the {name.lower()}."
    return Figure(description, [{"type": "scatter", **t} for t in traces], layout, height=260)
