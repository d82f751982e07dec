"""A cause's evidence, in the plant's own names and units."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pandas as pd

from lotcause.inference.attribution import Attribution
from lotcause.inference.network import Network
from lotcause.inference.scene import Scene
from lotcause.inference.variables import Category
from lotcause.schema.batches import BatchTable

RANGE_SPREADS = 1.96  # holds 95% of a normal


class Evidence:
    def __init__(self, history: BatchTable, network: Network, quality: str) -> None:
        self._network, self._quality = network, quality
        self._recorded = [history.values[variable.name].array for variable in network.variables]

    def of(
        self, attribution: Attribution, node: int, batch: int, group: Sequence[int]
    ) -> dict[str, Any]:
        """The fields of a Cause that tell what was seen, what was expected and how it acted.

        `group` holds it and its twins in causal order. Any of them could be the one that leads.
        """
        variables, parts = self._network.variables, attribution.contributions
        scene, column, path = parts.moment(group[0], batch)
        path = [node, *(step for step in path if step not in group)] if path else []
        row, member, variable = scene.rows[column], scene.classes[column], variables[node]
        lasting = bool(attribution.slow[group[0], batch] > 0.5)
        fields = {
            "value": known(self._recorded[node][row]),
            "path": (*(variables[step].name for step in path), self._quality) if path else (),
            "batches_earlier": int(parts.now.rows[column] - row),
            "lasting": lasting,
            "basis": "lot" if isinstance(variable, Category) else "excursion",
        }
        if isinstance(variable, Category):
            usual = int(variable.frequency[member].argmax())
            return {**fields, "expected_category": [*variable.levels, None][usual]}
        mean, spread = self._expect(scene, column, group[: group.index(node) + 1], lasting=lasting)
        reach = RANGE_SPREADS * spread
        low, high = (tidy(variable.natural(end, member)) for end in (mean - reach, mean + reach))
        return {**fields, "expected_low": low, "expected_high": high}

    def against_like_batches(self, node: int, row: int) -> dict[str, Any]:
        """The same, where links say nothing of what was to be expected."""
        number, member = self._network.variables[node], self._network.classes.of_batch[row]
        assert not isinstance(number, Category)
        ends = (
            tidy(number.natural(side * RANGE_SPREADS / number.stretch, member)) for side in (-1, 1)
        )
        fields = dict(zip(("expected_low", "expected_high"), ends, strict=True))
        return {
            **fields,
            "value": known(self._recorded[node][row]),
            "lasting": True,
            "basis": "excursion",
        }

    def _expect(
        self, scene: Scene, column: int, twins: Sequence[int], *, lasting: bool
    ) -> tuple[float, float]:
        """The mean and spread of the last twin, had none of them been disturbed."""
        levels = lasting * scene.level[:, column]
        mean, spread = (
            scene.mean[twins[0], column] - levels[twins[0]],
            scene.spread[twins[0], column],
        )
        values, rows = scene.values[:, [column] * 2], scene.rows[[column] * 2]
        for before, twin in pairwise(twins):
            values[before] = mean - spread, mean + spread
            means, spreads = self._network.mechanisms[twin].expect(values, rows)
            mean = means.mean() - levels[twin]
            spread = math.hypot(spreads.mean(), (means[1] - means[0]) / 2)
        return mean, spread


def known(value: Any) -> Any:
    return None if pd.isna(value) else value if isinstance(value, str) else float(value)


def tidy(value: float) -> float:
    return float(f"{value:.6g}")
