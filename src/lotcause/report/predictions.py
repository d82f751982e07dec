"""Predictions as a table and a figure."""

from collections.abc import Sequence

import numpy as np

from lotcause.report.figures import BLUE, RED, Figure, axis, level, thinned
from lotcause.report.models import CHANCE
from lotcause.report.page import Note, Section
from lotcause.report.wording import number, percent
from lotcause.schema.models import Prediction
from lotcause.schema.names import counted
from lotcause.schema.plant import Plant, Quality
from lotcause.schema.rows import Rows

_MOST_POINTS = 400


def describe_predictions(predictions: Sequence[Prediction]) -> str:
    rows = {each.row for each in predictions}
    outside = {each.row for each in predictions if each.outside}
    what = "outcomes" if all(each.outcome for each in predictions) else "intervals"
    share = percent(min(each.coverage for each in predictions), 1).replace(".0%", "%")
    said = (
        f"Predicted {counted(len(rows), 'row')}. "
        f"The {what} cover {share} of batches like those in the store."
    )
    if outside:
        said += f" Do not rely on the {counted(len(outside), 'row')} outside the data."
    return said


def prediction_rows(predictions: Sequence[Prediction]) -> Rows:
    """For people: rounded, and with no column that is empty."""

    def short(value: float | None) -> float | None:
        return None if value is None else float(number(value, 5))

    columns: dict[str, list[object]] = {
        "Row": [each.row for each in predictions],
        "Batch id": [each.batch for each in predictions],
        "Quality": [each.quality for each in predictions],
        "Predicted": [short(each.predicted) for each in predictions],
        "Lower": [short(each.lower) for each in predictions],
        "Upper": [short(each.upper) for each in predictions],
        "Outcome": [each.outcome for each in predictions],
        "Outside the data": [each.reason or None for each in predictions],
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) != {None}}
    return Rows(list(filled), list(zip(*filled.values(), strict=True)))


def prediction_sections(predictions: Sequence[Prediction], plant: Plant) -> list[Section]:
    sections = []
    for quality in plant.qualities:
        if own := [each for each in predictions if each.quality == quality.name]:
            note = Note(
                describe_predictions(own), "warning" if any(p.outside for p in own) else "plain"
            )
            figure = _figure(own, quality, plant.units.get(quality.name))
            title = f"Predicted {quality.name} ({own[0].model})"
            sections.append(Section.of(title, note, figure, prediction_rows(own)))
    return sections


def _figure(predictions: Sequence[Prediction], quality: Quality, unit: str | None) -> Figure:
    values, flags = zip(*((each.predicted, each.outside) for each in predictions), strict=True)
    shown, traces = [predictions[place] for place in thinned(values, flags, _MOST_POINTS)], []
    for outside, name, colour, symbol in (
        (False, "inside the data", BLUE, "circle"),
        (True, "outside the data", RED, "x"),
    ):
        if own := [each for each in shown if each.outside == outside]:
            y, upper = np.array([(each.predicted, each.upper) for each in own], dtype=float).T
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [each.row for each in own],
                    "y": y,
                    "text": [each.reason or each.batch or "" for each in own],
                    "marker": {"color": colour, "symbol": symbol},
                    "error_y": {"array": upper - y, "thickness": 1, "width": 0},
                    "hovertemplate": "Row %{x}: %{y:.5g}<br>%{text}<extra></extra>",
                }
            )
    limits = (("Lower limit", quality.lower), ("Upper limit", quality.upper))
    layout = {
        "xaxis": axis("Row of the file", dtick=1 if len(shown) < 12 else None),
        "yaxis": axis(CHANCE, tickformat=".0%") if quality.bad else axis("Predicted", unit),
        "shapes": [level(limit, name) for name, limit in limits if isinstance(limit, float)],
        "showlegend": True,
    }
    return Figure(f"The predicted {quality.name} of each row, with its interval.", traces, layout)
