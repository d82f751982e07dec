"""One setting as a search sees it: where it is today, how far it goes, and how well it is held."""

import math
from dataclasses import dataclass

import numpy as np

from lotcause.improve.recipes.inputs import Inputs
from lotcause.inference.arrays import Floats
from lotcause.inference.regression import robust_scale
from lotcause.schema.recipes import Goals

WINDOW_SPREADS = 2.0  # a window is the aim plus and minus this many standard deviations

_FRINGE = 0.005  # the share of batches at each end of a setting's range that a recipe stays within
_FEWEST_OF_A_LEVEL = 5
_OFTEN = 0.05
_KEPT = 0.5  # steps between batches under this share of the spread show set points being kept
_NARROW = 0.06  # a spread under this share of the value looks like scatter about one set point
_BELL = 0.49  # the middle half's width over that of nine tenths: 0.41 if normal, 0.56 if flat
_TIGHTENING = 0.5  # no window asks for less than this share of such scatter


@dataclass(frozen=True)
class Lever:
    """A setting that matters or, with no room to move, something that is given."""

    name: str
    today: float
    spread: float
    low: float
    high: float
    ever: tuple[float, float]
    """The least and the most that it has been, which `low` and `high` stay a little within."""
    step: float
    """The finest that it is set: whole numbers stay whole."""
    choices: Floats | None
    """For a category or a switch, the only values that it can take."""
    holding: float
    """The least standard deviation with which it can be held."""
    holding_is_known: bool

    @property
    def is_dial(self) -> bool:
        return self.choices is None and self.low < self.high

    def snapped(self, values: Floats) -> Floats:
        if self.choices is not None:
            return self.choices[np.abs(values[:, None] - self.choices).argmin(axis=1)]
        rounded = np.round(values / self.step) * self.step
        unmoved = np.abs(rounded - self.today) < 0.6 * self.step
        return np.where(unmoved, self.today, rounded).clip(self.low, self.high)

    def rounded(self, value: float, size: float) -> float:
        """To about a tenth of `size`."""
        return _rounded(value, max(self.step, _tenth(size)))

    def grid(self, most: int) -> Floats:
        if self.choices is not None:
            return self.choices
        return np.unique(
            self.snapped(np.append(np.linspace(self.low, self.high, most), self.today))
        )


def lever_for(inputs: Inputs, goals: Goals, name: str) -> Lever:
    values, today = inputs.values[name][inputs.own], usual_value(inputs, name)
    distinct, counts = np.unique(values, return_counts=True)
    low = np.quantile(values, _FRINGE, method="lower")
    high = np.quantile(values, 1 - _FRINGE, method="higher")
    spread, choices = _spread(values), None
    step = max(_tenth(spread / 20), float((values % 1 == 0).all()))
    if name in goals.fixed:
        low = high = inputs.encoded(name, goals.fixed[name])
    elif name in inputs.levels:
        choices = distinct[(distinct >= 0) & (counts >= _FEWEST_OF_A_LEVEL) | (distinct == today)]
    else:
        if len(distinct) > 2 and high - low > 2 * step:
            low, high = math.ceil(low / step - 1e-6) * step, math.floor(high / step + 1e-6) * step
        if name in goals.bounds:
            low, high = np.clip([low, high], *goals.bounds[name])
        if len(distinct) < 3 and (allowed := (distinct >= low) & (distinct <= high)).any():
            choices = distinct[allowed]
    holding = 0.0, True
    if name in goals.held:
        holding = goals.held[name] / WINDOW_SPREADS, True
    elif name in inputs.settings and name not in inputs.levels and len(distinct) > 2:
        holding = _holding(inputs, name)
    ever = distinct[0], distinct[-1]
    return Lever(name, today, spread, float(low), float(high), ever, step, choices, *holding)


def usual_value(inputs: Inputs, name: str) -> float:
    """Among recent batches, the commonest level, or the median as someone would dial it."""
    values = inputs.values[name][inputs.recent]
    if name in inputs.levels:
        return float(np.bincount(values[values >= 0].astype(int), minlength=1).argmax())
    median = float(np.quantile(values, 0.5, method="nearest"))
    repeated = (values == median).sum() > max(1, _OFTEN * len(values))
    return median if repeated else _rounded(median, _tenth(_spread(values)))


def _holding(inputs: Inputs, name: str) -> tuple[float, bool]:
    """History shows it only for a controller, or where set points are kept from batch to batch.

    Elsewhere, what people chose cannot be told for sure from what they failed to hold.
    """
    steps = (inputs.values[name] - inputs.usual[name])[inputs.own]
    spread, scatter = robust_scale(steps, 0.0), robust_scale(np.diff(steps), 0.0) / math.sqrt(2)
    if name in inputs.roles.controlled or (inputs.batches.plant.time and scatter <= _KEPT * spread):
        return scatter, True
    least, low, high, most = np.quantile(steps, [0.05, 0.25, 0.75, 0.95])
    narrow = spread < _NARROW * abs(usual_value(inputs, name))
    bell = high - low < _BELL * (most - least) and np.mean(np.diff(steps) == 0) < 0.25
    return (_TIGHTENING * spread if narrow and bell else 0.0), False


def _spread(values: Floats) -> float:
    return robust_scale(values - np.median(values), values.std() / 4) or 1.0


def _tenth(size: float) -> float:
    """A power of ten that is 2% to 20% of `size`."""
    return 10.0 ** math.floor(math.log10(size / 5))


def _rounded(value: float, step: float) -> float:
    return round(value / step) * step
