"""Columns that mostly rest at one value, and those of them that only sum up the others."""

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.schema.batches import BatchTable

_LOOKED_AT = 2000
_AT_REST = 0.6
_FEWEST_RAISED = 4
_IMPLIES = 0.9
_COVERED = 0.7
_MOST_FLAGS = 400


def raised(column: pd.Series, among: Mask | slice, at_rest: float) -> Mask | None:
    """Where it is off its resting value, which may be a blank. None if `among` shows none."""
    some = column[among]
    if some.empty or some.iloc[:: len(some) // 50 + 1].nunique() > 25:
        return None
    some = some.iloc[:: len(some) // _LOOKED_AT + 1]
    shares = some.value_counts(dropna=False, normalize=True)
    if shares.iloc[0] < at_rest:
        return None
    resting = shares.index[0]
    return (column.notna() if pd.isna(resting) else column.notna() & column.ne(resting)).to_numpy()


def general_flags(history: BatchTable) -> dict[str, list[str]]:
    """Each flag that several others imply, and not the reverse; with those others."""
    plant = history.plant
    step_of = {
        n: at for at, step in enumerate(plant.steps) for n in (*step.settings, *step.readings)
    }
    masks = {
        name: mask
        for name in plant.parameters
        if name in history.values
        and (mask := raised(history.values[name], slice(None), _AT_REST)) is not None
        and mask.sum() >= _FEWEST_RAISED
    }
    names = list(masks)[:_MOST_FLAGS]
    if len(names) < 3:
        return {}
    flags = np.array([masks[name] for name in names])
    flags = flags[:, flags.any(axis=0)].astype(np.float32)
    implies = flags @ flags.T / flags.sum(axis=1, keepdims=True) >= _IMPLIES
    found = {}
    for place, name in enumerate(names):
        earlier = [step_of[other] <= step_of[name] for other in names]
        own = np.flatnonzero(implies[:, place] & ~implies[place] & earlier)
        apart = (implies[np.ix_(own, own)].sum(axis=1) == 1).sum() > 1  # two that are not one event
        covered = flags[own].any(axis=0) @ flags[place] >= _COVERED * flags[place].sum()
        if apart and covered and name not in plant.before_result:
            found[name] = [names[other] for other in own]
    return found
