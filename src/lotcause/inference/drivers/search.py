"""Proposes rules: a beam search over binned measures, scored by the scan statistic less a cost.

A term costs the log of the number that were tried in its place, so a score above 0 is more than the
search would find by chance.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.features import BINS, BLANK_BIN, FEW_LEVELS, Features
from lotcause.inference.drivers.hazards import scan_statistic
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.terms import PLACE, Measure, Rule, Term, columns_of, without
from lotcause.inference.timeline import LONGEST_DELAY

FEWEST_EVENTS = 4

_MOST_TERMS = 4
_BEAMS = (20, 5)  # the single terms that are paired, and the pairs that get a third
_PROPOSED = 3
_SAMPLED = (1500, 2500)  # the most events, and other batches, that terms are chosen on
_MOST_PAIRED = 80  # measures; refining a rule still tries them all
_ACCOUNTED_FOR = 0.8
_CUTS = 10  # neighbouring cuts are nearly one test: both sides together count as about this many
_COMBINING = 5.0  # what a product, ratio or difference must gain, being harder to read
_MOST_COMBINED = 6
_BALANCED = 6  # neither part of a product may vary this many times as much as the other
_CLEAR_DELAY = 4.0  # standard errors
_MOST_DELAYED = 8
_BY_CHANCE = 0.05


def cost(features: Features, rule: Rule) -> float:
    """Minus the log of its prior probability."""
    choice, total, seen = math.log(len(features.parameters)), 1.0, set[Measure]()
    for term in rule:
        measure = term.measure
        if measure == PLACE:
            total += math.log(len(features) / 30 + 1)
            continue
        if measure not in seen:
            total += 1 if measure.columns[0] in features.conditions else choice
            total += (choice + _COMBINING) * bool(measure.operator)
            total += math.log(LONGEST_DELAY) * bool(measure.lag)
            reused = (old for old in seen if {*old.columns} & {*measure.columns})
            total += _COMBINING * any(old.operator or measure.operator for old in reused)
        seen.add(measure)
        if term.test == "among":
            count = len(features.factor(measure.columns[0]).levels)
            total += _log_choices(count, min(len(term.levels), count))
        elif term.test != "blank":
            total += math.log(_CUTS)
    return total


def is_complete(study: Study, rule: Rule) -> bool:
    """It must name a parameter. One of many levels alone is for `lots` to judge."""
    if study.suspects.isdisjoint(columns_of(rule)):
        return False
    if len(rule) > 1 or rule[0].test != "among":
        return True
    return len(study.features.factor(rule[0].measure.columns[0]).levels) <= FEW_LEVELS


def _log_choices(count: int, chosen: int) -> float:
    ways = math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)
    return ways + math.log(2 * max(min(chosen, count - chosen), 1))


class Search:
    """Looks for events beyond those `expected`, in the batches that are not set `aside`."""

    def __init__(self, study: Study, expected: Floats, aside: Mask | None = None) -> None:
        self._study, self._features = study, study.features
        open_question = (expected < _ACCOUNTED_FOR) & (True if aside is None else ~aside)
        self._rows, events = study.rows[open_question], study.events[open_question]
        expected = expected[open_question]
        self._counts = np.array([np.ones(len(events)), events, expected])
        parts = np.flatnonzero(events), np.flatnonzero(~events)
        kept = [_thinned(part, most) for part, most in zip(parts, _SAMPLED, strict=True)]
        sample = np.concatenate(kept)
        # Sampling by outcome multiplies every batch's odds by the same factor.
        shares = [(len(some) + 1) / (len(part) + 1) for some, part in zip(kept, parts, strict=True)]
        odds = shares[0] / shares[1] * expected[sample] / (1 - expected[sample])
        self._sample, self._events = self._rows[sample], len(kept[0])
        self._sampled = np.array([np.ones(len(sample)), events[sample], odds / (1 + odds)])
        allowed = study.suspects.union(self._features.conditions)
        self._measures = [m for m in self._features.measures if m.columns[0] in allowed]

    def proposals(self) -> list[Rule]:
        """The best few rules, with their cuts on the grid's."""
        if self._events < FEWEST_EVENTS or not self._measures:
            return []
        self._measures += self._delayed()
        singles = self._extended([()], self._measures, most=2 * _MOST_PAIRED)
        # The parts of a real rule each show a little, and those of a forcing one show clearly.
        if not singles or singles[0][0] < (3 if self._study.least_rate else -2):
            return []
        paired = list(dict.fromkeys(rule[0].measure for _, rule in singles))[:_MOST_PAIRED]
        found = self._beam(singles, paired)
        if found and found[0][0] > 0 and (combined := self._combined(found, singles)):
            some = [*combined, *paired[: _BEAMS[0]]]
            found = _ranked([*found, *self._beam(self._extended([()], some, _BEAMS[0]), some)])
            self._measures += combined
        found = [(score, rule) for score, rule in found if is_complete(self._study, rule)]
        best = [rule for score, rule in found if score > max(found[0][0] / 2, -1)]
        return list(dict.fromkeys(map(self.improved, best[:_PROPOSED])))

    def improved(self, rule: Rule) -> Rule:
        """With terms added, swapped or dropped while that pays."""
        score = self.score(rule := self.tuned(rule))
        for _ in range(_MOST_TERMS if all(term.measure != PLACE for term in rule) else 0):
            shorter = [without(rule, place) for place in range(len(rule))]
            parents = [*shorter, *[rule][: len(rule) < _MOST_TERMS]]
            nearby = [other for _, other in self._extended(parents, self._measures, most=8)]
            nearby = [other for other in nearby if _shape(other) != _shape(rule)][:2] + shorter
            tried = [self.tuned(other) for other in nearby if is_complete(self._study, other)]
            best = max(tried, key=self.score, default=rule)
            if self.score(best) <= score + 1e-6:
                break
            rule, score = best, self.score(best)
        return rule

    def substitutes(self, rule: Rule, place: int) -> Iterator[Rule]:
        """The best few rules that have another parameter in place of one term."""
        named = {*columns_of(rule), *self._features.conditions}
        others = [measure for measure in self._measures if named.isdisjoint(measure.columns)]
        for _, other in self._extended([without(rule, place)], others, most=4) if others else ():
            yield self.tuned(other)

    def tuned(self, rule: Rule) -> Rule:
        """With each cut, and each choice of levels, the best given the other terms."""
        terms, held = list(rule), [self._features.holds((term,), self._rows) for term in rule]
        for place in [*range(len(rule)), *range(len(rule) - 1)]:
            if terms[place].test != "blank":
                inside = np.flatnonzero(np.all([held[place] | True, *without(held, place)], axis=0))
                terms[place] = self._best_term(terms[place], inside)
                held[place] = self._features.holds((terms[place],), self._rows)
        return tuple(terms)

    def score(self, rule: Rule) -> float:
        inside = self._counts @ self._features.holds(rule, self._rows)
        return float(scan_statistic(inside, self._totals)) - cost(self._features, rule)

    @property
    def _totals(self) -> Floats:
        return self._counts.sum(axis=1)

    def _beam(
        self, singles: list[tuple[float, Rule]], measures: list[Measure]
    ) -> list[tuple[float, Rule]]:
        found, last = list(singles), singles
        for width in _BEAMS:
            last = self._extended([rule for _, rule in last[:width]], measures, most=2 * width)
            found += last
        return _ranked(found)

    def _extended(
        self, parents: Sequence[Rule], measures: Sequence[Measure], most: int
    ) -> list[tuple[float, Rule]]:
        """The best rules that add one term to a parent, scored on the sample."""
        if not parents:
            return []
        features = self._features
        bins = np.array([features.binned(measure)[0][self._sample] for measure in measures])
        cells = np.ascontiguousarray((bins + BINS * np.arange(len(measures))[:, None]).T)
        as_levels = np.array([measure.as_levels for measure in measures])[:, None]
        cuts = np.array([len(features.binned(measure)[1]) for measure in measures])[:, None]
        named = np.where(as_levels, np.minimum(cuts + 1, BLANK_BIN - 1), cuts)
        valid = np.stack([np.arange(BINS) < named] * 2)
        valid[0, :, BLANK_BIN] = [not (m.lag or m.operator or m.less) for m in measures]
        costs = np.array([cost(features, (self._term(measure, 0, 0),)) for measure in measures])
        totals, found = self._sampled.sum(axis=1), []
        for parent in parents:
            inside = np.flatnonzero(features.holds(parent, self._sample))
            counts = self._by_term(cells, inside, as_levels)
            raised = valid & (counts[1] - counts[2] > 1) & (counts[1] >= FEWEST_EVENTS)
            scores = np.full(valid.shape, -np.inf)
            scores[raised] = scan_statistic([count[raised] for count in counts], totals)
            places, paid = scores.argmax(axis=2), cost(features, parent) - 1
            best = scores.max(axis=2) - costs - paid
            used = {*columns_of(parent)}  # twice in a rule, a column would be hard to follow
            combines = any(term.measure.operator for term in parent)
            for at, measure in enumerate(measures):
                if (measure.operator or combines) and not used.isdisjoint(measure.columns):
                    best[:, at] -= _COMBINING
            for term in parent:
                if term.measure in measures:  # the other side of a window comes cheap
                    at = measures.index(term.measure)
                    best[:, at] += costs[at] - math.log(_CUTS)
                    best[[term.test != "above", term.test != "below"], at] = -np.inf
            for flat in np.argsort(-best, axis=None, kind="stable")[:most].tolist():
                side, at = divmod(flat, len(measures))
                if best[side, at] > -np.inf:
                    term = self._term(measures[at], side, int(places[side, at]))
                    found.append((float(best[side, at]), (*parent, term)))
        return _ranked(found)[:most]

    def _by_term(self, cells: Indices, inside: Indices, as_levels: Floats) -> list[Floats]:
        """Batches, events and expected events, each as sides by measures by bins."""
        own, size = cells[inside], cells.shape[1] * BINS
        expected = self._sampled[2, inside]
        batches = np.bincount(own.ravel(), minlength=size)
        events = np.bincount(own[inside < self._events].ravel(), minlength=size)
        if len(expected) and expected.min() < expected.max():
            due = np.bincount(own.ravel(), np.repeat(expected, own.shape[1]), size)
        else:
            due = batches * expected.max(initial=0)
        tables = np.array([batches, events, due]).reshape(3, -1, BINS)
        first = np.where(as_levels, tables, tables.cumsum(axis=2))
        first[:, :, BLANK_BIN] = tables[:, :, BLANK_BIN]
        second = tables[:, :, :BLANK_BIN].sum(axis=2, keepdims=True) - first
        return list(np.stack([first, second], axis=1))

    def _term(self, measure: Measure, side: int, at: int) -> Term:
        if at == BLANK_BIN:
            return Term(measure, "blank")
        if measure.as_levels:
            levels = self._features.factor(measure.columns[0]).levels
            chosen = levels[:at] + levels[at + 1 :] if side else levels[at : at + 1]
            return Term(measure, "among", levels=tuple(chosen))
        cuts = self._features.binned(measure)[1]
        return Term(measure, "above" if side else "below", float(cuts[at]) if len(cuts) else 0.0)

    def _best_term(self, term: Term, inside: Indices) -> Term:
        values = self._features.values(term.measure, self._rows[inside])
        counts, values = self._counts[:, inside[np.isfinite(values)]], values[np.isfinite(values)]
        if term.test == "among":
            factor = self._features.factor(term.measure.columns[0])
            levels = factor.levels
            if factor.blends or (len(levels) > FEW_LEVELS and len(term.levels) == 1):
                return term
            table = np.array([np.bincount(values.astype(np.intp), c, len(levels)) for c in counts])
            order = np.argsort(-(table[1] + 0.01) / (table[2] + 0.01), kind="stable")
            order = order[table[0, order] > 0][:-1]
            scores = scan_statistic(list(table[:, order].cumsum(axis=1)), self._totals)
            scores -= [_log_choices(len(levels), size + 1) for size in range(len(order))]
            chosen = sorted(order[: scores.argmax() + 1].tolist()) if len(order) else []
            return replace(term, levels=tuple(levels[code] for code in chosen) or term.levels)
        order = np.argsort(-values if term.test == "above" else values)
        values = values[order]
        if not len(ends := np.flatnonzero(np.diff(values))):
            return term
        within = counts[:, order].cumsum(axis=1)
        # The best cut ends on a value that has an event.
        ends = ends[np.diff(within[1, ends], prepend=0) > 0]
        if not len(ends):
            return term
        end = ends[scan_statistic(list(within[:, ends]), self._totals).argmax()]
        return replace(term, cut=roundest(*sorted(values[end : end + 2])))

    def _delayed(self) -> list[Measure]:
        """Numbers of earlier batches that were off, or far out, when events followed."""
        features, study = self._features, self._study
        if not (study.is_ordered and study.looks_back):
            return []
        names = [name for name in sorted(study.suspects) if features.number(name)]
        rows, values = self._sample[: self._events], features.network.values
        nodes = np.array([features.nodes[name] for name in names], np.intp)[:, None]
        usual = values[nodes, self._sample[self._events :]].clip(-4, 4)
        scores = np.zeros((LONGEST_DELAY + 1, len(names)))
        for shape in (np.positive, np.abs) if usual.size else ():
            centre, error = shape(usual).mean(axis=1), shape(usual).std(axis=1) + 0.1
            for lag, row in enumerate(scores):
                then = shape(values[nodes, (rows - lag).clip(0)].clip(-4, 4)).mean(axis=1)
                np.maximum(row, np.abs(then - centre) / error * np.sqrt(len(rows)), out=row)
        lags, best = scores.argmax(axis=0), scores.max(axis=0)
        clear = np.flatnonzero((best > _CLEAR_DELAY) & (best > scores[0] + 1))
        return [
            Measure((name,), less="usual" if features.differs_by_class(name) else "", lag=lag)
            for at in clear[np.argsort(-best[clear], kind="stable")][:_MOST_DELAYED]
            for name, lag in [(names[at], int(lags[at]))]
            if lag <= _BY_CHANCE * _period(rows)
        ]

    def _combined(
        self, found: list[tuple[float, Rule]], singles: list[tuple[float, Rule]]
    ) -> list[Measure]:
        """Products, ratios and differences of the numbers in the best rules, and of their kin."""
        features = self._features
        ranked = (rule for _, rule in (*found[:_PROPOSED], *singles))
        plain = (t.measure for rule in ranked for t in rule if not t.measure.as_levels)
        names = list(dict.fromkeys(m.columns[0] for m in plain if not m.lag))[:_MOST_COMBINED]
        seen = {name: features.values(Measure((name,)), self._sample) for name in names}
        seen = {name: values[np.isfinite(values)] for name, values in seen.items()}
        names = sorted(name for name in names if len(np.unique(seen[name])) > FEW_LEVELS)
        combined = []
        for pair in combinations(names, 2):
            first, second = sorted(pair, key=lambda name: -abs(seen[name].mean()))
            moves = [seen[name].std() / np.abs(seen[name]).mean() for name in pair]
            is_balanced = max(moves) < _BALANCED * min(moves)
            combined += [Measure(pair, "*")] * bool(is_balanced)
            if _are_alike(seen[first], seen[second]):
                combined.append(Measure((first, second), "-"))
            elif is_balanced and min(seen[first].min(), seen[second].min()) >= 0:
                combined.append(Measure((first, second), "/"))
        return combined


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that lies well between two."""
    middle, reach = low / 2 + high / 2, 0.4 * (high - low)
    tried = (float(f"{middle:.{digits}g}") for digits in range(1, 16))
    return next((value for value in tried if abs(value - middle) <= reach), float(middle))


def _are_alike(first: Floats, second: Floats) -> bool:
    """Whether two numbers could be in one unit, as two temperatures are."""
    spreads = first.std(), second.std()
    near = abs(first.mean() - second.mean()) < max(0.5 * abs(first.mean()), 5 * max(spreads))
    return bool(near and max(spreads) < 4 * min(spreads))


def _period(rows: Indices) -> float:
    """How often something recurs, if it keeps to a schedule. Two schedules agree at some delay."""
    gaps = np.diff(rows)
    gaps, counts = np.unique(gaps[gaps > 1], return_counts=True)
    return (
        float(gaps[counts.argmax()])
        if counts.sum() > 3 < counts.max() > counts.sum() / 2
        else math.inf
    )


def _thinned(rows: Indices, most: int) -> Indices:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _shape(rule: Rule) -> frozenset[tuple[Measure, str]]:
    return frozenset((term.measure, term.test) for term in rule)


def _ranked(found: Sequence[tuple[float, Rule]]) -> list[tuple[float, Rule]]:
    """The best of each shape, best first."""
    best: dict[frozenset[tuple[Measure, str]], tuple[float, Rule]] = {}
    for score, rule in sorted(found, key=lambda pair: -pair[0]):
        best.setdefault(_shape(rule), (score, rule))
    return list(best.values())
