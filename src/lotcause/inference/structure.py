"""The part of a network that is slow to learn and slow to change: its order and its links.

The graph stores it. What is normal for each class is fitted again whenever the data changes.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.effects import Curve, Effect, LevelTable
from lotcause.inference.mechanism import Response
from lotcause.inference.variables import Category, Variable
from lotcause.schema.batches import BatchTable, value_type

MOST_GROWTH = 0.1  # links are learned anew once any column has grown by this part
_QUICK_TO_LEARN = 1_000_000  # cells; so small a history is always learned whole


@dataclass(frozen=True)
class Origin:
    """What links were learned from."""

    batches: int
    recorded: dict[str, int]
    """How many values each column had."""
    data: int
    """The `fingerprint` of the history."""
    favour: int
    """That of the claims that bear on links."""

    @classmethod
    def of(cls, history: BatchTable, favour: int) -> "Origin":
        recorded = {str(name): int(column.count()) for name, column in history.values.items()}
        return cls(len(history), recorded, fingerprint(history), favour)

    def serves(self, now: "Origin") -> bool:
        """Whether `now` is this very history, or a large one that has only grown a little."""
        if (self.favour, self.recorded.keys()) != (now.favour, now.recorded.keys()):
            return False
        if (self.batches, self.recorded) == (now.batches, now.recorded):
            return self.data == now.data
        pairs = [
            (self.batches, now.batches),
            *((n, now.recorded[k]) for k, n in self.recorded.items()),
        ]
        return sum(self.recorded.values()) >= _QUICK_TO_LEARN and all(
            then <= count <= then * (1 + MOST_GROWTH) for then, count in pairs
        )


@dataclass(frozen=True)
class Equation:
    """A Response in plain values. Levels go by name, since more batches may reorder them."""

    intercept: float
    effects: list[tuple[int, list[float] | dict[str, float]]]

    @classmethod
    def of(cls, response: Response, variables: Sequence[Variable]) -> "Equation":
        def plain(parent: Variable, effect: Effect) -> list[float] | dict[str, float]:
            if isinstance(effect, Curve):
                return effect.heights.tolist()
            assert isinstance(parent, Category)
            weights = zip(parent.levels, effect.by_level.tolist(), strict=False)
            return {level: weight for level, weight in weights if weight}

        effects = [(node, plain(variables[node], e)) for node, e in response.effects.items()]
        return cls(response.intercept, effects)

    def response(self, variables: Sequence[Variable]) -> Response:
        effects: dict[int, Effect] = {}
        for node, shape in self.effects:
            if isinstance(shape, list):
                effects[node] = Curve(np.array(shape))
            elif isinstance(parent := variables[node], Category):
                weights = np.array([shape.get(level, 0.0) for level in parent.levels])
                effects[node] = LevelTable.from_weights(parent, np.arange(len(weights)), weights)
        return Response(effects, self.intercept)


@dataclass(frozen=True)
class Structure:
    """Variables are known by their place in `variables`, as in a Network."""

    origin: Origin
    variables: list[str]
    stretches: dict[str, float]
    """Of each number, so that the links keep their scale."""
    order: list[int]
    twins: list[tuple[int, int]]
    turnable: list[tuple[int, int, float]]
    loops: list[tuple[int, int]]
    leaders: dict[int, tuple[int, int]]
    equations: dict[str, Equation]
    """Of each number and each quality."""
    echoes: dict[str, list[tuple[int, int]]]
    unforeseen: dict[str, tuple[int, int]]
    """For each quality, how many results the links did not foresee, and of how many."""


def fingerprint(history: BatchTable) -> int:
    checksum = 0
    for name, column in history.values.items():
        words = [str(name)]
        if value_type(column) == "number":
            cells = column.to_numpy()
            cells = np.where(np.isnan(cells), np.inf, cells)  # NaN has many bit patterns
        elif value_type(column) == "text":
            cells, levels = pd.factorize(column)
            words += levels.tolist()
        else:  # times count only through the order of the batches
            continue
        checksum = zlib.crc32(cells.data, zlib.crc32("\0".join(words).encode(), checksum))
    return checksum
