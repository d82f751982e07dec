import numpy as np
import plotly.graph_objects as go

from lotcause.inference.mining import mine
from lotcause.report.shap_plot import shap_sections
from lotcause.schema.mining import ShapSummary
from tests.small_plants import history_of, ordinary, plant_fault


def test_the_cause_leads_with_its_high_values_to_the_right():
    frame = ordinary()
    plant_fault(frame, "x3", slice(0, None, 20))
    [section] = shap_sections(mine(history_of(frame), summarise=True).summaries)
    figure = go.Figure(section.context["parts"][-1].spec())
    assert figure.layout.yaxis.ticktext[0] == "x3"
    dots = figure.data[0]
    row = sorted(
        (x, c) for x, y, c in zip(dots.x, dots.y, dots.marker.color, strict=True) if y < 0.5
    )
    assert len(row) == 230
    assert min(spreads for _, spreads in row[-30:]) > 3 > row[0][1]


def test_there_may_be_nothing_to_show():
    zeros = np.zeros((1, 3))
    shown = shap_sections([ShapSummary("y", "low", ("x0",), zeros, zeros, False)])[0].render()
    assert "no better than chance" in shown and "x0" not in shown
    assert "nothing to show" in shap_sections([])[0].render()
