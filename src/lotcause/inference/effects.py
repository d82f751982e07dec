"""How one variable moves another: a bent line for a number, a table for a category."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.variables import FARTHEST, Category

KNOTS = (1.5, 3.0, 6.0)
ORDINARY = 2.0
_REACH = (*KNOTS, 4.5, 9.0, 13.0, 20.0, 4 * FARTHEST)
_BENDS = np.sort([0.0, *_REACH, *(-reach for reach in _REACH)])
_SMOOTH_SHAPES = [
    np.sign(_BENDS) * (np.abs(_BENDS) - 1.5).clip(0, 18.5) ** 2 / 6,  # it runs away
    _BENDS - 4 * np.tanh(_BENDS / 4),  # less itself, it saturates
]


def hinge_basis(values: Floats, knots: tuple[float, ...] = KNOTS) -> Floats:
    """The value, its size (a setting at its optimum has no slope), and hinges in each tail."""
    hinges = [np.maximum(side * values - knot, 0) for knot in knots for side in (1, -1)]
    return np.stack([values, np.abs(values), *hinges])


def curve_basis(values: Floats) -> Floats:
    """The hinges, and last two shapes that bend both tails alike, so that one teaches the other."""
    return np.vstack(
        [hinge_basis(values), *(np.interp(values, _BENDS, own) for own in _SMOOTH_SHAPES)]
    )


def level_basis(category: Category, codes: Floats, classes: Indices, levels: Indices) -> Floats:
    """For each of `levels`, whether a batch has it, less how often its class has it."""
    basis = (codes == levels[:, None]) - category.frequency[:, levels].T[:, classes]
    return np.where(np.isnan(codes), 0.0, basis)


@dataclass(frozen=True)
class Curve:
    heights: Floats

    @classmethod
    def from_weights(cls, weights: Floats) -> "Curve":
        return cls(weights @ curve_basis(_BENDS))

    @classmethod
    def straight(cls) -> "Curve":
        """The value itself."""
        return cls(_BENDS)

    def __call__(self, values: Floats, classes: Indices) -> Floats:
        return np.interp(values, _BENDS, self.heights)

    def excess(self, values: Floats, classes: Indices) -> Floats:
        """The part of the effect that comes from beyond ordinary variation."""
        excess, beyond = np.zeros(values.shape), np.abs(values) > ORDINARY
        far = values[beyond]
        excess[beyond] = self(far, classes) - self(np.clip(far, -ORDINARY, ORDINARY), classes)
        return excess

    @property
    def slope(self) -> float:
        low, high = np.interp([-ORDINARY, ORDINARY], _BENDS, self.heights)
        return float(high - low) / (2 * ORDINARY)


@dataclass(frozen=True)
class LevelTable:
    by_level: Floats
    usual: Floats
    """The mean effect in each class. Effects count from it, so a blank has none."""

    @classmethod
    def from_weights(cls, category: Category, levels: Indices, weights: Floats) -> "LevelTable":
        by_level = np.zeros(category.frequency.shape[1])
        by_level[levels] = weights
        return cls(by_level, category.frequency @ by_level)

    def __call__(self, values: Floats, classes: Indices) -> Floats:
        effect = self.by_level[np.nan_to_num(values).astype(np.intp)] - self.usual[classes]
        return np.where(np.isnan(values), 0.0, effect)

    def excess(self, values: Floats, classes: Indices) -> Floats:
        return self(values, classes)


Effect = Curve | LevelTable
