"""What makes one recipe better than another."""

from typing import NamedTuple

import numpy as np

from lotcause.improve.recipes.levers import Lever
from lotcause.improve.recipes.trial import Trial
from lotcause.inference.arrays import Floats

WINDOW_COST = 0.03  # the share of a recipe's chance that its operating window may give up
SLIP = 0.05  # the other qualities may be in specification this much less often than today
OUTSIDE = 1e3

_COST_OF_CHANGE = 0.02  # moving a setting by its usual spread must raise the chance by this share
_COST_OF_CHANGE_TO_GAIN = 0.005  # or, in minimising and maximising, gain this many spreads
_COST_OF_SHORTFALL = 30.0
_OTHERS_WEIGHT = 0.8  # under 1, so that a target that spoils them is still met, with a warning
_UNKNOWN_HOLDING = 0.1  # in spreads: enough to prefer a plateau to a ridge
_AT_ONCE = 128


class Scores(NamedTuple):
    gains: Floats
    """For each point, a column for each goal to raise."""
    costs: Floats


class Merit:
    """`units` gives the spread of each thing to minimise or maximise."""

    def __init__(self, trial: Trial, units: dict[str, float], others_today: float | None) -> None:
        self._trial, self._units, self._others_today = trial, units, others_today or 0.0
        self.space = trial.space
        self._scatter = np.array(list(map(_scatter_in_search, trial.space.levers)))

    def __call__(self, points: Floats) -> Scores:
        parts = [self._score(points[at : at + _AT_ONCE]) for at in range(0, len(points), _AT_ONCE)]
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def _score(self, points: Floats) -> Scores:
        trial, space, goals = self._trial, self.space, self._trial.goals
        outlook, remoteness = trial.run(points, self._scatter), space.remoteness(points)
        costs = np.where(remoteness > 1, OUTSIDE * remoteness, 0.0)
        chance = np.log(outlook.chance + 1e-12)
        if not goals.directions:
            others = np.log1p(_OTHERS_WEIGHT * (outlook.others_in_spec - 1))
            return Scores(chance[:, None], costs - others + _COST_OF_CHANGE * space.change(points))
        gains = [
            trial.cautious(name, outlook, direction) / self._units[name]
            if name in trial.responses
            else direction * points[:, space.names.index(name)] / self._units[name]
            for name, direction in goals.directions.items()
        ]
        shortfall = np.maximum(np.log(min(goals.chance / (1 - WINDOW_COST), 1)) - chance, 0)
        shortfall += np.maximum(self._others_today - SLIP / 2 - outlook.others_in_spec, 0)
        costs += _COST_OF_SHORTFALL * shortfall + _COST_OF_CHANGE_TO_GAIN * space.change(points)
        return Scores(np.column_stack(gains), costs)


def _scatter_in_search(lever: Lever) -> float:
    unknown = lever.is_dial and not lever.holding_is_known
    return max(lever.holding, unknown * _UNKNOWN_HOLDING * lever.spread)
