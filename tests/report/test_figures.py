import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lotcause.report.figures import Figure, axis, level, named_axis, thinned


def test_a_figure_is_plain_json_that_plotly_accepts():
    times = pd.Series(pd.to_datetime(["2026-03-01 08:00", None]))
    traces = [
        {"type": "scatter", "x": times, "y": np.array([0.1 + 0.2, np.nan])},
        {"type": "bar", "x": times.to_numpy("datetime64[ns]"), "y": [np.int64(1), np.inf]},
    ]
    layout = {"xaxis": axis("Speed", "m/s"), "yaxis": named_axis(["007"]), "shapes": [level(1)]}
    spec = json.loads(json.dumps(Figure("", traces, layout).spec(), allow_nan=False))
    assert go.Figure(spec).layout.xaxis.title.text == "Speed (m/s)"
    assert [trace["x"] for trace in spec["data"]] == [["2026-03-01 08:00:00", None]] * 2
    assert [trace["y"] for trace in spec["data"]] == [[0.3, None], [1, None]]


def test_thinning_keeps_the_ends_the_extremes_and_marked_points():
    values = np.random.default_rng(0).normal(size=100_000)
    values[[777, 55_555]], values[60_000:70_000] = (9, -9), np.nan
    kept = thinned(values, marked=np.arange(len(values)) == 4_321)
    assert {0, 777, 4_321, 55_555, 99_999} <= set(kept)
    assert len(kept) <= 2_003
    assert len(thinned(values, marked=values > 0)) <= 4_004
    assert list(thinned([3, 1, 2])) == [0, 1, 2]
