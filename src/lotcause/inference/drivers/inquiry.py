"""Finds the drivers of every kind of defect in a history.

The defects that the network accounts for are set aside before regions and lots are looked for, so
that a symptom is not taken for one. Each parameter that keeps being disturbed is then asked about
in its turn.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from lotcause.inference.arrays import Indices, Mask
from lotcause.inference.defect_kinds import defect_kinds
from lotcause.inference.derivation import process_tiers
from lotcause.inference.drivers.defects import TRACED, Defects
from lotcause.inference.drivers.discovery import Found, confirmed, discover, is_discovery
from lotcause.inference.drivers.explaining import SHARE_ERROR, as_finding, explained
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.finding import Doubt, Finding
from lotcause.inference.drivers.hazards import fit_noisy_or
from lotcause.inference.drivers.mild_lots import mildly_bad_lots
from lotcause.inference.drivers.search import Search, cost, roundest
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.terms import Measure, Rule, Term
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.network import Network
from lotcause.inference.regression import logistic
from lotcause.schema.batches import BatchTable

_FEWEST_DEFECTS = 3
_FEWEST_TO_ASK_ABOUT = 6
_FORCES, _DISTURBED_TOO = 0.3, 0.3
_LEADING_SHARE, _DOMINANT_SHARE = 0.3, 0.72
_SAID_ALREADY = 0.7
_RARE, _IN_RUNS = 0.05, 0.8
_ITS_OWN = 0.3  # a rule with less of its defects to its own name is a symptom

log = logging.getLogger(__name__)


def with_drivers(
    history: BatchTable, network: Network, knowledge: Knowledge, chosen: Mask | None = None
) -> Network:
    """With those of the `chosen` batches, or of all."""
    features, findings, doubts = Features(history, network), list[Finding](), list[Doubt]()
    for quality in history.plant.qualities:
        if quality.name not in network.outcomes or not features.parameters:
            continue
        log.info("Looking for the drivers of %s", quality.name)
        results, found = history.results(quality), []
        kinds = defect_kinds(history, quality, results["state"])
        if chosen is not None:
            results["state"] = results["state"].where(chosen)
        for kind, failed in kinds.items():
            defects = Defects(features, quality.name, kind, results, failed)
            if np.count_nonzero(defects.failed) >= _FEWEST_DEFECTS:
                found += (own := _Inquiry(defects, knowledge).findings())
                doubts += _doubts(defects, own)
        findings += _ranked(found)
    return replace(network, findings=findings, doubts=doubts)


def _ranked(findings: list[Finding]) -> list[Finding]:
    ranked: list[Finding] = []
    findings = [f for f in findings if f.driver.defects > 1 and f.driver.excess_defects > 0]
    for finding in sorted(findings, key=lambda f: (not f.is_established, -f.driver.excess_defects)):
        own, listed = finding.driver, [other for other in ranked if other.driver.rank]
        said = [
            other.rows
            for other in listed
            if other.driver.defect == own.defect and {*own.parameters} <= {*other.driver.parameters}
            if 2 * other.driver.rate > own.rate
        ]
        is_new = not said or np.isin(finding.struck, np.concatenate(said)).mean() < _SAID_ALREADY
        rank = len(listed) + 1 if is_new and not _is_symptom(finding) else 0
        ranked.append(replace(finding, driver=replace(own, rank=rank)))
    return ranked


def _is_symptom(finding: Finding) -> bool:
    if finding.graded or not finding.blame:
        return False
    own = [part for name, part in finding.blame.items() if name not in finding.pushers]
    return bool(
        np.mean(finding.fired * np.sum(own, axis=0).clip(max=1)) < _ITS_OWN * finding.fired.max()
    )


def _doubts(defects: Defects, findings: list[Finding]) -> Iterator[Doubt]:
    established = [finding for finding in findings if finding.is_established]
    for node, rows in defects.account.levels.items():
        doubted = _not_borne_out(np.array(rows), defects.name(node), established)
        if not defects.can_stray(node):
            doubted = doubted[~_stands_alone(defects, node, doubted)]
        elif any(defects.name(node) in own.driver.parameters for own in established):
            continue
        if len(doubted):
            yield Doubt(defects.quality, defects.name(node), doubted)


def _stands_alone(defects: Defects, node: int, rows: Indices) -> Mask:
    """Whether each row's level is like an excursion: rare, scattered in time, and one of few."""
    factor = defects.features.factor(defects.name(node))
    levels = factor.codes + 1
    sizes = np.bincount(levels)
    repeats = np.bincount(levels[1:], levels[1:] == levels[:-1], len(sizes))
    in_runs = defects.features.history.plant.is_ordered & (repeats > _IN_RUNS * sizes)
    is_rare = (sizes < _RARE * len(levels)) & (len(factor.levels) <= FEW_LEVELS)
    return (is_rare & ~in_runs)[levels[rows]]


def _not_borne_out(rows: Indices, name: str, findings: list[Finding]) -> Indices:
    borne_out = [own.struck for own in findings if name in (*own.driver.parameters, *own.stand_ins)]
    return np.setdiff1d(rows, np.concatenate([rows[:0], *borne_out]))


class _Inquiry:
    def __init__(self, defects: Defects, knowledge: Knowledge) -> None:
        self._defects, self._features, self._knowledge = defects, defects.features, knowledge
        self._suspects = self._may_act_on(defects.quality)

    def findings(self) -> list[Finding]:
        defects = self._defects
        open_question = defects.open_to(None)
        study = defects.study(open_question & ~defects.foreseen(), self._suspects)
        found = self._discovered(study)
        unclaimed = np.ones(len(self._features), bool)
        for finding in found:
            unclaimed[finding.rows] = False
        if defects.are_measured and all(finding.driver.basis != "lot" for finding in found):
            found += self._mildly_bad_lots(defects.study(open_question & unclaimed, self._suspects))
        for node, rows in defects.traced.items():
            name = defects.name(node)
            if defects.can_stray(node):
                found += self._of_disturbance(node)
            elif unclaimed[rows].sum() >= _FEWEST_DEFECTS and not defects.only_scatters(node):
                kept = defects.open_to(node) & (unclaimed | defects.aside)
                found += self._discovered(defects.study(kept, frozenset([name])))
        if defects.are_measured:
            found += self._tendencies(open_question & unclaimed)
        return found

    def _may_act_on(self, target: str) -> frozenset[str]:
        """All parameters, but controllers and those that an expert rules out."""
        names = self._features.parameters
        favour = self._knowledge.link_favour(target, {name: at for at, name in enumerate(names)})
        allowed = (name for name, own in zip(names, favour, strict=True) if own > -np.inf)
        return frozenset(allowed) - self._features.answering

    def _discovered(self, study: Study) -> list[Finding]:
        found = discover(study, graded=self._defects.are_measured)
        return list(explained(self._defects, study, found))

    def _of_disturbance(self, node: int) -> Iterator[Finding]:
        """What disturbs a parameter; or else its disturbance itself, as a rule."""
        defects = self._defects
        for side, lag, rows in self._sides(node, defects.traced[node]):
            if len(rows) >= _FEWEST_TO_ASK_ABOUT and not lag and node in defects.settled:
                for finding in self._upstream(node, side, rows):
                    yield finding
                    rows = np.setdiff1d(rows, finding.struck) if finding.is_established else rows
            if len(rows) >= _FEWEST_DEFECTS:
                yield from self._excursion(node, side, lag, rows)

    def _sides(self, node: int, rows: Indices) -> Iterator[tuple[float, int, Indices]]:
        """The events at which a number had been high, and low, so many batches earlier."""
        lag = int(np.bincount(self._defects.account.lag[rows]).argmax())
        strays = self._features.network.mechanisms[node].strays()[(rows - lag).clip(0)]
        return ((side, lag, rows[side * strays > 0]) for side in (1.0, -1.0))

    def _upstream(self, node: int, side: float, traced: Indices) -> Iterator[Finding]:
        defects, features, network = self._defects, self._features, self._features.network
        name, mechanism = defects.name(node), network.mechanisms[node]
        earlier = set(map(defects.name, network.order[: network.order.index(node)]))
        earlier.update(process_tiers(features.history)[0])
        suspects = earlier & self._may_act_on(name) & self._suspects
        lots = (lot for lot in suspects if lot in features.factors and not features.is_number(lot))
        suspects -= {
            lot for lot in lots if name in features.fixed_within(lot)
        }  # it is the lot's own
        events, far = np.zeros(len(features), bool), np.flatnonzero(side * mechanism.strays() > 1.5)
        events[far] = mechanism.disturbed(far) > TRACED
        study = defects.study(~network.blank[node], frozenset(suspects), events)
        study = replace(study, looks_back=False, least_rate=_FORCES)
        found = [each for each in discover(study, graded=True) if self._is_everyday(study, each)]
        return explained(defects, study, found, through=(name, traced))

    def _is_everyday(self, study: Study, found: Found) -> bool:
        """Between two parameters that are both disturbed, the network has already judged."""
        rows, mechanisms = (
            study.rows[study.holds(found.rule) & study.events],
            study.features.network.mechanisms,
        )
        names = {n for term in found.rule if term.test != "among" for n in term.measure.columns}
        nodes = (node for name in names if (node := self._features.nodes.get(name)) in mechanisms)
        return all(mechanisms[node].disturbed(rows).mean() < _DISTURBED_TOO for node in nodes)

    def _own_move(self, node: int, lag: int) -> Measure:
        """A number, less whatever part of it is not its own doing."""
        name = self._defects.name(node)
        if self._features.network.mechanisms[node].response.effects:
            return Measure((name,), less="expected", lag=lag)
        return Measure(
            (name,), less="usual" if self._features.differs_by_class(name) else "", lag=lag
        )

    def _excursion(self, node: int, side: float, lag: int, traced: Indices) -> Iterator[Finding]:
        """The rule is that it lay as far out as in the defects that were traced to it."""
        defects, features, measure = self._defects, self._features, self._own_move(node, lag)
        values = side * features.values(measure, traced)
        traced, values = traced[np.isfinite(values)], values[np.isfinite(values)]
        if len(values):  # Tukey's fence: a running level lags a jump, and blames a few beyond it
            low, high = np.quantile(values, [0.25, 0.75])
            traced, values = (own[values >= low - 3 * (high - low)] for own in (traced, values))
        number = features.number(defects.name(node))
        assert number
        noise = np.median(number.unit * np.sqrt(features.network.mechanisms[node].variance))

        def rule_from(study: Study) -> list[Rule]:
            if not len(seen := values[np.isin(traced, study.rows, kind="table")]):
                return []
            edge = float(np.quantile(seen, 0.03, method="lower"))
            cut = side * roundest(edge - 0.3 * float(noise), edge)
            return [(Term(measure, "above" if side > 0 else "below", cut),)]

        study = defects.study(defects.open_to(node), frozenset(measure.columns))
        if found := _tested(study, rule_from):
            yield as_finding(defects, found, traced, np.zeros(len(traced)), "excursion")

    def _tendencies(self, kept: Mask) -> Iterator[Finding]:
        """Rules on the everyday values that add most to the defects that are left."""
        defects, account = self._defects, self._defects.account
        left = np.flatnonzero(kept & defects.failed & (account.share > _LEADING_SHARE))
        for node in np.flatnonzero(
            np.bincount(account.leader[left]) >= _FEWEST_TO_ASK_ABOUT
        ).tolist():
            for side, lag, rows in self._sides(node, left[account.leader[left] == node]):
                if len(rows) < max(_FEWEST_TO_ASK_ABOUT, len(defects.traced.get(node, ()))):
                    continue
                term = Term(self._own_move(node, lag), "above" if side > 0 else "below")

                def rule_from(study: Study, term: Term = term) -> list[Rule]:
                    return [Search(study, fit_noisy_or(study.events, []).risk).tuned((term,))]

                if found := _tested(
                    defects.study(kept, frozenset(term.measure.columns)), rule_from
                ):
                    rows = rows[self._features.holds(found.rule, rows)]
                    # Everyday values add up. One is the cause only where it did nearly all of it.
                    alone = logistic((account.share[rows] - _DOMINANT_SHARE) / SHARE_ERROR)
                    alone *= alone > _LEADING_SHARE
                    if len(rows):
                        finding = as_finding(defects, found, rows, np.ones(len(rows)), "region")
                        yield replace(finding, blame={defects.name(node): alone}, graded=True)

    def _mildly_bad_lots(self, study: Study) -> Iterator[Finding]:
        lots = mildly_bad_lots(study, self._defects.distance[study.rows])
        if lots and is_discovery(lots.evidence):
            found = confirmed(study, [Found(lots.rule, lots.evidence, lots)], lambda _: [])
            yield from explained(self._defects, study, found)


def _tested(study: Study, rule_from: Callable[[Study], list[Rule]]) -> Found | None:
    """The rule that the whole study gives, if the evidence bears it out."""
    for rule in rule_from(study):
        if is_discovery(evidence := study.evidence(rule, []) - cost(study.features, rule)):
            return confirmed(study, [Found(rule, evidence)], rule_from)[0]
    return None
