"""A tiny simulated plant: heat drives flow, flow drives weight, and hum does nothing."""

import numpy as np
import pandas as pd

PLANT = """\
name = "oven"
batch = "batch"
time = "made_at"
conditions = ["grade"]

[[steps]]
name = "heating"
settings = ["heat"]

[[steps]]
name = "filling"
readings = ["flow", "hum"]

[[qualities]]
name = "weight"
lower = 88
upper = 112
"""


def batches(count, seed=0, **shifts):
    """`heat=(300, 3)` adds 3 sigmas from batch 300 on, and `heat=(300, 3, 310)` for ten batches."""
    rng = np.random.default_rng(seed)
    drawn = rng.standard_normal((count, 5)).T
    own = dict(zip(("heat", "flow", "hum", "weight", "grade"), drawn, strict=True))
    for name, (start, size, *end) in shifts.items():
        own[name][start : end[0] if end else None] += size
    is_b, flow = own["grade"] > 0, own["heat"] + own["flow"]
    columns = {
        "made_at": pd.date_range("2026-01-01", periods=count, freq="h"),
        "grade": np.where(is_b, "B", "A"),
        "heat": (200 + 30 * is_b + own["heat"]).round(3),
        "flow": (50 + flow).round(3),
        "hum": own["hum"].round(3),
        "weight": (100 + 1.3 * flow + 0.8 * own["weight"]).round(3),
    }
    return pd.DataFrame(columns, index=pd.Index([f"B{n}" for n in range(count)], name="batch"))
