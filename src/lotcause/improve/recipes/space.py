"""The settings that a search moves together, and where among them there is data."""

from collections.abc import Collection, Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from lotcause.improve.recipes.inputs import Inputs
from lotcause.improve.recipes.levers import lever_for
from lotcause.inference.arrays import Floats, Indices
from lotcause.learn.arrays import sample
from lotcause.schema.recipes import Goals

_FEWEST_NEAR = 5
# The share of past batches that count as inside. A search finds the thinnest part of whatever it
# is allowed, so this is far stricter than the test that `predict` applies.
_INSIDE = (0.8, 0.9)  # by the nearest batch, and by the fifth
_ALWAYS_NEAR = 0.25  # in spreads
_ORDINARY = 4.0
_LEAST_VARIANCE = 0.002
_LEVELS_APART = 1e3
_TIED = 0.3  # the share of a setting's variance that ties it to those that matter


class Space:
    """A point has a value for each lever. Many points are the rows of an array."""

    def __init__(self, inputs: Inputs, goals: Goals, matter: Collection[str]) -> None:
        names = [*matter, *_tied_to(inputs, matter)]
        given = [name for name in inputs.roles.incoming if name in goals.fixed]
        self.names = [n for n in (*inputs.settings, *given) if n in inputs.values and n in names]
        self.levers = [lever_for(inputs, goals, name) for name in self.names]
        self._inputs = inputs
        complete = inputs.own & inputs.batches.values[self.names].notna().all(axis=1).to_numpy()
        self.rows = np.flatnonzero(complete if complete.sum() > _FEWEST_NEAR else inputs.own)
        self.past = np.column_stack([inputs.values[name][self.rows] for name in self.names])
        self.today = np.array([lever.today for lever in self.levers])
        self._whiten = self._whitening()
        self.leeway = (1 / np.linalg.norm(self._whiten, axis=1)).clip(max=1)
        """For each lever, the share of its spread that it has had with the others held still."""
        places = self.scaled(self.past) @ self._whiten
        self._batches = NearestNeighbors(algorithm="brute").fit(places)
        distinct = np.unique(places, axis=0)  # a repeat says nothing of what lies around it
        gaps = np.zeros((1, 1))
        if fewest := min(_FEWEST_NEAR, len(distinct) - 1):
            index = NearestNeighbors(n_neighbors=fewest + 1).fit(distinct)
            gaps = index.kneighbors(distinct[sample(np.arange(len(distinct)), 1000)])[0][:, 1:]
        gaps[gaps > _LEVELS_APART / 2] = 0
        edges = np.quantile(gaps[:, [0, -1]], _INSIDE, axis=0).diagonal()
        # Faults are far from everything, and where they are many they must not set the edge.
        self._reach = np.minimum(edges, 2 * np.median(gaps[:, -1]) or np.inf).clip(_ALWAYS_NEAR)
        """How far the nearest past batch may be, and how far the fifth."""

    def snapped(self, points: Floats) -> Floats:
        return np.column_stack(
            [lever.snapped(values) for lever, values in zip(self.levers, points.T, strict=True)]
        )

    def scaled(self, points: Floats) -> Floats:
        """In spreads from today. Different levels of a category are far apart."""
        units = [
            1 / _LEVELS_APART if lever.name in self._inputs.levels else lever.spread
            for lever in self.levers
        ]
        return (points - self.today) / units

    def change(self, points: Floats) -> Floats:
        """How far each is from today's practice: in spreads, with 1 for another level."""
        steps = np.abs(self.scaled(points))
        return np.where(steps >= _LEVELS_APART, 1.0, steps).sum(axis=1)

    def remoteness(self, points: Floats) -> Floats:
        """Over 1 where few batches are near, or where the settings break a tie between them."""
        gaps = self._batches.kneighbors(self.scaled(points) @ self._whiten, _FEWEST_NEAR)[0]
        return (gaps[:, [0, -1]] / self._reach).max(axis=1)

    def near(self, point: Floats) -> Indices:
        place, reach = self.scaled(point[None]) @ self._whiten, self._reach[-1] * (1 + 1e-6)
        return self.rows[self._batches.radius_neighbors(place, reach)[1][0]]

    def _whitening(self) -> Floats:
        """Takes the correlations out of the numbers, as Mahalanobis's distance does."""
        whiten = np.eye(len(self.names))
        if numbers := [at for at, name in enumerate(self.names) if name not in self._inputs.levels]:
            ordinary = self.scaled(self.past)[:, numbers].clip(-_ORDINARY, _ORDINARY)
            variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(ordinary.T)))
            whiten[np.ix_(numbers, numbers)] = axes / np.sqrt(variances.clip(_LEAST_VARIANCE))
        return whiten


def _tied_to(inputs: Inputs, matter: Collection[str]) -> Sequence[str]:
    """The settings that have always moved with those, as the parts of a mixture do."""

    def steps(name: str) -> Floats:
        own = (inputs.values[name] - inputs.usual[name])[inputs.own]
        return own - own.mean()

    numbers = [name for name in inputs.settings if name not in inputs.levels]
    leaders = [steps(name) for name in numbers if name in matter]
    others = [name for name in numbers if name not in matter]
    if not (leaders and others):
        return []
    design, rest = np.column_stack(leaders), np.column_stack([steps(name) for name in others])
    left = rest - design @ np.linalg.lstsq(design, rest)[0]
    by_chance = len(leaders) / len(design)
    tied = left.var(axis=0) < (1 - _TIED) * (1 - by_chance) * rest.var(axis=0)
    return [name for name, is_tied in zip(others, tied, strict=True) if is_tied]
