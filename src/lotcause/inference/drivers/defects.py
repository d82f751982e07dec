"""One kind of defect, and what the network makes of each before any rule is looked for."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.attribution import attribute, parts_of
from lotcause.inference.drivers import blame
from lotcause.inference.drivers.features import Features
from lotcause.inference.drivers.study import Study
from lotcause.inference.regression import Measured, regress
from lotcause.inference.untested import Untested

TRACED = 0.5

_NEAR_MISS_SPREADS, _NEAR_MISS_PART = 3.0, 0.6  # of the way from the usual result to the limit
_SUSPECT = 0.05
_COMMON, _HARMLESS = 0.02, 0.4
_FORESEEN = 0.5  # of the way to the limit
_MOST_FITTED = 5000
_WIDE_PRIOR = 10.0


@dataclass(frozen=True)
class Account:
    """The network's, of each event. Arrays have an entry for every batch."""

    cause: Indices
    """The variable that it is traced to, or -1."""
    sureness: Floats
    lag: Indices
    leader: Indices
    """The number that adds most to it, or -1."""
    share: Floats
    """That number's."""
    levels: dict[int, list[int]]
    """For each level, mode or drift, the events for which it is a suspect, first or not."""


class Defects:
    """Masks and arrays have an entry for every batch."""

    def __init__(
        self, features: Features, quality: str, kind: str, results: pd.DataFrame, failed: Mask
    ) -> None:
        """`results` has no state for a batch that is to be left out."""
        self.features, self.network = features, features.network
        self.quality, self.kind, self.side = quality, kind, -1.0 if kind == "low" else 1.0
        self.outcome = outcome = self.network.outcomes[quality].of_kind(kind)
        self.tested, passed = results["state"].notna().to_numpy(), results["state"].eq("ok")
        self.failed = failed & self.tested
        self.comparable = self.failed | passed.to_numpy()
        self.events = self.failed
        """The defects, and the near misses of a measured quality."""
        self.distance = self._room = np.zeros(0)
        """How far each result, and its limit, lie from the usual on this side, in spreads."""
        if number := outcome.number:
            member = self.network.classes.of_batch
            unit, spread = number.unit[member], self.side * number.baseline.spread[member]
            usual = number.baseline.centre[member] + unit * outcome.normal
            self.distance = (outcome.values - outcome.normal) * unit / spread
            self._room = (
                results["lower" if kind == "low" else "upper"].to_numpy() - usual
            ) / spread
            near = self.distance > np.maximum(_NEAR_MISS_SPREADS, _NEAR_MISS_PART * self._room)
            self.events = self.failed | (near & self.comparable)

    @property
    def are_measured(self) -> bool:
        return self.outcome.number is not None

    def name(self, node: int) -> str:
        return self.network.variables[node].name

    def study(self, kept: Mask, suspects: frozenset[str], events: Mask | None = None) -> Study:
        events = self.events if events is None else events
        return Study(self.features, np.flatnonzero(kept), events[kept], suspects)

    @cached_property
    def as_recorded(self) -> Study:
        """Every tested batch, and the defects alone: what a driver's rates are counted on."""
        return self.study(self.tested, frozenset(), self.failed)

    @cached_property
    def account(self) -> Account:
        network, count = self.network, len(self.events)
        untested, nodes = Untested(network, self.outcome), len(network.variables)
        cause, leader, lag = np.full((3, count), -1)
        sureness, share = np.zeros((2, count))
        numbers = np.array([*map(self.can_stray, range(nodes)), False])[:, None]
        levels: dict[int, list[int]] = defaultdict(list)
        for rows in parts_of(network, np.flatnonzero(self.events)):
            sides, lift = np.full(len(rows), self.side), np.zeros((nodes + 1, len(rows)))
            found = attribute(network, self.outcome, untested, rows, sides, lift)
            best, sureness[rows] = found.probability.argmax(axis=0), found.probability.max(axis=0)
            cause[rows] = np.where((sureness[rows] >= TRACED) & (best < nodes), best, -1)
            shares = np.where(numbers, found.share, 0)
            share[rows] = shares.max(axis=0)
            leader[rows] = np.where(share[rows] > 0, shares.argmax(axis=0), -1)
            acted = np.where(cause[rows] < 0, leader[rows], cause[rows])
            lag[rows] = found.contributions.lags(acted, np.arange(len(rows))) if nodes else 0
            # A verdict cannot show the size of an effect, so a level may coincide with a bad time.
            is_level = ~numbers | ((found.slow > 0.5) & (not self.are_measured))
            for node, place in np.argwhere((found.probability > _SUSPECT) & is_level).tolist():
                levels[node].append(int(rows[place]))
        levels.pop(nodes, None)  # that is `(unexplained)`
        return Account(cause, sureness, lag, leader, share, levels)

    @cached_property
    def traced(self) -> dict[int, Indices]:
        """The events that the network puts down to each variable."""
        cause = self.account.cause
        return {
            node: np.flatnonzero(cause == node) for node in np.unique(cause[cause >= 0]).tolist()
        }

    @cached_property
    def settled(self) -> set[int]:
        """The variables whose events need no second opinion."""
        return set(filter(self._is_settled, self.traced))

    @cached_property
    def aside(self) -> Mask:
        return np.isin(self.account.cause, list(self.settled))

    def can_stray(self, node: int) -> bool:
        """Whether it is a number with everyday scatter, and no level or mode."""
        number = self.features.number(self.name(node))
        return bool(number and not number.stepped)

    def open_to(self, node: int | None) -> Mask:
        """The batches, less those settled on other variables. A level keeps its readings'."""
        own = set() if node is None else {node}
        is_level = not all(map(self.can_stray, own))
        for child, mechanism in self.network.mechanisms.items() if is_level else ():
            own |= set() if own.isdisjoint(mechanism.response.effects) else {child}
        kept = self.comparable & (~self.aside | np.isin(self.account.cause, list(own)))
        for other in self.settled - own:
            kept[self._spared[other]] = False
        return kept

    @cached_property
    def _spared(self) -> dict[int, Indices]:
        """For each settled variable, the good batches in which it was as far out as in its events.

        Were these kept while the events are set aside, being far out would seem to protect.
        """
        spared = {node: np.zeros(0, np.intp) for node in self.settled}
        for node in filter(self.can_stray, self.settled):
            rows, strays = self.traced[node], self.network.mechanisms[node].strays()
            strays = np.roll(strays, np.bincount(self.account.lag[rows]).argmax())
            side = np.sign(np.median(strays[rows]))
            edge = max(np.quantile(np.abs(strays[rows]), 0.1), blame.OUTLYING)
            spared[node] = np.flatnonzero((side * strays >= edge) & ~self.events)
        return spared

    def only_scatters(self, node: int) -> bool:
        """Whether it is a lot that acts through readings, and leaves those at everyday values."""
        if node in self.outcome.response.effects or not blame.has_many_levels(self.features, node):
            return False
        mechanisms, rows = self.network.mechanisms, self.traced[node]
        children = (child for child, own in mechanisms.items() if node in own.response.effects)
        moves = (np.median(np.abs(blame.in_spreads(self.features, n, rows))) for n in children)
        return bool(max(moves, default=0) <= blame.OUTLYING)

    def foreseen(self) -> Mask:
        """Where straight lines on the quality's parents alone carry a result towards its limit."""
        if not self.are_measured:
            return np.zeros_like(self.events)
        lines = self.by_lines(self.comparable & ~self.events)  # or a cliff would tilt them
        return lines > _FORESEEN * np.maximum(self._room, 1)

    def by_lines(self, fitted_on: Mask, further: tuple[str, ...] = ()) -> Floats:
        """The distance that straight lines on its parents, and on `further` numbers, foretell."""
        network, count = self.network, len(self.network.variables)
        inputs = {
            (parent, 0) if parent < count else self.outcome.echoes[parent - count]
            for parent in self.outcome.response.effects
        }
        inputs |= {(self.features.nodes[name], 0) for name in further if self.features.number(name)}
        lines = [np.roll(network.values[n], lag) for n, lag in sorted(inputs) if self.can_stray(n)]
        rows = np.flatnonzero(fitted_on)
        if not lines or len(rows) < 2 * len(lines):
            return np.zeros(len(fitted_on))
        rows, basis = rows[:: len(rows) // _MOST_FITTED + 1], np.array(lines)
        target = Measured(self.distance[rows], floor=0.05)
        weights = regress(basis[:, rows], target, np.full(len(basis), _WIDE_PRIOR)).weights
        return weights[:-1] @ basis + weights[-1]

    def _is_settled(self, node: int) -> bool:
        if not self.can_stray(node):
            return node not in self.outcome.response.effects and not self.only_scatters(node)
        # An excursion that is common, and mostly harmless, may only go along with the cause.
        rows, strays = self.traced[node], self.network.mechanisms[node].strays()
        lags = self.account.lag[rows]
        acted = strays[(rows - lags).clip(0)]
        alike = (np.sign(np.median(acted)) * strays >= np.median(np.abs(acted))) & self.tested
        is_common = alike.sum() > _COMMON * self.tested.sum()
        return bool(not is_common or lags.any() or self.events[alike].mean() > _HARMLESS)
