"""Finds the drivers of every kind of defect in a history.

The defects that the network traces to an excursion are set aside first, so that a symptom of it is
not taken for a region. Each parameter that keeps being disturbed is then asked about in its turn.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.attribution import Attribution, attribute, parts_of
from lotcause.inference.defect_kinds import defect_kinds
from lotcause.inference.derivation import process_tiers
from lotcause.inference.drivers import blame
from lotcause.inference.drivers.discovery import Found, confirmed, discover, is_discovery
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.finding import Finding
from lotcause.inference.drivers.hazards import either, fit_noisy_or
from lotcause.inference.drivers.lots import bad_lots, lot_columns
from lotcause.inference.drivers.search import FEWEST_EVENTS, cost, roundest
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.summary import summarise
from lotcause.inference.drivers.terms import PLACE, Measure, Rule, Term, columns_of, without
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.network import Network
from lotcause.inference.regression import logistic
from lotcause.inference.untested import Untested
from lotcause.schema.batches import BatchTable
from lotcause.schema.drivers import Basis
from lotcause.schema.plant import Quality

_TRACED = 0.5
_NEAR_MISS = 3.0, 0.6  # in spreads, and as a part of the way from the usual result to the limit
_WORST_FIFTH = 0.8
_FEWEST_DISTURBED = 6
_FEWEST_EXCURSIONS = 3
_DISTURBED_TOO = 0.3
_SMOOTH = 0.6  # the part of a rule's effect that lines drawn outside it foretell
_MAIN_SHARE, _DOMINANT_SHARE, _SHARE_ERROR = 0.5, 0.72, 0.06
_SAID_ALREADY = 0.7

log = logging.getLogger(__name__)


def with_drivers(history: BatchTable, network: Network, knowledge: Knowledge) -> Network:
    return replace(network, findings=find_drivers(history, network, knowledge))


def find_drivers(
    history: BatchTable, network: Network, knowledge: Knowledge, chosen: Mask | None = None
) -> list[Finding]:
    """Of the `chosen` batches, or of all. Each quality's are in order of rank."""
    features, findings = Features(history, network), []
    for quality in history.plant.qualities:
        if quality.name in network.outcomes and features.parameters:
            log.info("Looking for the drivers of %s", quality.name)
            results = history.results(quality)
            tested = results["state"].notna().to_numpy() & (True if chosen is None else chosen)
            passed = results["state"].eq("ok").to_numpy()
            found = [
                finding
                for kind, failed in defect_kinds(history, quality, results["state"]).items()
                for limits in [results["lower" if kind == "low" else "upper"].to_numpy()]
                for finding in _Inquiry(
                    features, knowledge, quality, kind, (tested, passed, failed & tested), limits
                ).findings()
            ]
            findings += _ranked(found)
    return findings


def _ranked(findings: list[Finding]) -> list[Finding]:
    ranked: list[Finding] = []
    findings = [f for f in findings if f.driver.defects > 1 and f.driver.excess_defects > 0]
    for finding in sorted(findings, key=lambda f: (not f.is_established, -f.driver.excess_defects)):
        own, listed = finding.driver, [other for other in ranked if other.driver.rank]
        said = [
            other.rows
            for other in listed
            if other.driver.defect == own.defect and {*own.parameters} <= {*other.driver.parameters}
        ]
        is_new = not said or np.isin(finding.struck, np.concatenate(said)).mean() < _SAID_ALREADY
        ranked.append(replace(finding, driver=replace(own, rank=(len(listed) + 1) * is_new)))
    return ranked


class _Inquiry:
    """Into one kind of defect. Masks and arrays have an entry for every batch."""

    def __init__(
        self,
        features: Features,
        knowledge: Knowledge,
        quality: Quality,
        kind: str,
        results: tuple[Mask, Mask, Mask],
        limits: Floats,
    ) -> None:
        self._features, self._network, self._knowledge = features, features.network, knowledge
        self._quality, self._kind, self._side = quality.name, kind, -1.0 if kind == "low" else 1.0
        self._outcome = outcome = self._network.outcomes[quality.name].of_kind(kind)
        self._tested, passed, self._failed = results
        self._events, self._distance = self._failed, None
        if number := outcome.number:
            member = self._network.classes.of_batch
            deviation = self._side * (outcome.values - outcome.normal) * number.unit[member]
            usual = number.baseline.centre[member] + number.unit[member] * outcome.normal
            self._distance = deviation / number.baseline.spread[member]
            near = self._distance > _NEAR_MISS[0]
            near &= deviation > _NEAR_MISS[1] * self._side * (limits - usual)
            self._events = self._failed | (near & passed & self._tested)
        self._comparable = self._tested & (passed | self._failed)
        self._defects = self._study(self._tested, self._failed, self._suspects(quality.name))

    def findings(self) -> Iterator[Finding]:
        if np.count_nonzero(self._failed) < _FEWEST_EXCURSIONS:
            return
        network, suspects = self._network, self._suspects(self._quality)
        self._untested = Untested(network, self._outcome)
        traced, aside = dict(self._traced()), np.zeros_like(self._events)
        for (node, _), rows in traced.items():
            aside[rows] = self._is_excursion(node) or node not in self._outcome.response.effects
        for (node, lag), rows in traced.items():
            name = network.variables[node].name
            if self._is_excursion(node):
                yield from self._of_disturbance(node, lag, rows, aside)
            elif aside[rows[0]]:  # a category that acts through readings
                study = self._study(self._comparable, self._events, frozenset([name]))
                yield from self._explained(study, discover(study, graded=self._is_measured))
        study = self._study(self._comparable & ~aside, self._events, suspects)
        found = discover(study, graded=self._is_measured)
        yield from self._explained(study, found)
        if self._is_measured and not any(each.lots for each in found):
            yield from self._mildly_bad_lots(study, found)

    @property
    def _is_measured(self) -> bool:
        return self._distance is not None

    def _is_excursion(self, node: int) -> bool:
        number = self._features.number(self._network.variables[node].name)
        return bool(number and not number.stepped)

    def _suspects(self, target: str) -> frozenset[str]:
        """All parameters, but those that an expert says cannot act on `target`."""
        names = self._features.parameters
        favour = self._knowledge.link_favour(target, {name: at for at, name in enumerate(names)})
        return frozenset(name for name, own in zip(names, favour, strict=True) if own > -np.inf)

    def _study(self, kept: Mask, events: Mask, suspects: frozenset[str]) -> Study:
        return Study(self._features, np.flatnonzero(kept), events[kept], suspects)

    def _attributions(self, rows: Indices) -> Iterator[tuple[Indices, Attribution]]:
        network = self._network
        for part in parts_of(network, rows):
            sides, lift = np.full(len(part), self._side), np.zeros((len(network.variables) + 1, 1))
            lift = np.repeat(lift, len(part), axis=1)
            yield part, attribute(network, self._outcome, self._untested, part, sides, lift)

    def _traced(self) -> Iterator[tuple[tuple[int, int], Indices]]:
        """The events that the network puts down to each variable, by how late it acted."""
        causes = []
        for part, found in self._attributions(np.flatnonzero(self._events)):
            nodes = found.probability.argmax(axis=0)
            sure = (found.probability.max(axis=0) >= _TRACED) & (nodes < len(found.share) - 1)
            places = np.flatnonzero(sure)
            lags = found.contributions.lags(nodes[places], places)
            causes.append(np.array([nodes[places], lags, part[places]]))
        nodes, lags, rows = np.hstack(causes)
        for node in np.unique(nodes).tolist():
            own = nodes == node
            yield (node, int(np.bincount(lags[own]).argmax())), rows[own]

    def _of_disturbance(self, node: int, lag: int, rows: Indices, aside: Mask) -> Iterator[Finding]:
        """What disturbs a parameter; or else its disturbance itself, as a rule."""
        mechanism = self._network.mechanisms[node]
        strays = mechanism.strays()
        for side in (1.0, -1.0):
            own = rows[side * strays[(rows - lag).clip(0)] > 0]
            if len(own) >= _FEWEST_DISTURBED and not lag:
                for finding in self._upstream(node, side, own):
                    yield finding
                    if finding.is_established:
                        own = np.setdiff1d(own, finding.struck)
            if len(own) >= _FEWEST_EXCURSIONS:
                yield from self._excursion(node, side, lag, own, aside)

    def _upstream(self, node: int, side: float, traced: Indices) -> Iterator[Finding]:
        features, network = self._features, self._network
        name, mechanism = network.variables[node].name, network.mechanisms[node]
        earlier = {network.variables[n].name for n in network.order[: network.order.index(node)]}
        earlier.update(process_tiers(features.history)[0])
        seen, strays = ~network.blank[node], side * mechanism.strays()
        events = np.zeros(len(features), bool)
        far = np.flatnonzero(strays > 1.5)
        events[far] = mechanism.disturbed(far) > _TRACED
        suspects = earlier & self._suspects(name) & self._suspects(self._quality)
        # A lot's own property is no effect of the lot.
        suspects -= {lot for lot in suspects & {*features.factors} if self._is_fixed(name, lot)}
        study = replace(self._study(seen, events, frozenset(suspects)), looks_back=False)
        found = [each for each in discover(study, graded=True) if self._is_everyday(study, each)]
        yield from self._explained(study, found, through=(name, traced))

    def _is_fixed(self, name: str, lot: str) -> bool:
        codes = self._features.factor(lot).codes[:4000]
        order = np.argsort(codes, kind="stable")
        values = self._features.values(Measure((name,)), order)
        pairs = (np.diff(codes[order]) == 0) & np.isfinite(np.diff(values))
        return bool(pairs.any() and (np.diff(values)[pairs] == 0).mean() > 0.9)

    def _is_everyday(self, study: Study, found: Found) -> bool:
        """Between two parameters that are both disturbed, the network has already judged."""
        rows = study.rows[study.holds(found.rule) & study.events]
        numbers = {n for term in found.rule if term.test != "among" for n in term.measure.columns}
        nodes = (self._features.nodes.get(name) for name in numbers)
        mechanisms = [self._network.mechanisms[n] for n in nodes if n in self._network.mechanisms]
        return all(mechanism.disturbed(rows).mean() < _DISTURBED_TOO for mechanism in mechanisms)

    def _excursion(
        self, node: int, side: float, lag: int, traced: Indices, aside: Mask
    ) -> Iterator[Finding]:
        """The rule is that it lay as far out as in the defects that were traced to it."""
        features, name = self._features, self._network.variables[node].name
        measure = Measure((name,), less="usual" if features.differs_by_class(name) else "", lag=lag)
        if self._network.mechanisms[node].response.effects:
            measure = replace(measure, less="expected")
        spread = float(np.nanstd(features.values(measure, self._defects.rows[:2000])))

        def rule_from(study: Study) -> list[Rule]:
            values = side * features.values(measure, np.intersect1d(traced, study.rows))
            if not np.isfinite(values).any():
                return []
            edge = float(np.nanquantile(values, 0.03, method="lower"))
            cut = side * roundest(edge - 0.2 * spread, edge)
            return [(Term(measure, "above" if side > 0 else "below", cut),)]

        kept = self._comparable & ~aside
        kept[traced] = True
        study = self._study(kept, self._events, frozenset([name]))
        for rule in rule_from(study):
            if is_discovery(evidence := study.evidence(rule, []) - cost(features, rule)):
                [found] = confirmed(study, [Found(rule, evidence)], rule_from)
                yield self._finding(found, traced, np.zeros(len(traced)), "excursion")

    def _mildly_bad_lots(self, study: Study, found: list[Found]) -> Iterator[Finding]:
        """Lots that move a result too little to spoil many batches show in its worst fifth."""
        assert self._distance is not None
        masks = [study.holds(each.rule) for each in found]
        study = study.part(~np.any([study.events & False, *masks], axis=0))
        if np.count_nonzero(self._failed[study.rows]) < FEWEST_EVENTS:
            return
        distance = self._distance[study.rows]
        study = replace(study, events=distance > np.quantile(distance, _WORST_FIFTH))
        model = fit_noisy_or(study.events, [])
        tried = filter(None, (bad_lots(study, name, model) for name in lot_columns(study, model)))
        best = max(tried, key=lambda lots: lots.evidence, default=None)
        if best and is_discovery(best.evidence):
            lots = confirmed(study, [Found(best.rule, best.evidence, best)], lambda _: [])
            yield from self._explained(study, lots)

    def _explained(
        self, study: Study, found: list[Found], through: tuple[str, Indices] | None = None
    ) -> Iterator[Finding]:
        """Each rule with its chance of having brought about each event, and who is to blame."""
        if not found:
            return
        features, masks = self._features, [study.holds(each.rule) for each in found]
        model = fit_noisy_or(study.events, masks)
        base = np.full(len(features), model.base)
        if (background := study.background(model)) is not None:
            base[study.rows] = background
        everywhere = [features.holds(each.rule) for each in found]
        spared = np.prod(
            [1 - h * mask for h, mask in zip(model.chances, everywhere, strict=True)], 0
        )
        for place, each in enumerate(found):
            rows = through[1] if through else np.flatnonzero(self._events)
            if not len(rows := rows[everywhere[place][rows]]):
                continue
            fired = model.chances[place] / either(1 - spared[rows], base[rows])
            if each.lots:
                fired = self._by_lot(each, rows)
            finding = self._finding(each, rows, fired, self._basis(each), through and through[0])
            others = fit_noisy_or(study.events, without(masks, place))
            finding = self._blamed(finding, blame.stand_ins(study, each, others))
            if self._is_measured and not through:
                finding = self._sized(finding, study, masks[place])
            yield finding

    def _by_lot(self, found: Found, rows: Indices) -> Floats:
        assert found.lots
        factor, chances = self._features.factor(found.lots.name), found.lots.blame
        lots = (factor.blends.get(code, [factor.levels[code]]) for code in factor.codes[rows])
        return np.array([max(chances.get(lot, 0) for lot in own) for own in lots])

    def _basis(self, found: Found) -> Basis:
        features, [first, *rest] = self._features, found.rule
        if first.test != "among" or any(term.measure != PLACE for term in rest):
            return "region"
        name = first.measure.columns[0]
        is_mode = features.is_number(name) and len(features.factor(name).levels) <= FEW_LEVELS
        derived = features.history.plant.derived.get(name)
        return (
            "region"
            if (is_mode and not rest) or (derived and derived.kind == "previous")
            else "lot"
        )

    def _finding(
        self, found: Found, struck: Indices, fired: Floats, basis: Basis, through: str | None = None
    ) -> Finding:
        held = self._features.holds(found.rule)
        driver = summarise(
            self._defects,
            found.rule,
            held[self._defects.rows],
            quality=self._quality,
            defect=self._kind,
            basis=basis,
            established=found.established,
            through=through,
        )
        return Finding(driver, found.rule, np.flatnonzero(held), struck, fired)

    def _blamed(self, finding: Finding, shared: dict[str, dict[str, float]]) -> Finding:
        features, rule, rows = self._features, finding.rule, finding.struck
        parts: dict[str, Floats] = {}
        paths, stand_ins = {}, {}
        lags = {
            n: t.measure.lag
            for t in rule
            if t.test in ("above", "below")
            for n in t.measure.columns
        }
        for name, needed in blame.necessity(features, rule, rows).items():
            own = np.full(len(rows), needed)
            pushed = (
                blame.pushers(features, name, (rows - lags[name]).clip(0)) if name in lags else {}
            )
            for pusher, (forced, path) in pushed.items():
                parts[pusher] = np.maximum(needed * forced, parts.get(pusher, 0))
                own = own - needed * forced
                if pusher not in columns_of(rule):
                    paths[pusher] = path
            for other, chance in shared.get(name, {name: 1.0}).items():
                parts[other] = np.maximum(chance * own, parts.get(other, 0))
                if other != name:
                    stand_ins[other] = name
        return replace(finding, blame=parts, pushers=paths, stand_ins=stand_ins)

    def _sized(self, finding: Finding, study: Study, held: Mask) -> Finding:
        """A rule accounts for a measured result only as far as it is seen to move results."""
        assert self._distance is not None
        rows, outcome = finding.struck, self._outcome
        struck = study.rows[held & study.events]
        reach = np.quantile(self._distance[struck], 0.8) / np.maximum(self._distance[rows], 1)
        fired = finding.fired * logistic((reach - _MAIN_SHARE) / _SHARE_ERROR)
        shift = float(np.median(outcome.values[struck]) - outcome.normal)
        if not self._is_smooth(finding.rule, study, held):
            return replace(finding, fired=fired, shift=shift)
        # Everyday values added up. One is the cause only where it did nearly all of it alone.
        shares = np.hstack([found.share for _, found in self._attributions(rows)])
        nodes = self._features.nodes
        parts = {
            name: logistic((shares[nodes[name]] - _DOMINANT_SHARE) / _SHARE_ERROR)
            for name in finding.driver.parameters
            if name in nodes
        }
        return replace(finding, fired=fired, blame=parts, pushers={}, stand_ins={}, graded=True)

    def _is_smooth(self, rule: Rule, study: Study, held: Mask) -> bool:
        """Whether straight lines, fitted outside the rule, foretell the results inside it."""
        assert self._distance is not None
        features = self._features
        if any(term.test not in ("above", "below") or term.measure.lag for term in rule):
            return False
        nodes = [features.nodes[name] for name in columns_of(rule) if name in features.nodes]
        lines = np.vstack([self._network.values[nodes][:, study.rows], np.ones(len(held))]).T
        distance, ordinary = self._distance[study.rows], ~held & ~study.events
        slopes = np.linalg.lstsq(lines[ordinary], distance[ordinary].clip(-4, 4))[0]
        foretold = (lines[held] @ slopes).mean() - distance[ordinary].mean()
        return bool(foretold > _SMOOTH * (distance[held].mean() - distance[ordinary].mean()))
