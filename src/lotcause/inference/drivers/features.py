"""The measures that rules may test, for the batches of one history."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.terms import PLACE, Level, Measure, Rule, Term
from lotcause.inference.network import Network
from lotcause.inference.regression import logistic
from lotcause.inference.variables import Number
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.derived import BLEND

Rows = Indices | slice
Changed = Mapping[str, Any]
"""Values to take in place of the recorded ones: one for all rows, or one for each."""

EVERY = slice(None)
BINS = 32
BLANK_BIN = BINS - 1
FEW_LEVELS = 12

_QUANTILES = logistic(np.linspace(-5.5, 5.5, BINS - 2))  # dense in the tails
_LOOKED_AT = 4000  # values; enough for quantiles, and to see how a column is rounded
_CLASSES_DIFFER = 0.5  # in spreads; beyond this, a number is also counted from its class's centre
_BATCHES_PER_LOT = 1.5
_FIXED = 0.9
_VALUES_KEPT = 2_000_000
_OPERATIONS = {"*": np.multiply, "/": np.divide, "-": np.subtract}


@dataclass(frozen=True)
class Factor:
    """A column as levels, the commonest first. A blank has the code -1."""

    codes: Indices
    levels: list[Level]
    kind: Literal["names", "whole numbers", "lot property"]

    @cached_property
    def blends(self) -> dict[int, list[Level]]:
        """The lots of each level that names several."""
        named = enumerate(self.levels if self.kind == "names" else ())
        return {code: [*str(level).split(BLEND)] for code, level in named if BLEND in str(level)}

    @cached_property
    def code_of(self) -> dict[Level, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def among(self, levels: tuple[Level, ...]) -> Mask:
        """For each code, and last for a blank, whether it is or holds one of `levels`."""
        chosen, wanted = np.zeros(len(self.levels) + 1, bool), set(levels)
        chosen[[self.code_of[level] for level in levels if level in self.code_of]] = True
        chosen[[code for code, lots in self.blends.items() if not wanted.isdisjoint(lots)]] = True
        return chosen


class Features:
    """`history` is in the order of `network`."""

    def __init__(self, history: BatchTable, network: Network) -> None:
        self.history, self.network, plant = history, network, history.plant
        self.parameters = [name for name in sorted(plant.causes) if name in history.values]
        self.conditions = [name for name in plant.conditions if name in history.values]
        self.nodes = {variable.name: node for node, variable in enumerate(network.variables)}
        self._numbers = {
            name: history.values[name].to_numpy()
            for name in self.parameters
            if value_type(history.values[name]) == "number"
        }
        self._factors: dict[str, Factor] = {}
        self._fixed: dict[str | None, set[str]] = {}
        self._lately: dict[Measure, Floats] = {}
        self._bins: dict[Measure, tuple[Floats, Floats]] = {}

    def __len__(self) -> int:
        return len(self.history)

    def is_number(self, name: str) -> bool:
        return name in self._numbers

    def number(self, name: str) -> Number | None:
        """As the network has it, unless it never varied."""
        variable = self.network.variables[self.nodes[name]] if name in self.nodes else None
        return variable if isinstance(variable, Number) else None

    @cached_property
    def factors(self) -> dict[str, Factor]:
        """The parameters whose values may name something: a lot, a tool or a mode."""
        named = (name for name in self.parameters if self._kind_of_levels(name))
        return {name: self.factor(name) for name in named}

    @cached_property
    def answering(self) -> set[str]:
        """The settings that answer a reading of their own step, as a controller does."""
        mechanisms, nodes = self.network.mechanisms, self.nodes
        return {
            name
            for step in self.history.plant.steps
            for name in step.settings
            if (own := mechanisms.get(nodes.get(name, -1)))
            and any(nodes.get(reading) in own.response.effects for reading in step.readings)
        }

    @cached_property
    def measures(self) -> list[Measure]:
        measures = [Measure((name,), as_levels=True) for name in self.conditions]
        for name in self.parameters:
            factor = self.factors.get(name)
            if not self.is_number(name) or (factor and 2 < len(factor.levels) <= FEW_LEVELS):
                measures.append(Measure((name,), as_levels=True))
            if self.is_number(name):
                measures.append(Measure((name,)))
            if self.differs_by_class(name):
                measures.append(Measure((name,), less="usual"))
        return measures

    def differs_by_class(self, name: str) -> bool:
        if not (number := self.number(name)):
            return False
        usual = number.baseline
        return bool(usual.centre.std() > _CLASSES_DIFFER * np.median(usual.spread))

    def fixed_within(self, lot: str | None) -> set[str]:
        """The parameters that stay the same throughout a lot of that column, or else a class."""
        if lot not in self._fixed:
            codes = self.factor(lot).codes if lot else self.network.classes.of_batch
            rows = np.argsort(codes, kind="stable")
            pairs = np.flatnonzero((np.diff(codes[rows]) == 0) & (codes[rows[1:]] >= 0))
            pairs = pairs[:: len(pairs) // _LOOKED_AT + 1]
            self._fixed[lot] = set()
            for name in self.parameters:
                measure = Measure((name,), as_levels=not self.is_number(name))
                first, second = (self.values(measure, rows[pairs + step]) for step in (0, 1))
                moves = (second - first)[np.isfinite(second - first)]
                if len(moves) and np.mean(moves == 0) > _FIXED > np.mean(first == first[::-1]):
                    self._fixed[lot].add(name)
        return self._fixed[lot]

    def factor(self, name: str) -> Factor:
        if name not in self._factors:
            codes, levels = pd.factorize(self.history.values[name], sort=True)
            order = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")
            renumbered = np.append(order.argsort(), -1)[codes]
            kind = self._kind_of_levels(name) or "names"
            self._factors[name] = Factor(renumbered, levels[order].tolist(), kind)
        return self._factors[name]

    def values(
        self, measure: Measure, rows: Rows = EVERY, changed: Changed | None = None
    ) -> Floats:
        """NaN for a blank. Levels are given by their codes."""
        is_few = not isinstance(rows, slice) and 8 * len(rows) < len(self)
        if changed or (is_few and measure not in self._lately):
            return self._worked_out(measure, rows, changed or {})
        whole = self._lately.pop(measure, None)
        self._lately[measure] = whole = (
            self._worked_out(measure, EVERY, {}) if whole is None else whole
        )
        if len(self._lately) > max(_VALUES_KEPT // len(self), 4):
            del self._lately[next(iter(self._lately))]
        return whole[rows]

    def _worked_out(self, measure: Measure, rows: Rows, changed: Changed) -> Floats:
        if measure == PLACE:
            return np.arange(len(self), dtype=float)[rows]
        if measure.lag:
            earlier = np.arange(len(self))[rows] - measure.lag
            now = Measure(measure.columns, measure.operator, measure.less, 0, measure.as_levels)
            return np.where(earlier >= 0, self.values(now, earlier.clip(0), changed), np.nan)
        name = measure.columns[0]
        if measure.as_levels:
            factor = self.factor(name)
            codes = factor.codes[rows]
            if name in changed:
                given = np.broadcast_to(np.array(changed[name], object), codes.shape)
                codes = np.array([factor.code_of.get(level, -1) for level in given], np.intp)
            return np.where(codes < 0, np.nan, codes)
        first, *second = (
            np.broadcast_to(changed.get(own, recorded), recorded.shape).astype(float, copy=False)
            for own in measure.columns
            for recorded in [self._numbers[own][rows]]
        )
        if measure.operator:
            with np.errstate(all="ignore"):
                combined = _OPERATIONS[measure.operator](first, *second)
            return np.where(np.isfinite(combined), combined, np.nan)
        return first - self._origin(measure, rows) if measure.less else first

    def holds(self, rule: Rule, rows: Rows = EVERY, changed: Changed | None = None) -> Mask:
        held = np.ones(len(self) if isinstance(rows, slice) else len(rows), bool)
        for term in rule:
            held &= self._passes(term, self.values(term.measure, rows, changed))
        return held

    def binned(self, measure: Measure) -> tuple[Floats, Floats]:
        """The bin of each batch, and the cuts between bins. Rare levels share the last but one."""
        if measure not in self._bins:
            values = self._worked_out(measure, EVERY, {})
            if measure.as_levels:
                cuts = np.arange(min(len(self.factor(measure.columns[0]).levels), BLANK_BIN) - 1.0)
                bins = np.minimum(values, BLANK_BIN - 1)
            else:
                bins = np.searchsorted(cuts := quantile_cuts(values, _QUANTILES), values)
            self._bins[measure] = np.where(np.isnan(values), BLANK_BIN, bins).astype(np.uint8), cuts
        return self._bins[measure]

    def _passes(self, term: Term, values: Floats) -> Mask:
        if term.test == "among":
            chosen = self.factor(term.measure.columns[0]).among(term.levels)
            return chosen[np.nan_to_num(values, nan=-1).astype(np.intp)]
        if term.test == "blank":
            return np.isnan(values)
        return values > term.cut if term.test == "above" else values < term.cut

    def _origin(self, measure: Measure, rows: Rows) -> Floats:
        network, name = self.network, measure.columns[0]
        number, member = self.number(name), network.classes.of_batch[rows]
        assert number
        if measure.less == "usual":
            return number.baseline.centre[member]
        mechanism = network.mechanisms[self.nodes[name]]
        implied = mechanism.response.predict(network.values[:, rows], member)
        implied += mechanism.offset[member]
        return number.baseline.centre[member] + number.unit[member] * implied

    def _kind_of_levels(
        self, name: str
    ) -> Literal["names", "whole numbers", "lot property"] | None:
        if not self.is_number(name):
            return "names"
        values = self._numbers[name][-_LOOKED_AT:]
        values = values[np.isfinite(values)]
        if len(distinct := np.unique(values)) < 2:
            return None
        if (distinct % 1 == 0).all() or len(distinct) <= FEW_LEVELS:
            repeats = len(self._numbers[name]) > _LOOKED_AT  # a part of them shows too few
            return "whole numbers" if repeats or _repeat(values, distinct) else None
        gaps = np.diff(distinct)
        only_rounded = np.median(gaps) < 1.5 * gaps.min()
        return "lot property" if _repeat(values, distinct) and not only_rounded else None


def _repeat(values: Floats, distinct: Floats) -> bool:
    return len(values) >= _BATCHES_PER_LOT * len(distinct)


def quantile_cuts(values: Floats, shares: Floats) -> Floats:
    """Each lies between two values, so that no batch is on one."""
    some = values[:: len(values) // _LOOKED_AT + 1]
    some = np.sort(some[np.isfinite(some)])
    if len(distinct := np.unique(some)) <= len(shares) + 1:
        return distinct[:-1] / 2 + distinct[1:] / 2
    places = np.searchsorted(distinct, some[(shares * len(some)).astype(np.intp)])
    places = np.unique(places.clip(0, len(distinct) - 2))
    return distinct[places] / 2 + distinct[places + 1] / 2
