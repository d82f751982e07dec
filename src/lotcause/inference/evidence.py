"""A cause's evidence, in the plant's own names and units."""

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

    def of(self, attribution: Attribution, node: int, batch: int) -> dict[str, Any]:
        """The fields of a Cause that tell what was seen, what was expected and how it acted."""
        variables, parts = self._network.variables, attribution.contributions
        scene, column, path = parts.moment(node, batch)
        row, member, variable = scene.rows[column], scene.classes[column], variables[node]
        lasting = bool(attribution.slow[node, batch] > 0.5)
        fields = {
            "value": known(self._recorded[node][row]),
            "path": (*(variables[step].name for step in path), self._quality) if path else (),
            "batches_earlier": int(parts.now.rows[column] - row),
            "lasting": lasting,
        }
        if isinstance(variable, Category):
            usual = int(variable.frequency[member].argmax())
            return {**fields, "expected_category": [*variable.levels, None][usual]}
        mean = scene.mean[node, column] - lasting * scene.level[node, column]
        reach = RANGE_SPREADS * scene.spread[node, column]
        low, high = (tidy(variable.natural(end, member)) for end in (mean - reach, mean + reach))
        return {**fields, "expected_low": low, "expected_high": high}


def known(value: Any) -> Any:
    return None if pd.isna(value) else value if isinstance(value, str) else float(value)


def tidy(value: float) -> float:
    return float(f"{value:.6g}")
