"""A decision tree, grown once and then read at any size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from lotcause.improve.rules.examples import NOTHING, Examples
from lotcause.inference.arrays import Floats, Indices

SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32)
FEWEST_IN_A_LEAF = 3

_SIZED_UP = 200  # examples
_LARGEST = 1e20


class Branch(NamedTuple):
    label: int
    bounds: dict[tuple[int, int], float]
    """By feature and side: it is above the bound for side 1, and not above it for -1."""


class Tree:
    def __init__(self, examples: Examples, features: Indices, kinds: int) -> None:
        self._features, self._kinds = features, kinds
        # scikit-learn works in single precision, and takes values within 1e-7 for the same.
        some = pd.DataFrame(examples.values[:: len(examples.labels) // _SIZED_UP + 1, features])
        self._centre = some.median().fillna(0).to_numpy()
        spread = (some - self._centre).abs().median().to_numpy()
        self._spread = np.where(spread > 0, spread, 1)
        # It grows best split first, so its first 2n - 1 nodes are the tree with n leaves.
        self._model = DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=SIZES[-1],
            min_samples_leaf=FEWEST_IN_A_LEAF,
            random_state=0,
        ).fit(self._inputs(examples), examples.labels, examples.weights)
        self._counts = self._node_counts(examples)

    def importances(self) -> Floats:
        return self._model.feature_importances_

    def tallies(self, examples: Examples) -> Floats:
        """For each of SIZES: right advice, advice given, events and samples."""
        counts, tallies = self._node_counts(examples), []
        for size in SIZES:
            leaves, labels, _ = self._advising(size)
            tallies.append((counts[leaves, labels].sum(), counts[leaves].sum()))
        totals = [counts[0, NOTHING + 1 :].sum(), counts[0].sum()]
        return np.column_stack([tallies, np.tile(totals, (len(SIZES), 1))])

    def branches(self, size: int) -> tuple[list[Branch], float]:
        """The paths that end in an action, and their F1 on the examples that grew the tree."""
        leaves, labels, f1 = self._advising(size)
        paths = dict(self._paths(0, {}))
        found = zip(leaves, labels.tolist(), strict=True)
        return [Branch(label, paths[leaf]) for leaf, label in found], f1

    def _paths(
        self, node: int, bounds: dict[tuple[int, int], float]
    ) -> Iterator[tuple[int, dict[tuple[int, int], float]]]:
        yield node, bounds
        nodes = self._model.tree_
        if nodes.children_left[node] > 0:
            place = nodes.feature[node]
            feature = int(self._features[place])
            bound = float(self._centre[place] + self._spread[place] * nodes.threshold[node])
            yield from self._paths(nodes.children_left[node], bounds | {(feature, -1): bound})
            yield from self._paths(nodes.children_right[node], bounds | {(feature, 1): bound})

    def _advising(self, size: int) -> tuple[Indices, Indices, float]:
        """The purest leaves, as many as give the best F1. Events are too rare for a majority."""
        children: Sequence[int] = self._model.tree_.children_left[: 2 * size - 1]
        leaves = np.flatnonzero([not 0 < child < 2 * size - 1 for child in children])
        counts = self._counts[leaves]
        hits, advised = counts[:, NOTHING + 1 :].max(axis=1), counts.sum(axis=1)
        order = np.argsort(-hits / advised, kind="stable")
        f1 = 2 * hits[order].cumsum() / (advised[order].cumsum() + counts[:, NOTHING + 1 :].sum())
        best = order[: f1.argmax() + 1]
        return leaves[best], counts[best, NOTHING + 1 :].argmax(axis=1) + 1, float(f1.max())

    def _node_counts(self, examples: Examples) -> Floats:
        weights = np.eye(self._kinds + 1)[examples.labels] * examples.weights[:, None]
        return self._model.tree_.decision_path(self._inputs(examples)).T @ weights

    def _inputs(self, examples: Examples) -> Floats:
        scaled = (examples.values[:, self._features] - self._centre) / self._spread
        return scaled.clip(-_LARGEST, _LARGEST).astype(np.float32)
