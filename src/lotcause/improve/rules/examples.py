"""Labels the samples of a log with what the operator did next."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lotcause.improve.rules.events import MOST_CATEGORIES, Events
from lotcause.improve.rules.moves import MOST_STEPS
from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.learn.folds import FOLDS
from lotcause.schema.rules import Reaction

NOTHING, UNCLEAR = 0, -1

_CLOSE_SAMPLES = 2


class Feature(NamedTuple):
    column: str
    category: str | None = None
    """The feature is 1 where the column holds it."""
    otherwise: str | None = None
    """What the column holds where the feature is 0, if that is always the same."""
    stepped: bool = False
    """It takes only a few values, as a gear does."""


class Examples(NamedTuple):
    values: Floats
    """A row for each sample, and a column for each feature."""
    labels: Indices
    weights: Floats
    """How many samples of the log each stands for."""
    blocks: Indices

    def chosen(self, mask: Mask) -> "Examples":
        return Examples(*(part[mask] for part in self))

    def outside(self, blocks: frozenset[int]) -> "Examples":
        return self.chosen(~np.isin(self.blocks, list(blocks)))


class Labeller:
    def __init__(self, events: Events) -> None:
        self.events = events
        self.features = [f for name in events.states for f in _features(events.states[name])]
        (before, after), places = events.moves, np.arange(len(events.states))
        breaks = np.flatnonzero(~events.joined)
        stops = np.union1d(before, [*breaks, places[-1]])
        self._ahead = stops[np.searchsorted(stops, places)] - places
        # Negative while a move is under way.
        self._since = places - np.append(-len(places), after)[np.searchsorted(before, places)]
        starts = np.union1d(after, [0, *(breaks + 1)])
        self._earliest = starts[np.searchsorted(starts, before, "right") - 1]
        self.holds = before[1:] - after[:-1]
        # A block starts where an event ends, so that no run-up to an event is cut in two.
        cuts = after[np.arange(1, FOLDS) * len(after) // FOLDS - 1]
        self.blocks = np.searchsorted(cuts, places, "right")

    def triggers(self, reaction: Reaction) -> Indices:
        """The sample that each event answered."""
        return np.maximum(self.events.moves.before - reaction.shortest, self._earliest)

    def labels(self, reaction: Reaction) -> Indices:
        """A sample is UNCLEAR during a move, and while an operator is reacting or waiting."""
        clear = (self._ahead > reaction.longest) & (self._since >= reaction.settling)
        labels = np.where(clear, NOTHING, UNCLEAR)
        labels[self.triggers(reaction)] = np.where(self.events.timed, self.events.kinds, UNCLEAR)
        return labels

    def examples(self, reaction: Reaction, most: int) -> Examples:
        """At most `most` each of events, of samples just before them and of other samples.

        Weights restore their true shares.
        """
        labels, random = self.labels(reaction), np.random.default_rng(0)
        close = self._ahead <= reaction.longest + _CLOSE_SAMPLES
        weights = np.zeros(len(labels))
        for kind in (labels > NOTHING, (labels == NOTHING) & close, (labels == NOTHING) & ~close):
            if len(places := np.flatnonzero(kind)):
                count = min(most, len(places))
                weights[random.choice(places, count, replace=False)] = len(places) / count
        rows = np.flatnonzero(weights)
        states = self.events.states.iloc[rows]
        values = np.column_stack([_values(states[f.column], f) for f in self.features])
        return Examples(values, labels[rows], weights[rows], self.blocks[rows])


def _features(column: pd.Series) -> list[Feature]:
    """None for a name, a counter or a constant, which say nothing about a later day."""
    name, distinct = str(column.name), column.nunique()
    if distinct < 2:
        return []
    if column.dtype == "category":
        levels = list(column.cat.categories) if distinct <= MOST_CATEGORIES else []
        return [Feature(name, *levels)] if len(levels) == 2 else [Feature(name, c) for c in levels]
    if distinct > MOST_STEPS and column.dropna().is_monotonic_increasing:
        return []
    return [Feature(name, stepped=distinct <= MOST_STEPS)]


def _values(column: pd.Series, feature: Feature) -> Floats:
    if feature.category is None:
        return column.to_numpy(float)
    return np.where(column.isna(), np.nan, column == feature.category)
