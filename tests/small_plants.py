"""Small histories with a known answer, for the tests of mining and the discrete network."""

import numpy as np
import pandas as pd

from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import SHAP, Claim
from lotcause.schema.plant import Plant, Quality, Step

LIMIT = 4.0


def ordinary(batches=600, parameters=6, seed=0):
    """Parameters x0, x1 and so on, and a quality y, that have nothing to do with each other."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(batches, parameters))).add_prefix("x")
    frame.index = pd.Index([f"B{number}" for number in range(batches)], name="id")
    return frame.assign(y=rng.uniform(-1, 1, batches))


def plant_fault(frame, cause, batches, value=8.0, result=2 * LIMIT):
    """Gives those batches a defect, and `cause` about that value. Returns their ids."""
    ids = frame.index[batches]
    frame.loc[ids, cause] = value if isinstance(value, str) else frame.loc[ids, cause] + value
    frame.loc[ids, "y"] = result
    return list(ids)


def history_of(frame, conditions=(), steps=None, qualities=None):
    qualities = qualities or [Quality(name="y", lower=-LIMIT, upper=LIMIT)]
    others = [*conditions, *(quality.name for quality in qualities)]
    steps = steps or [[name for name in frame if name not in others]]
    plant = Plant(
        name="small",
        batch="batch",
        conditions=conditions,
        steps=[Step(name=f"step {n}", settings=names) for n, names in enumerate(steps)],
        qualities=qualities,
    )
    return BatchTable(plant, frame)


def claims_on(cause, batches, source=SHAP, **more):
    return [Claim(cause, source, quality="y", batch=batch, **more) for batch in batches]
