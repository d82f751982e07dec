"""Simulated batches with a known law, and the models of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lotcause.learn.comparison import compare
from lotcause.learn.examples import examples_of
from lotcause.learn.families import ALL, FAMILIES, FOREST
from lotcause.schema.batches import BatchTable
from lotcause.schema.models import Request
from lotcause.schema.plant import Plant, Quality, Step


def shorten_the_search(patch):
    """For tests of what surrounds the search, which need not wait for all of it."""
    for name in list(FAMILIES)[3:]:
        patch.delitem(FAMILIES, name)
    patch.setitem(FAMILIES, FOREST, replace(FAMILIES[FOREST], grid=[(ALL, 8, 2, 0.5)], tamer=[]))


def columns(batches, count=4, seed=0):
    """Independent columns x0, x1 and so on, and noise for `y`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(batches, count))).add_prefix("x")
    return frame.assign(y=rng.normal(size=batches)).set_axis([f"B{n}" for n in range(batches)])


def table_of(frame):
    """Columns are known by their names: `product`, `time`, `reading` and `y`; others are set."""
    settings = [name for name in frame if name not in ("product", "time", "reading", "y")]
    plant = Plant(
        name="simulated",
        batch="batch",
        time="time" if "time" in frame else None,
        conditions=["product"] * ("product" in frame),
        steps=[Step(name="all", settings=settings, readings=["reading"] * ("reading" in frame))],
        qualities=[Quality(name="y", bad=() if frame["y"].dtype.kind == "f" else "fail")],
    )
    return BatchTable(plant, frame)


def fit(frame, budget=6, **asked):
    request = Request("y", budget=budget, **asked)
    examples = examples_of(table_of(frame), request)
    return compare(examples, request), examples
