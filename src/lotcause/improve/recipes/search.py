"""Searches the settings: a grid when that is small, and differential evolution when it is not."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
from sklearn.cluster import MeanShift, estimate_bandwidth

from lotcause.improve.recipes.merit import OUTSIDE, Merit, Scores
from lotcause.inference.arrays import Floats, Indices
from lotcause.learn.arrays import sample

_GRID_STEPS = 25
_LARGEST_GRID = 3000
_PAST_TRIED = 500
_POPULATION = 64
_GENERATIONS = 40
_SHARING = 8
_CROSSOVER = 0.8
_NEARLY_AS_GOOD = 0.2
_MOST_GROUPED = 200
_LEAST_APART = 1.0  # in spreads: recipes any closer are the same recipe
_NUDGES = np.outer([-1, 1], [0.01, 0.03, 0.08, 0.2, 0.5]).ravel()  # in spreads
_SWEEPS = 2
_NEXT_TO_NOTHING = 0.005

Worth = Callable[[Scores], Floats]


def best_recipes(merit: Merit, most: int) -> list[tuple[Floats, float]]:
    """The best of each group of good solutions with its worth, best first; none with no data."""

    def worth(scores: Scores) -> Floats:
        return scores.gains[:, 0] - scores.costs

    points, scores = _explore(merit, np.ones((_POPULATION, 1)))
    if not len(points):
        return []
    worths = worth(scores)
    good = np.flatnonzero(worths >= worths.max() - _NEARLY_AS_GOOD)
    good = np.union1d(sample(good, _MOST_GROUPED), [worths.argmax()])
    good = good[np.argsort(-worths[good], kind="stable")]
    places = merit.space.scaled(points[good])
    reach = np.clip(estimate_bandwidth(places, quantile=0.15), _LEAST_APART, 5 * _LEAST_APART)
    groups = MeanShift(bandwidth=reach, seeds=places[:: len(places) // 30 + 1]).fit_predict(places)
    leaders = good[np.sort(np.unique(groups, return_index=True)[1])][: most + 2]
    polished = sorted((_polish(merit, points[at], worth) for at in leaders), key=lambda p: -p[1])
    kept: list[tuple[Floats, float]] = []
    for point, value in polished:
        gaps = [
            np.linalg.norm(np.diff(merit.space.scaled(np.array([point, p])), axis=0))
            for p, _ in kept
        ]
        if min(gaps, default=np.inf) >= _LEAST_APART:
            kept.append((point, value))
    return kept[:most]


def pareto_front(merit: Merit, goals: int, most: int) -> list[Floats]:
    """Points spread along the front. Each is the best for one way of weighing the goals."""
    weights = np.random.default_rng(0).dirichlet(np.ones(goals), _POPULATION - goals)
    weights = np.vstack([np.eye(goals), weights])
    points, scores = _explore(merit, weights)
    if not len(points):
        return []
    ideal = _ideal(scores)
    best = _weighed(scores, weights, ideal).argmax(axis=1)
    gains = scores.gains[best]
    picked = list(range(min(goals, most)))
    while len(picked) < min(most, len(best)):  # next, the one farthest from those so far
        picked.append(int(np.linalg.norm(gains[:, None] - gains[picked], axis=2).min(1).argmax()))

    def polished(at: int) -> Floats:
        return _polish(merit, points[best[at]], lambda s: _weighed(s, weights[[at]], ideal)[0])[0]

    return [polished(at) for at in dict.fromkeys(picked)]


def undominated(gains: Floats) -> Indices:
    """The rows that no other betters in one column without being worse in another, once each."""
    distinct, first = np.unique(gains, axis=0, return_index=True)
    return first[(distinct[:, None] <= distinct).all(axis=2).sum(axis=1) == 1]


def _explore(merit: Merit, weights: Floats) -> tuple[Floats, Scores]:
    """All that were tried inside the data, with their scores."""
    space = merit.space
    grids = [lever.grid(_GRID_STEPS) for lever in space.levers]
    past = np.unique(space.snapped(space.past), axis=0)
    past = past[sample(np.arange(len(past)), _PAST_TRIED)]
    points = np.vstack([space.snapped(space.today[None]), past])
    small = math.prod(map(len, grids)) <= _LARGEST_GRID
    points = np.unique(np.vstack([points, *product(*grids)]) if small else points, axis=0)
    scores = merit(points)
    if not small:
        points, scores = _evolve(merit, points, scores, weights)
    inside = scores.costs < OUTSIDE
    return points[inside], Scores(scores.gains[inside], scores.costs[inside])


def _evolve(merit: Merit, points: Floats, scores: Scores, weights: Floats) -> tuple[Floats, Scores]:
    """From the best past batches. Each member of the population has its own row of `weights`."""
    rng, size = np.random.default_rng(0), len(weights)
    order = np.argsort(-_weighed(scores, weights, _ideal(scores)), axis=1, kind="stable")
    members = order[
        np.arange(size), np.arange(size) % min(len(points), size // len(weights.T) ** 2)
    ]
    for generation in range(_GENERATIONS + 2 * points.shape[1]):
        worths = _weighed(scores, weights, _ideal(scores))
        leaders = np.argsort(-worths[:, members], axis=1, kind="stable")
        leader = points[members[leaders[np.arange(size), rng.integers(size // 8, size=size)]]]
        own, (first, second) = points[members], list(points[rng.choice(members, (2, size))])
        mutants = own + rng.uniform(0.3, 0.9, (size, 1)) * (leader - own + first - second)
        tried = merit.space.snapped(np.where(rng.random(own.shape) < _CROSSOVER, mutants, own))
        rivals = np.column_stack([members, len(points) + np.arange(size)])
        points = np.vstack([points, tried])
        scores = Scores(*map(np.concatenate, zip(scores, merit(tried), strict=True)))
        worths = np.take_along_axis(_weighed(scores, weights, _ideal(scores)), rivals, axis=1)
        members = rivals[np.arange(size), worths.argmax(axis=1)]
        if weights.shape[1] > 1 and generation % _SHARING == 0:  # along a front, finds are shared
            members = _weighed(scores, weights, _ideal(scores)).argmax(axis=1)
    return points, scores


def _polish(merit: Merit, point: Floats, worth: Worth) -> tuple[Floats, float]:
    """One lever at a time. Today's value is always tried, which undoes a needless move."""
    value = float(worth(merit(point[None]))[0])
    for _ in range(_SWEEPS):
        for place, lever in enumerate(merit.space.levers):
            nudged = np.append(point[place] + np.append(_NUDGES * lever.spread, 0), lever.today)
            options = np.unique(lever.snapped(nudged)) if lever.is_dial else lever.grid(1)
            tried = np.tile(point, (len(options), 1))
            tried[:, place] = options
            if (values := worth(merit(tried))).max() > value:
                point, value = tried[values.argmax()], float(values.max())
    for place, lever in enumerate(merit.space.levers):  # digits that gain next to nothing go
        tried = point[None].copy()
        tried[:, place] = lever.snapped(np.array([lever.rounded(point[place], lever.spread)]))
        if lever.is_dial and worth(merit(tried))[0] > value - _NEXT_TO_NOTHING:
            point = tried[0]
    return point, value


def _ideal(scores: Scores) -> Floats:
    """The most that each goal can gain by itself."""
    best = (scores.gains - scores.costs[:, None]).argmax(axis=0)
    return scores.gains[best].diagonal()


def _weighed(scores: Scores, weights: Floats, ideal: Floats) -> Floats:
    """Chebyshev's worth of each point under each row of weights. It can reach a dented front."""
    lacks = ideal - scores.gains
    worst = (weights[:, None, :] * lacks).max(axis=2)
    return -worst - 0.02 * lacks.sum(axis=1) - scores.costs
