"""Lets the drivers that hold for a defect compete with the network's causes, in one ranking."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.calibration import rate
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.finding import Finding
from lotcause.inference.drivers.terms import Rule, columns_of
from lotcause.inference.drivers.wording import describe
from lotcause.inference.evidence import known

_BEST_LEAD = 0.45  # `(unexplained)` stays ahead of a lead
_TWINS = 0.15


@dataclass
class Weighed:
    """One defect's causes so far. Arrays have an entry for each name, and last `(unexplained)`."""

    probability: Floats
    share: Floats
    twin_of: Indices
    leads: Floats
    """What leads add. They never change a verdict."""
    findings: dict[int, Finding] = field(default_factory=dict)
    """The rule to show beside each cause."""
    turned: dict[int, int] = field(default_factory=dict)
    """For a cause that is one only if a link runs the other way, the other end of that link."""
    in_upset: bool = False


class DriverCauses:
    """Of one quality. `places` numbers the names."""

    def __init__(
        self, features: Features, quality: str, places: Mapping[str, int], results: pd.DataFrame
    ) -> None:
        self._features, self._places = features, places
        self._doubted: dict[int, list[int]] = defaultdict(list)
        for doubt in features.network.doubts:
            for row in doubt.rows.tolist() if doubt.quality == quality else ():
                self._doubted[row].append(places[doubt.name])
        self._quality, self._states = quality, results["state"]
        self._is_verdict = bool(results["value"].isna().all())
        self._at: dict[int, list[tuple[Finding, int]]] = defaultdict(list)
        self._suspected: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for finding in features.network.findings:
            if finding.driver.quality == quality:
                for place, row in enumerate(finding.struck.tolist()):
                    self._at[row].append((finding, place))
                for row, chance in finding.suspected.items():
                    self._suspected[row].append((places[finding.driver.parameters[0]], chance))
        self._lots: dict[tuple[int, Rule], dict[str, Any]] = {}

    def weigh(self, row: int, weighed: Weighed, lift: Floats) -> None:
        """Changes `weighed`. `lift` is the claims' log odds for each name."""
        probability, of_lead = weighed.probability, min(rate("lead"), _BEST_LEAD)
        for node in (node for node in self._doubted.get(row, ()) if lift[node] <= 0):
            probability[-1] = min(probability[-1] + (1 - of_lead) * probability[node], 1)
            probability[node] *= of_lead
        for finding, place in self._at.get(row, ()):
            driver, nodes = finding.driver, [self._places[name] for name in finding.blame]
            if driver.basis == "excursion":
                weighed.findings.setdefault(node := self._places[driver.parameters[0]], finding)
                if self._is_verdict and finding.is_established and lift[node] >= 0:
                    # The rule's own rate says more than the size of a mild excursion does.
                    due = rate("established") * (1 - driver.rate_elsewhere / driver.rate)
                    probability[node] += due * probability[-1]
                    probability[-1] *= 1 - due
                continue
            fired = finding.fired[place]
            for name, taken in finding.displaces.items() if finding.is_established else ():
                probability[self._places[name]] *= 1 - taken[place]
                weighed.share[self._places[name]] *= 1 - taken[place]
            parts = np.array([own[place] for own in finding.blame.values()])
            odds = np.exp(lift[nodes])
            chances = (rate("established") if finding.is_established else of_lead) * fired * parts
            chances = chances * odds / (chances * odds + 1 - chances)
            into = probability if finding.is_established else weighed.leads
            for node, part, chance in zip(nodes, parts, chances, strict=True):
                if chance >= 0.5 * max(probability[node], weighed.leads[node], 0.01):
                    weighed.findings[node] = finding
                    if not finding.graded:
                        weighed.share[node] = max(weighed.share[node], fired * part)
                # Harm through a symptom comes on top of what the network has seen it do.
                into[node] = (
                    min(into[node] + chance, 1) if driver.through else max(into[node], chance)
                )
            if finding.is_established:
                probability[-1] *= 1 - fired * min(parts.sum(), 1)
                weighed.share[-1] *= 1 - fired * min(parts.sum(), 1) * (not finding.graded)
                for other, name in finding.stand_ins.items():
                    if finding.blame[other][place] > _TWINS:
                        weighed.twin_of[self._places[other]] = weighed.twin_of[self._places[name]]
        for node, chance in self._suspected.get(row, ()):
            weighed.leads[node] = max(weighed.leads[node], chance * probability[-1])
        probability[-1] *= 1 - weighed.leads.max()

    def evidence(
        self, name: str, row: int, finding: Finding, seen: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The fields of a Cause. `seen` holds those that the network gave."""
        driver, features = finding.driver, self._features
        fields = {**seen, **self._rule(row, finding), "standing": driver.standing}
        if driver.basis == "excursion":
            return fields
        own = finding.pushers.get(name, (name,))[-1]
        member = finding.stand_ins.get(own, own)
        lag = max((t.measure.lag for t in finding.rule if member in t.measure.columns), default=0)
        through = (driver.through,) if driver.through else ()
        path = (*finding.pushers.get(name, (name,)), *through, self._quality)
        fields |= {"value": known(features.history.values[name].iloc[row - lag]), "path": path}
        fields |= {"batches_earlier": lag}
        if name in finding.pushers:
            return fields
        if driver.basis == "lot" or (lag and features.differs_by_class(name)):
            fields |= dict.fromkeys(("expected_low", "expected_high", "expected_category"))
        others = tuple(other for other in columns_of(finding.rule) if other != member)
        return fields | {"basis": driver.basis, "together_with": others}

    def _rule(self, row: int, finding: Finding) -> dict[str, Any]:
        """Of many bad lots, only this batch's own."""
        driver, rule = finding.driver, own_rule(self._features, finding, row)
        fields = {"rule": driver.rule, "rule_batches": driver.batches, "rate": driver.rate}
        if rule != finding.rule:
            if (key := (id(finding), rule)) not in self._lots:
                rows = finding.rows[self._features.holds(rule, finding.rows)]
                states = self._states.iloc[rows].dropna()
                struck = self._states.iloc[np.intersect1d(rows, finding.struck)]
                self._lots[key] = {
                    "rule": describe(self._features, rule),
                    "rule_batches": len(states),
                    "rate": round(float(struck.ne("ok").sum() / len(states)), 4),
                }
            fields = self._lots[key]
        return {**fields, "rate_elsewhere": driver.rate_elsewhere}


def own_rule(features: Features, finding: Finding, row: int) -> Rule:
    """Its rule; but of a list of lots, only those that one batch was made from."""
    term = finding.rule[0]
    if len(finding.rule) > 1 or term.test != "among":
        return finding.rule
    factor = features.factor(term.measure.columns[0])
    if len(factor.levels) <= FEW_LEVELS:
        return finding.rule
    own = factor.blends.get(code := factor.codes[row], [factor.levels[code]])
    return (replace(term, levels=tuple(lot for lot in own if lot in term.levels)),)
