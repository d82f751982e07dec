from xml.etree import ElementTree

import numpy as np

from lotcause.inference.mining import mine
from lotcause.report.shap_plot import shap_svg
from lotcause.schema.mining import ShapSummary
from tests.small_plants import history_of, ordinary, plant_fault


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_the_cause_leads_with_its_high_values_red_and_to_the_right():
    frame = ordinary()
    plant_fault(frame, "x3", slice(0, None, 20))
    svg = shap_svg(mine(history_of(frame), summarise=True).summaries)
    row = ElementTree.fromstring(svg).find("{*}g")
    assert row.find("{*}text").text == "x3"
    dots = sorted(row.iterfind("{*}circle"), key=lambda dot: float(dot.get("cx")))
    assert len(dots) == 230
    assert {dot.get("fill") for dot in dots[-30:]} == {"#c81e2d"} != {dots[0].get("fill")}


def test_names_stay_text():
    names = ('<script>alert("x")</script>', "温度 & \x1b")
    shap = np.array([[0.5, -0.2], [0.1, 0.0]])
    svg = shap_svg([ShapSummary("</svg>", "low", names, shap, shap * np.nan, beats_chance=False)])
    assert {names[0], "温度 &  "} < set(texts(svg))
    assert any(text.startswith("</svg>, low (no better than chance") for text in texts(svg))
    assert "<script" not in svg and "href" not in svg


def test_there_may_be_nothing_to_show():
    zeros = np.zeros((1, 3))
    assert "x0" not in texts(shap_svg([ShapSummary("y", "low", ("x0",), zeros, zeros, False)]))
    assert "nothing to show" in shap_svg([])
