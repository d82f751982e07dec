"""A cause's evidence, in the plant's own names and units."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from lotcause.inference.attribution import Attribution
from lotcause.inference.network import Network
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
        }
        if isinstance(variable, Category):
            usual = int(variable.frequency[member].argmax())
            return {**fields, "expected_category": [*variable.levels, None][usual]}
        # A twin's range is worked out with those before it undisturbed, at a spread each way.
        values, rows = scene.values[:, [column] * 2], scene.rows[[column] * 2]
        for twin in group[: group.index(node) + 1]:
            means, spreads = self._network.mechanisms[twin].expect(values, rows)
            mean = means.mean() - lasting * scene.level[twin, column]
            spread = math.hypot(spreads.mean(), (means[1] - means[0]) / 2)
            values[twin] = mean - spread, mean + spread
        reach = RANGE_SPREADS * spread
        low, high = (tidy(variable.natural(end, member)) for end in (mean - reach, mean + reach))
        return {**fields, "expected_low": low, "expected_high": high}


def known(value: Any) -> Any:
    return None if pd.isna(value) else value if isinstance(value, str) else float(value)


def tidy(value: float) -> float:
    return float(f"{value:.6g}")
