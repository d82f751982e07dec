"""How far each setting may stray, all at once, before a recipe loses much of its chance."""

import numpy as np

from lotcause.improve.recipes.levers import WINDOW_SPREADS, Lever
from lotcause.improve.recipes.merit import WINDOW_COST
from lotcause.improve.recipes.space import Space
from lotcause.improve.recipes.trial import Trial
from lotcause.inference.arrays import Floats
from lotcause.schema.recipes import Goals, Window

_SHARES = np.geomspace(0.005, 1, 16)
_AT_AN_EDGE = 0.1  # of the usual spread


def affordable_scatter(trial: Trial, point: Floats) -> Floats:
    """A standard deviation for each lever: no less than it must have, and no more than today."""
    levers, goals = trial.space.levers, trial.goals
    least = np.array([lever.holding for lever in levers])
    free = [at for at, lever in enumerate(levers) if lever.is_dial and lever.name not in goals.held]
    tight = trial.run(point[None], least)
    promised = {n: trial.forecast(n, tight) for n in goals.directions if n in trial.responses}

    def success(scatters: Floats) -> Floats:
        outlook = trial.run(np.tile(point, (len(scatters), 1)), scatters)
        chance = outlook.chance * np.maximum(outlook.others_in_spec, 0.01)
        for name, forecast in promised.items():
            low, high = np.array([forecast.low]), np.array([forecast.high])
            chance = chance * trial.chance_between(name, low, high, outlook).mean(axis=1)
        return chance

    best = success(least[None])[0] + 1e-300
    losses = np.zeros((len(free), len(_SHARES)))
    sizes = [
        np.maximum(_SHARES * _widest(trial.space, at, point[at], goals), least[at]) for at in free
    ]
    for row, at in enumerate(free):
        scatters = np.tile(least, (len(_SHARES), 1))
        scatters[:, at] = sizes[row]
        losses[row] = np.maximum.accumulate(np.abs(1 - success(scatters) / best))
    # Small losses add up, so each lever gets the same allowance, the largest that the sum permits.
    scatter = least.copy()
    for allowance in np.unique([0, *losses.ravel()]):
        steps = ((losses <= allowance).sum(axis=1) - 1).clip(0)
        if allowance and losses[np.arange(len(free)), steps].sum() > WINDOW_COST:
            break
        scatter[free] = [sizes[row][step] for row, step in enumerate(steps)]
    return scatter


def window(lever: Lever, aim: float, scatter: float, bounds: Window | None) -> tuple[float, float]:
    """Cut off at the `bounds`, and at 0 for a setting that has never been negative."""
    reach = lever.rounded(WINDOW_SPREADS * scatter, scatter or lever.step)
    ends = np.clip([aim - reach, aim + reach], 0 if lever.ever[0] >= 0 else None, np.inf)
    low, high = (float(f"{end:.12g}") for end in (np.clip(ends, *bounds) if bounds else ends))
    return low, high


def _widest(space: Space, at: int, aim: float, goals: Goals) -> float:
    """A window stays within past practice, and gives away nothing that was to be saved."""
    lever = space.levers[at]
    room = min(aim - lever.ever[0], lever.ever[1] - aim) * (lever.name not in goals.directions)
    usual = space.leeway[at] * lever.spread
    return float(np.clip(room / WINDOW_SPREADS, _AT_AN_EDGE * usual, usual))
