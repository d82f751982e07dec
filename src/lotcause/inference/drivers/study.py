"""One question put to a history: in which of these batches does an event happen, and why?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.hazards import (
    NoisyOr,
    either,
    fit_noisy_or,
    overdispersion,
    relative_risks,
)
from lotcause.inference.drivers.rivals import RATES, marginal_by_group, marginal_in_order
from lotcause.inference.drivers.terms import Rule, columns_of

BUNCHED = 2.0  # standard errors of overdispersion; low, since a rival that is not real costs little

_BLOCKS = (3, 12, 50, 200, 800)
_MOST_LOT_RIVALS = 3
_WEAKER = (1.0, 0.4)  # beside a rival, a rule may do less than it seems to alone


@dataclass(frozen=True)
class Study:
    """`events`, and any array that its methods take or give, has an entry for each row."""

    features: Features
    rows: Indices
    events: Mask
    suspects: frozenset[str]
    """The parameters that a rule may name."""
    looks_back: bool = True
    least_rate: float = 0.0
    """A rule counts only if the event happens this often under it."""

    def part(self, kept: Mask) -> "Study":
        return replace(self, rows=self.rows[kept], events=self.events[kept])

    def holds(self, rule: Rule) -> Mask:
        return self.features.holds(rule, self.rows)

    def fit(self, rules: Sequence[Rule]) -> NoisyOr:
        return fit_noisy_or(self.events, [self.holds(rule) for rule in rules])

    @property
    def is_ordered(self) -> bool:
        return self.features.history.plant.is_ordered

    @cached_property
    def classes(self) -> Indices:
        return self.features.network.classes.of_batch[self.rows]

    def groups(self, name: str) -> Indices:
        """A factor's levels, numbered from 0. Blanks are one more."""
        return self.features.factor(name).codes[self.rows] + 1

    @cached_property
    def lots(self) -> dict[str, Indices]:
        """The factors of many levels within which events bunch, the most marked first."""
        rate = np.full(len(self.rows), self.events.mean())
        many = (n for n, factor in self.features.factors.items() if len(factor.levels) > FEW_LEVELS)
        bunching = {name: overdispersion(self.events, rate, self.groups(name))[0] for name in many}
        names = sorted(bunching, key=lambda name: -bunching[name])
        return {name: self.groups(name) for name in names if bunching[name] > BUNCHED}

    def blocks_of_time(self, events: Floats | Mask, expected: Floats) -> Indices | None:
        """The blocks of neighbouring batches within which events bunch most, if they do."""
        sizes = [size for size in _BLOCKS if 2 * size <= len(self.rows) and self.is_ordered]
        blocks = [np.arange(len(self.rows)) // size for size in sizes]
        scores = [overdispersion(events, expected, groups)[0] for groups in blocks]
        return blocks[int(np.argmax(scores))] if max(scores, default=0) > BUNCHED else None

    def background(self, model: NoisyOr, *, lots: bool = False) -> Floats | None:
        """The base rate of each batch, given its class and time. None if those do not matter."""
        own = self.events * model.base / model.risk  # the events that no rule accounts for
        base = flat = np.full(len(self.rows), model.base)
        for groups in (self.classes, None, *(list(self.lots.values())[:1] if lots else ())):
            groups = self.blocks_of_time(own, base) if groups is None else groups
            if groups is not None and overdispersion(own, base, groups)[0] > BUNCHED:
                base = np.clip(base * relative_risks(own, base, groups), model.base / 20, 0.9)
        return None if base is flat else base

    def evidence(self, rule: Rule, others: Sequence[Mask], held: Mask | None = None) -> float:
        """The log likelihood ratio for a rule beside `others`, against its strongest rival.

        `held` says where it holds, if that is not as its terms have it.
        """
        held = self.holds(rule) if held is None else held
        events, before = self.events, fit_noisy_or(self.events, others)
        after = fit_noisy_or(events, [*others, held])
        least = after.log_likelihood - before.log_likelihood
        if least <= 0:
            return least
        chance = float(after.chances[-1])
        rest = (after.by_rules - chance * held) / (1 - chance * held)
        # A rival must be able to match the rates inside and outside the rule.
        own = np.array([after.base, before.base, after.base + (1 - after.base) * chance])
        rates = np.append(RATES, np.clip(own, RATES[0] / 100, RATES[-1]))
        exposures: list[Floats | None] = [None]
        if len(rule) > 1 and not set(columns_of(rule)).isdisjoint(self.features.conditions):
            # Terms on slow numbers and on the product together can mimic time and product together.
            unclaimed, flat = events * before.base / before.risk, np.full(len(events), before.base)
            exposures.append(relative_risks(unclaimed, flat, self.classes))
        for groups, fixed in self._rivals(rule, held, before):

            def marginal(by_rules: Floats, groups: Indices | None = groups) -> float:
                if groups is None:
                    return max(marginal_in_order(events, by_rules, rates, own) for own in exposures)
                return marginal_by_group(events, by_rules, groups, rates)

            alone, gain = marginal(before.by_rules), -np.inf
            for share in _WEAKER:
                gain = max(gain, marginal(either(rest.clip(0), share * chance * held)) - alone)
                if gain > least / 2:
                    break
            if len(rule) == 1 and fixed.issuperset(columns_of(rule)):
                # Only the parameters that go by these groups had the chance to mimic them.
                gain += 1 + np.log(len(self.features.parameters) / len(fixed))
            if (least := min(least, gain)) <= 0:
                break
        return least

    def _rivals(
        self, rule: Rule, held: Mask, before: NoisyOr
    ) -> Iterator[tuple[Indices | None, set[str]]]:
        """The groups in which both the rule and the events bunch, and what is fixed within them.

        None stands for time.
        """
        features, share, risk = self.features, np.full(len(held), held.mean()), before.risk
        in_time = self.blocks_of_time(held, share) is not None
        if in_time and self.blocks_of_time(self.events, risk) is not None:
            yield None, set()
        own = {name for name in columns_of(rule) if name in self.lots}
        own = {
            name
            for name in own
            if features.factor(name).kind == "whole numbers" or features.factor(name).blends
        }
        lots = {name: groups for name, groups in self.lots.items() if name not in own}
        closest = sorted(lots, key=lambda name: -overdispersion(held, share, lots[name])[0])
        conditions = features.conditions if len(features.conditions) > 1 else ()
        for name in (None, *conditions, *closest[:_MOST_LOT_RIVALS]):
            groups, pairs = (
                self.groups(name) if name else self.classes,
                ((held, share), (self.events, risk)),
            )
            if groups.any() and all(overdispersion(*pair, groups)[0] > BUNCHED for pair in pairs):
                yield groups, features.fixed_within(name)
