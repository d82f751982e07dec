"""The batches that a quality model learns from."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.learn.arrays import Floats, Indices
from lotcause.learn.folds import FOLDS, repeats
from lotcause.schema.batches import BatchTable
from lotcause.schema.models import QualityModel, Request
from lotcause.schema.names import quoted
from lotcause.schema.selection import select

_FEWEST_BATCHES = 2 * FOLDS


class NothingToLearnError(InputError):
    """One quality has too few results, or only one value."""


@dataclass(frozen=True)
class Examples:
    inputs: pd.DataFrame
    """Conditions and parameters, indexed by batch."""
    actual: Floats
    conditions: list[str]
    settings: list[str]
    times: Floats | None = None
    pass_fail: bool = False

    def __len__(self) -> int:
        return len(self.actual)

    def take(self, rows: Indices) -> "Examples":
        times = None if self.times is None else self.times[rows]
        return replace(self, inputs=self.inputs.iloc[rows], actual=self.actual[rows], times=times)

    @cached_property
    def products(self) -> Indices:
        return repeats(self.inputs[self.conditions])

    @cached_property
    def repeats(self) -> Indices:
        """A number shared by batches that were made in the same way."""
        # Settings that only name the product or the crew leave the readings to tell runs apart.
        if not self.inputs[self.settings].select_dtypes("number").empty:
            groups = repeats(self.inputs[[*self.conditions, *self.settings]])
            if groups.max() + 1 > max(FOLDS, self.products.max() + 1):
                return groups
        return repeats(self.inputs)

    @cached_property
    def groups(self) -> Indices:
        """What stays in one fold: the repeats, unless there are too few to fill the folds."""
        return self.repeats if self.repeats.max() + 1 >= FOLDS else np.arange(len(self))

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((list(self.inputs), self.conditions, self.settings)).encode())
        for part in (pd.util.hash_pandas_object(self.inputs), self.actual, self.times):
            digest.update(b"" if part is None else np.asarray(part).tobytes())
        return digest.hexdigest()


def is_outdated(model: QualityModel, table: BatchTable) -> bool:
    """Whether it would now learn from other cells. A batch with no result yet changes nothing."""
    try:
        return examples_of(table, model.request).fingerprint() != model.fingerprint
    except InputError:
        return True


def examples_of(table: BatchTable, request: Request) -> Examples:
    """The selected batches that have a result."""
    plant, name = table.plant, quoted(request.quality)
    [quality] = (each for each in plant.qualities if each.name == request.quality)
    if quality.bad:
        actual = table.results(quality)["state"].map({"fail": 1.0, "ok": 0.0}).astype(float)
    else:
        actual = table.column(quality.name)
    chosen = select(table, (), request.where, request.since, request.until)
    actual = actual.loc[chosen].dropna()
    if len(actual) < _FEWEST_BATCHES:
        raise NothingToLearnError(
            f"A model needs {_FEWEST_BATCHES} batches with a result, and {name} has {len(actual)}."
        )
    if actual.nunique() == 1:
        raise NothingToLearnError(
            f"{name} is the same in every batch, so there is nothing to learn."
        )

    values = table.values.loc[actual.index]
    loaded = set(values.columns[values.notna().any()])
    conditions = [name for name in plant.conditions if name in loaded]
    settings = [name for step in plant.steps for name in step.settings if name in loaded]
    parameters = settings if request.settings_only else [n for n in plant.parameters if n in loaded]
    if request.settings_only and not settings:
        raise InputError("The store has no settings. List them under `settings` in plant.toml.")
    if not (parameters or conditions):
        raise InputError(f"No batch with a result for {name} has any parameter.")
    times = None
    if plant.time and plant.time in loaded:  # a batch with no time goes with the one before it
        times = values[plant.time].ffill().bfill().to_numpy().astype(np.int64)
    inputs = values[[*conditions, *parameters]].copy()  # in one block, whose rows are quick to take
    return Examples(inputs, actual.to_numpy(), conditions, settings, times, bool(quality.bad))
