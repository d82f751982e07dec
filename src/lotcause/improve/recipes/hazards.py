"""The established drivers that settings can keep a recipe out of.

A response is learned from the batches outside them, so that a cliff does not bend a smooth surface.
Inside one, a recipe loses the share of its batches that the driver spoils.
"""

from collections.abc import Mapping

import numpy as np

from lotcause.improve.recipes.inputs import Inputs
from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.finding import Finding
from lotcause.inference.drivers.terms import PLACE


class Hazards:
    """`features` is None for a plant with no defects. Rows are those of `inputs`."""

    def __init__(self, features: Features | None, inputs: Inputs) -> None:
        self._features, self._inputs = features, inputs
        self.findings: list[Finding] = []
        self._rows = np.zeros(len(inputs.own), np.intp)
        if features:
            self._rows = features.history.values.index.get_indexer(inputs.batches.values.index)
            self.findings = [own for own in features.network.findings if self._is_avoidable(own)]

    def settings(self, quality: str) -> set[str]:
        named = {name for own in self._of(quality) for name in own.driver.parameters}
        return named.intersection(self._inputs.settings)

    def inside(self, quality: str) -> Mask:
        held = [self._rows[:0], *(own.rows for own in self._of(quality))]
        return np.isin(self._rows, np.concatenate(held))

    def spared(self, quality: str, rows: Indices, settings: Mapping[str, Floats]) -> Floats | float:
        """The chance that none strikes. Each of `settings` is points by `rows`."""
        spared: Floats | float = 1.0
        for finding in self._of(quality):
            assert self._features
            moved = {n: settings[n] for n in finding.driver.parameters if n in settings}
            *values, own = np.broadcast_arrays(*moved.values(), self._rows[rows])
            changed = {n: self._decoded(n, v.ravel()) for n, v in zip(moved, values, strict=True)}
            held = self._features.holds(finding.rule, own.ravel(), changed).reshape(own.shape)
            spared = spared * (1 - finding.chance * held)
        return spared

    def _of(self, quality: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.driver.quality == quality]

    def _decoded(self, name: str, values: Floats) -> Floats:
        levels = self._inputs.levels.get(name)
        return values if levels is None else np.array(levels, object)[values.astype(np.intp)]

    def _is_avoidable(self, finding: Finding) -> bool:
        """A past spell, or a lot that is used up, is nothing that a recipe can choose."""
        assert self._features
        if not finding.is_a_hazard or any(term.measure == PLACE for term in finding.rule):
            return False
        named = [term.measure.columns[0] for term in finding.rule if term.test == "among"]
        lots = (name for name in named if name in finding.driver.parameters)
        if any(len(self._features.factor(name).levels) > FEW_LEVELS for name in lots):
            return False
        if any(term.test == "blank" for term in finding.rule):
            return False
        is_met = np.isin(self._rows[self._inputs.own], finding.rows).any()
        return bool(is_met) and not {*finding.driver.parameters}.isdisjoint(self._inputs.settings)
