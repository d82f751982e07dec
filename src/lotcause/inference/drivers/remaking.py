"""What the drivers say of a batch that is made again with other values."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lotcause.inference.drivers.blame import good_like
from lotcause.inference.drivers.features import Features
from lotcause.inference.drivers.finding import Finding

_DONORS = 200


@dataclass(frozen=True)
class Crossing:
    """One rule that a batch lay under, or would."""

    finding: Finding
    was_inside: bool
    inside: float
    """The chance that it would."""
    strikes: float
    """The chance that the rule did spoil it, or else that it would."""

    @property
    def change(self) -> float:
        """In the chance of being struck."""
        return self.strikes * (self.inside - self.was_inside)


def crossings(
    features: Features, quality: str, row: int, normal: Collection[str], values: Mapping[str, Any]
) -> Iterator[Crossing]:
    """A `normal` parameter takes the values of good batches like this one."""
    rows = np.full(_DONORS if normal else 1, row)
    donors = features.history.values.iloc[good_like(features, rows)]
    changed = {**values, **{name: donors[name].to_numpy() for name in normal}}
    for finding in features.network.findings:
        if finding.driver.quality == quality and finding.is_a_hazard:
            was_inside, inside = (
                row in finding.rows,
                features.holds(finding.rule, rows, changed).mean(),
            )
            strikes = finding.fired[finding.struck == row].sum() if was_inside else finding.chance
            if was_inside or inside:
                yield Crossing(finding, was_inside, float(inside), float(strikes))


def chance_to_pass(by_links: float, rules: list[Crossing], *, failed: bool) -> float:
    """`by_links` is the network's own answer, which knows nothing of the rules."""
    spared = np.array([1 - rule.strikes * rule.inside for rule in rules])
    was_inside = np.array([rule.was_inside for rule in rules], bool)
    if not failed:
        return float(min(by_links, spared[~was_inside].prod()))
    cured = [-rule.change * np.delete(spared, at).prod() for at, rule in enumerate(rules)]
    return float(max([by_links * spared.prod(), *cured]))
