"""Finds the batches that a defect's network is learned from, and the claims about them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.like_batches import classify
from lotcause.inference.variables import Category, Variable, encode
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.claims import Claim

Outcome = tuple[str, str]
"""A quality, and the state that it failed in."""
Blamed = dict[str, Mask]
"""For each parameter, the defects that are put down to it."""

ENOUGH_CLAIMED_DEFECTS = 30  # with these, a cause of one defect in ten shows up 19 times in 20
_UNUSUAL_SPREADS = 3.0  # where a control chart signals
_UNUSUAL_FREQUENCY = 0.1  # a level that like batches have more often is routine


class Observations:
    """What is the same whichever claims are made: states, classes and scaled values."""

    def __init__(self, history: BatchTable) -> None:
        self.history, self.classes = history, classify(history)
        self.results = {q.name: history.results(q) for q in history.plant.qualities}
        self.in_state = {
            (quality, state): (results["state"] == state).to_numpy()
            for quality, results in self.results.items()
            for state in ("ok", *DEFECT_STATES)
        }
        self.good = np.ones(len(history), bool)
        for outcome in self.outcomes():
            self.good &= ~self.in_state[outcome]
        self.encoded, self.unusual = cache(self._encode), cache(self._unusual)

    def outcomes(self) -> list[Outcome]:
        return [key for key, mask in self.in_state.items() if key[1] != "ok" and mask.any()]

    def _encode(self, name: str) -> tuple[Variable, Floats] | None:
        return encode(self.history.column(name), self.classes, self.good)

    def _unusual(self, name: str) -> Mask:
        """Where the parameter was far from what like batches have. A blank never is."""
        if not (encoded := self.encoded(name)):
            return np.zeros(len(self.history), bool)
        (variable, values), member = encoded, self.classes.of_batch
        if isinstance(variable, Category):
            frequency = variable.frequency[member, np.nan_to_num(values).astype(np.intp)]
            return np.isfinite(values) & (frequency < _UNUSUAL_FREQUENCY)
        spreads = np.abs(values) * (variable.unit / variable.baseline.spread)[member]
        return spreads > _UNUSUAL_SPREADS


def blame(observations: Observations, claims: Iterable[Claim]) -> dict[Outcome, Blamed]:
    """Turns claims into labels. A refuted or rejected cause loses its label, whoever gave it.

    A claim that names no batch stands for the defects in which its parameter was unusual.
    """
    history, outcomes = observations.history, observations.outcomes()
    parameters = dict.fromkeys(history.plant.parameters)
    claims = [claim for claim in claims if claim.quality and claim.cause in parameters]
    places = history.values.index.get_indexer(pd.Index([claim.batch for claim in claims]))
    labels: dict[tuple[Outcome, str, bool], Mask] = defaultdict(
        lambda: np.zeros(len(history), bool)
    )
    for claim, place in zip(claims, places, strict=True):
        supports = claim.stance == "supports"
        if not (claim.counts or (supports and claim.is_verdict)):
            continue
        for outcome in outcomes:
            if outcome[0] != claim.quality or claim.state not in (None, outcome[1]):
                continue
            defective = observations.in_state[outcome]
            if claim.batch is not None:
                rows = np.array([place] if place >= 0 and defective[place] else [], np.intp)
            else:
                rows = np.flatnonzero(defective & _under(history, claim))
                rows = rows[observations.unusual(claim.cause)[rows]] if supports else rows
            labels[outcome, claim.cause, supports and claim.counts][rows] = True
    blamed: dict[Outcome, Blamed] = {outcome: {} for outcome in outcomes}
    for outcome in outcomes:
        for cause in parameters:
            if (outcome, cause, True) in labels and observations.encoded(cause):
                blamed[outcome][cause] = (
                    labels[outcome, cause, True] & ~labels[outcome, cause, False]
                )
    return blamed


def _under(history: BatchTable, claim: Claim) -> Mask:
    holds = np.ones(len(history), bool)
    for kind, value in claim.conditions:
        holds &= (history.column(kind) == value).to_numpy()
    return holds


@dataclass(frozen=True)
class Subgraph:
    outcome: Outcome
    conditions: dict[str, str]
    rows: Indices
    """The batches to learn from."""
    defects: Indices
    """The defects that it is the subgraph of."""


def subgraphs(
    observations: Observations, outcome: Outcome, blamed: Blamed, defects: Indices, usable: Mask
) -> list[Subgraph]:
    """Conditions are relaxed from the last until enough of the `usable` defects have a claim."""
    classes = observations.classes
    usable = usable & observations.results[outcome[0]]["state"].notna().to_numpy()
    claimed = usable & np.any([np.zeros_like(usable), *blamed.values()], axis=0)
    found = []
    for depth in reversed(range(len(classes.relaxed))):
        group = classes.relaxed[depth][classes.of_batch]
        enough = (np.bincount(group, claimed) >= ENOUGH_CLAIMED_DEFECTS) | (depth == 0)
        settled, defects = defects[enough[group[defects]]], defects[~enough[group[defects]]]
        for number in np.unique(group[settled]):
            own = settled[group[settled] == number]
            conditions = classes.shared(classes.of_batch[own[0]], depth)
            rows = np.flatnonzero(usable & (group == number))
            found.append(Subgraph(outcome, conditions, rows, own))
    return found
