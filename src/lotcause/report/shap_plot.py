"""The SHAP summary plot: a figure for a forest, a row for a parameter, a dot for a batch."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats
from lotcause.report.figures import BLUE, GREY, INK, RED, Figure, Spec, axis, named_axis
from lotcause.report.page import Note, Section
from lotcause.schema.mining import ShapSummary

_MOST_PARAMETERS = 10
_DOTS_ACROSS = 150
_COLOURS = {
    "colorscale": [[0, BLUE], [0.5, GREY], [1, RED]],
    **{"cmin": -3, "cmax": 3},
    "colorbar": {"tickvals": [-3, 0, 3], "ticktext": ["low", "usual", "high"], "thickness": 10},
}
_READING = (
    "A dot is a held-out batch, good or defective. Further right, its value of that parameter made "
    "the defect look more likely. Its colour compares the value with like batches, and is black "
    "for a category or a blank."
)


def shap_sections(summaries: Sequence[ShapSummary]) -> list[Section]:
    doubt = Note("This forest is no better than chance: read nothing into it.", "warning")
    return [
        Section.of(f"{s.quality}, {s.state}", None if s.beats_chance else doubt, *_figure(s))
        for s in summaries
    ] or [Section.of("", "No forest could be fitted, so there is nothing to show.")]


def _figure(summary: ShapSummary) -> list[str | Figure]:
    importance = np.abs(summary.shap).mean(axis=1)
    shown = np.argsort(-importance, kind="stable")[: min(_MOST_PARAMETERS, sum(importance > 0))]
    if not len(shown):
        return ["The forest leans on no parameter."]
    names, shap = [summary.parameters[n] for n in shown], summary.shap[shown].round(4)
    step = (np.ptp(shap) or 1) / _DOTS_ACROSS
    across, values = shap.ravel(), summary.values[shown].ravel().round(1)
    down = np.concatenate([place + _swarm(row / step) for place, row in enumerate(shap)]).round(2)
    blank = np.isnan(values)
    dots: Spec = {"type": "scatter", "mode": "markers", "opacity": 0.8, "hoverinfo": "x"}
    traces = [
        {**dots, "x": across[kept], "y": down[kept], "marker": {"size": 5, **colour}}
        for kept, colour in (
            (~blank, {"color": values[~blank], **_COLOURS}),
            (blank, {"color": INK}),
        )
    ]
    layout = {
        "xaxis": axis("SHAP value", "change in the forest's vote", showgrid=True, zeroline=True),
        "yaxis": named_axis(names, range=[len(names) - 0.4, -0.6]),
        "showlegend": False,
    }
    description = f"The forest leans most on {', then '.join(names)}."
    return [_READING, Figure(description, traces, layout, height=120 + 30 * len(names))]


def _swarm(across: Floats) -> Floats:
    """Dots that would overlap are spread above and below the line, within the row."""
    crowd = pd.Series(across).groupby(across.round()).transform("size").to_numpy()
    return np.random.default_rng(0).uniform(-1, 1, len(across)) * np.minimum(
        0.04 * (crowd - 1), 0.38
    )
