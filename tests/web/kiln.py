"""Heat drives flow, and flow drives y. The names are what a page must not take for markup."""

import pandas as pd
import tomli_w

from tests.plants import chain

HEAT, FLOW, HUM = "炉温", "<img src=x onerror=window.broken=1>", '</script>"hum'
ODD_BATCH = "../=b 210?&#<i>"
"""It has a defect that heat caused, as has every batch whose number ends in 10."""
FORMULA = "=1+1"


def write_kiln(folder):
    cells = pd.DataFrame(chain(batches=600)).round(3)
    cells = cells.rename(columns={"heat": HEAT, "flow": FLOW, "hum": HUM}, index="b{}".format)
    cells = cells.rename(index={"b210": ODD_BATCH}).rename_axis("batch")
    cells.insert(0, "made", pd.date_range("2026-03-01", periods=600, freq="h"))
    cells.insert(1, "grade", ["甲", FORMULA, FORMULA] * 200)
    cells.to_csv(folder / "批次.csv")
    plant = {
        "name": "<b>kiln</b>",
        "batch": "batch",
        "time": "made",
        "timezone": "Asia/Shanghai",
        "conditions": ["grade"],
        "valid": {HEAT: [0, float("inf")]},
        "steps": [{"name": "烧成", "settings": [HEAT]}, {"name": "<u>", "readings": [FLOW, HUM]}],
        "qualities": [{"name": "y", "lower": -8, "upper": 8}],
    }
    (folder / "plant.toml").write_text(tomli_w.dumps(plant), encoding="utf-8")
    return cells
