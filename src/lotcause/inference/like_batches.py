"""Sorts batches into classes by their conditions: the subgraph that a defect is compared with."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Indices, Mask
from lotcause.schema.batches import BatchTable, fold_category

ENOUGH_TO_COMPARE = 20
_SMALLEST_USUAL_CLASS = 5
_ALIKE = "\0"  # marks the broader condition that `alike` in plant.toml puts before its own


@dataclass(frozen=True)
class Classes:
    of_batch: Indices
    conditions: list[dict[str, str]]
    """For each class, its conditions in the plant's order; a blank one is an empty string."""
    relaxed: list[Indices]
    """`relaxed[k]` numbers the classes by their first k conditions."""
    groupings: list[Indices]
    """The ways in which classes resemble each other, from broad to the classes themselves."""

    def __len__(self) -> int:
        return len(self.conditions)

    def have_named_neighbours(self) -> Mask:
        return np.array(
            [
                any(own.get(kind + _ALIKE, own[kind]) != own[kind] for kind in own)
                for own in self.conditions
            ]
        )

    def shared(self, number: int, depth: int) -> dict[str, str]:
        """What a class has in common with the others of its group in `relaxed[depth]`."""
        kept = list(self.conditions[number].items())[:depth]
        return {kind.removesuffix(_ALIKE): value for kind, value in kept if value}

    def matches(self, good: Mask) -> list[tuple[int, dict[str, str]]]:
        """For each class, how many good batches it is compared with, and what those share."""
        sizes = np.bincount(self.of_batch[good], minlength=len(self))
        counts = [np.bincount(groups, sizes)[groups] for groups in self.relaxed]
        matches = []
        for number, conditions in enumerate(self.conditions):
            depth = len(conditions)
            while depth and counts[depth][number] < ENOUGH_TO_COMPARE:
                depth -= 1
            matches.append((int(counts[depth][number]), self.shared(number, depth)))
        return matches


def classify(history: BatchTable) -> Classes:
    columns = {}
    for kind in history.plant.conditions:
        column = history.column(kind).fillna("")
        if sets := history.plant.alike.get(kind):
            named = {fold_category(one): " or ".join(alike) for alike in sets for one in alike}
            columns[kind + _ALIKE] = column.map(
                {v: named.get(fold_category(v), v) for v in column.unique()}
            )
        columns[kind] = column
    stated = set(columns)
    # Batches held to other limits are other products, whether or not a condition says so.
    for quality in history.plant.qualities:
        for name in quality.limit_columns:
            columns[name] = history.column(name)
    kept: dict[str, Indices] = {}
    prefixes = [np.zeros(len(history), np.intp)]
    for kind, column in columns.items():
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        split = pd.factorize(prefixes[-1] * (codes.max() + 1) + codes)[0]
        is_limit = kind not in stated
        too_fine = np.median(np.bincount(split)[split]) < _SMALLEST_USUAL_CLASS
        if not too_fine and not (is_limit and split.max() == prefixes[-1].max()):
            kept[kind] = codes
            prefixes.append(split)
    first = np.unique(prefixes[-1], return_index=True)[1]
    relaxed = [prefix[first] for prefix in prefixes]
    alone = [codes[first] for codes in kept.values()]
    # Each condition's own effect is fitted twice over, since their mix is seldom balanced.
    broad = [groups for groups in alone if 0 < groups.max() < len(first) - 1]
    nested = {groups.max(): groups for groups in relaxed[2:-1] if groups.max() < len(first) - 1}
    values = {kind: columns[kind].iloc[first].astype("str").fillna("").tolist() for kind in kept}
    return Classes(
        of_batch=prefixes[-1],
        conditions=[{kind: values[kind][n] for kind in kept} for n in range(len(first))],
        relaxed=relaxed,
        groupings=[*broad, *(broad if len(broad) > 1 else []), *nested.values(), relaxed[-1]],
    )
