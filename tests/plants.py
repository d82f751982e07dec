"""Small plants whose answers are plain to see."""

import numpy as np
import pandas as pd

from lotcause.inference.tracing import Tracer
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Plant


def table(columns, steps=None, quality=None, **settings):
    """By default, `y` is the quality, within 8 of 0, and every other column a reading, in order."""
    values = pd.DataFrame(columns).rename(index="b{}".format)
    others = ["y", *settings.get("conditions", ()), settings.get("time")]
    steps = steps or [{"readings": [name for name in values if name not in others]}]
    settings.setdefault("time", "(row)")
    plant = Plant(
        name="test",
        batch="id",
        steps=[{"name": f"step {number}", **step} for number, step in enumerate(steps)],
        qualities=[{"name": "y", **(quality or {"lower": -8, "upper": 8})}],
        **settings,
    )
    return BatchTable(plant, values)


def noise(seed, batches=1500, **faults):
    """Standard normal columns. `heat=[3, 9]` adds 10 to heat in those batches."""
    rng = np.random.default_rng(seed)
    columns = {name: rng.standard_normal(batches) for name in faults}
    for name, rows in faults.items():
        columns[name][list(rows)] += 10
    return columns


def chain(seed=0, batches=1500):
    """Heat drives flow, and flow drives y. Hum is wild but harmless. Faults repeat every 100."""
    own = noise(
        seed,
        batches,
        heat=range(10, batches, 100),
        flow=range(20, batches, 100),
        y=range(30, batches, 100),
        hum=[*range(3, batches, 20), 110 % batches],
    )
    flow = own["heat"] + own["flow"]
    return {
        "heat": 200 + own["heat"],
        "flow": flow,
        "hum": 9 * own["hum"],
        "y": 1.3 * flow + own["y"] * 1.2,
    }


def diagnoses(history, claims=()):
    return {found.batch: found for found in Tracer(history, claims).diagnose()}


def first(found):
    return found.causes[0].name
