"""One variable's mechanism: what its parents make of it, and how far it strays from that."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.disturbance import Disturbance
from lotcause.inference.effects import Effect
from lotcause.inference.regression import logistic

_SHIFTED_AT = 1.8  # a slow level this many spreads from normal is as likely a shift as not
_SHIFT_ERROR = 0.6


@dataclass(frozen=True)
class Response:
    """The sum of one effect for each parent, which are keyed by their row in the values."""

    effects: dict[int, Effect]
    intercept: float = 0.0

    def predict(self, values: Floats, classes: Indices) -> Floats:
        effects = (effect(values[parent], classes) for parent, effect in self.effects.items())
        return sum(effects, np.full(len(classes), self.intercept))

    def excess(self, values: Floats, classes: Indices) -> Floats:
        """The squared size of what unusual parents do to it."""
        parts = (effect.excess(values[parent], classes) for parent, effect in self.effects.items())
        return sum((part**2 for part in parts), np.zeros(len(classes)))


@dataclass(frozen=True)
class Mechanism:
    """`rows` are places in the history, and `values` has a column for each of them."""

    response: Response
    class_of: Indices
    offset: Floats
    variance: Floats
    """Of the residual in each class, as is `offset`."""
    misjudgement: float
    """The relative error of a large predicted effect. Without it, symptoms would look disturbed."""
    disturbance: Disturbance
    surprise: Floats
    """For each batch, its residual over its spread; 0 for a blank."""
    level: Floats | None
    """For each batch, how far the mechanism had drifted; None if it does not drift."""

    def level_at(self, rows: Indices) -> Floats:
        return np.zeros(len(rows)) if self.level is None else self.level[rows]

    def shifted(self, rows: Indices) -> Floats:
        """The chance that its level at that time was a disturbance."""
        size = np.abs(self.level_at(rows)) / np.sqrt(self.variance[self.class_of[rows]])
        return logistic((size - _SHIFTED_AT) / _SHIFT_ERROR) * (size > 0)

    def disturbed(self, rows: Indices) -> Floats:
        """The chance that it was disturbed either suddenly or in its level."""
        return np.maximum(self.disturbance.posterior(self.surprise[rows]), self.shifted(rows))

    def strays(self) -> Floats:
        """For each batch, its distance from the long-run normal, in spreads."""
        if self.level is None:
            return self.surprise
        return self.surprise + self.level / np.sqrt(self.variance[self.class_of])

    def expect(self, values: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """Its mean and spread at that time, given its parents, if nothing sudden happened."""
        classes = self.class_of[rows]
        error = self.misjudgement**2 * self.response.excess(values, classes)
        mean = self.response.predict(values, classes) + self.offset[classes] + self.level_at(rows)
        return mean, np.sqrt(self.variance[classes] + error)

    def expect_varying(
        self, values: Floats, rows: Indices, parent: int, grid: Floats
    ) -> tuple[Floats, Floats]:
        """As `expect`, with a column for each value that `grid` gives to one number."""
        mean, spread = (part[:, None] for part in self.expect(values, rows))
        if (effect := self.response.effects.get(parent)) is None:
            return mean, spread
        now, classes = values[parent][:, None], self.class_of[rows]
        excess = effect.excess(grid, classes) ** 2 - effect.excess(now, classes) ** 2
        moved = effect(grid, classes) - effect(now, classes)
        return mean + moved, np.sqrt(spread**2 + self.misjudgement**2 * excess)
