"""Turns posteriors into diagnoses: ranked causes, their evidence and a verdict."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.attribution import SUREST, Attribution, attribute, parts_of
from lotcause.inference.defect_kinds import defect_kinds
from lotcause.inference.drivers.causes import Weighed
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.evidence import Evidence, known, tidy
from lotcause.inference.knowledge import Knowledge, Opinion
from lotcause.inference.untested import Untested
from lotcause.inference.variables import Category
from lotcause.inference.verdicts import EVERYDAY_SPREADS, check_for, verdict_of
from lotcause.inference.weighing import Scales
from lotcause.schema.diagnosis import Cause, Diagnosis, Verdict
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Quality

_SURELY_DISTURBED = 0.95
_WORTH_LISTING_PROBABILITY = 0.005
_WORTH_LISTING_SHARE = 0.05
_ODD_LEVEL = 0.1  # as common as this part of the usual level
_WORTH_A_CHECK = 0.1
_PLAYS_A_PART, _ADDS_UP = 0.15, 0.5  # shares of the deviation
_WILD = 6.0  # standard deviations
_FEWEST_IN_CLASS = 5
_FEWEST_CLASSES_TO_BORROW_FROM = 6
_THIN_HISTORY = 0.4  # no cause is called likely for a class that is all but unknown

log = logging.getLogger(__name__)


class Ranker:
    """Diagnoses the results of one quality."""

    def __init__(
        self, features: Features, knowledge: Knowledge, quality: Quality, results: pd.DataFrame
    ) -> None:
        history, network = features.history, features.network
        self._network, self._knowledge, self._quality = network, knowledge, quality.name
        self._results, self._outcome = results, network.outcomes.get(quality.name)
        self._history, self._passed = history, results["state"].eq("ok").to_numpy()
        kinds = defect_kinds(history, quality, results["state"]) if quality.bad else {}
        self._codes = kinds if len(kinds) > 1 else {}
        self._untested: dict[str, Untested] = {}
        self._evidence = Evidence(history, network, quality.name)
        self._scales = scales = Scales(features, quality.name, results)
        self._names, self._places, self._twin_of = scales.names, scales.places, scales.twin_of
        self._readings = {name for step in history.plant.steps for name in step.readings}
        good = network.good & self._results["state"].notna().to_numpy()
        self._matches = network.classes.matches(good)
        self._unknown_class = self._unknown_classes(good)
        self._groups: dict[int, list[int]] = {}
        for node in network.order:
            self._groups.setdefault(self._twin_of[node], []).append(node)

    def diagnose(self, rows: Indices, top: int) -> Iterator[tuple[int, Diagnosis]]:
        """Each diagnosis with its row, in no set order."""
        by_code = {code: rows[own[rows]] for code, own in self._codes.items()}
        by_code[""] = np.setdiff1d(rows, np.concatenate([rows[:0], *by_code.values()]))
        done = 0
        for code, own in by_code.items():
            for part in parts_of(self._network, own):
                log.info("Tracing %s, result %d of %d", self._quality, done + 1, len(rows))
                yield from zip(part.tolist(), self._diagnose(part, code, top), strict=True)
                done += len(part)

    def _diagnose(self, rows: Indices, code: str, top: int) -> Iterator[Diagnosis]:
        results, outcome = self._results.iloc[rows], self._outcome
        opinions = [
            {self._places[name]: opinion for name, opinion in heard.items() if name in self._places}
            for heard in (
                self._knowledge.opinions(str(batch), self._quality, state)
                for batch, state in results["state"].items()
            )
        ]
        lift = np.zeros((len(self._names), len(rows)))
        for place, heard in enumerate(opinions):
            lift[list(heard), place] = [opinion.lift for opinion in heard.values()]
        attribution = self._attribute(rows, code, results["state"].to_numpy(), lift)
        number = outcome.number if outcome else None
        for place, (batch, value, lower, upper, state) in enumerate(results.itertuples()):
            row = int(rows[place])
            member = self._network.classes.of_batch[row]
            verdict: Verdict = "too little history"
            causes = [Cause(UNEXPLAINED, rank=1, probability=0.0, group=1)]
            bystanders: tuple[str, ...] = ()
            if attribution:
                weighed = self._scales.weigh(attribution, place, row, lift[:, place])
                verdict, causes = self._rank(attribution, place, row, weighed, opinions[place], top)
                bystanders = self._bystanders(attribution, place, row, weighed)
            count, conditions = self._matches[member]
            yield Diagnosis(
                *(batch, self._quality, state, known(value), known(lower), known(upper)),
                *(verdict, tuple(causes), count, dict(conditions)),
                usual=tidy(number.natural(outcome.normal, member)) if outcome and number else None,
                spread=tidy(number.baseline.spread[member]) if number else None,
                bystanders=bystanders,
                code=self._history.values[self._quality].iloc[row] if code else None,
            )

    def _attribute(
        self, rows: Indices, code: str, states: Floats, lift: Floats
    ) -> Attribution | None:
        if not self._outcome:
            return None
        outcome = self._outcome.of_kind(code)
        if code not in self._untested:
            self._untested[code] = Untested(self._network, outcome)
        below = (outcome.values[rows] < outcome.normal) & (outcome.number is not None)
        sides = np.where((states == "low") | ((states == "ok") & below), -1.0, 1.0)
        lift = lift[[*range(len(self._network.variables)), -1]]
        return attribute(self._network, outcome, self._untested[code], rows, sides, lift)

    def _unknown_classes(self, good: Mask) -> Mask:
        """Classes whose normal can neither be seen nor be borrowed with any confidence."""
        classes = self._network.classes
        sizes = np.bincount(classes.of_batch[good], minlength=len(classes))
        unknown = np.full(len(classes), np.count_nonzero(sizes) < _FEWEST_CLASSES_TO_BORROW_FROM)
        unknown &= ~classes.have_named_neighbours()
        if self._outcome and (number := self._outcome.number):
            unknown |= number.baseline.doubt > 2 * number.baseline.spread**2
        return unknown & (sizes < _FEWEST_IN_CLASS)

    def _bystanders(
        self, attribution: Attribution, place: int, row: int, weighed: Weighed
    ) -> tuple[str, ...]:
        count = len(self._network.variables)
        idle = np.abs(attribution.share[:-1, place]) < _WORTH_LISTING_SHARE
        idle &= np.maximum(attribution.probability[:-1, place], weighed.probability[:count]) < 0.1
        nodes = np.flatnonzero(idle & (attribution.disturbed[:-1, place] > _SURELY_DISTURBED))
        odd = (
            node
            for node in nodes.tolist()
            if node not in weighed.findings and self._is_odd(node, row)
        )
        return tuple(self._names[node] for node in odd)

    def _is_odd(self, node: int, row: int) -> bool:
        """Among many lots each is rare, and none the odder for it."""
        if not isinstance(variable := self._network.variables[node], Category):
            return True
        if len(variable.levels) > FEW_LEVELS:
            return False
        shares = variable.frequency[self._network.classes.of_batch[row]]
        return bool(shares[int(self._network.values[node, row])] < _ODD_LEVEL * (shares @ shares))

    def _may_be_ordinary(self, attribution: Attribution, place: int, row: int) -> bool:
        """Whether the result is within the everyday scatter, and the records show it adding up."""
        network, outcome = self._network, self._outcome
        assert outcome
        if not (number := outcome.number):
            return bool(self._passed[row])
        distance = abs(outcome.values[row] - outcome.normal) * number.stretch
        share, disturbed = attribution.share[:-1, place], attribution.disturbed[:-1, place]
        if distance > EVERYDAY_SPREADS or ((disturbed > 0.5) & (share > _PLAYS_A_PART)).any():
            return False
        if self._passed[row]:
            return True
        numbers = network.mechanisms.keys() & np.flatnonzero(disturbed > 0.5).tolist()
        is_wild = any(abs(network.mechanisms[node].surprise[row]) > _WILD for node in numbers)
        return not is_wild and bool(share.sum() >= _ADDS_UP)

    def _rank(
        self,
        attribution: Attribution,
        place: int,
        row: int,
        weighed: Weighed,
        opinions: dict[int, Opinion],
        top: int,
    ) -> tuple[Verdict, list[Cause]]:
        share, twin_of = weighed.share, weighed.twin_of
        thin, unexplained = self._unknown_class[self._network.classes.of_batch[row]], len(share) - 1
        backed = np.minimum(weighed.probability, SUREST) * (_THIN_HISTORY if thin else 1)
        probability = np.maximum(backed, weighed.leads)
        listed = (probability >= _WORTH_LISTING_PROBABILITY) | (share >= _WORTH_LISTING_SHARE)
        settled = {node: o.settled for node, o in opinions.items() if o.settled is not None}
        may_be_ordinary = not weighed.in_upset and self._may_be_ordinary(attribution, place, row)
        for node, confirmed in settled.items():  # whoever looked at the batch knows better
            if not confirmed and node != unexplained and backed[node] > _WORTH_A_CHECK:
                others = np.delete(backed[:-1], node).max(initial=0)
                backed[-1] = probability[-1] = max(backed[-1], backed[node] * (1 - others))
                listed[-1], may_be_ordinary = True, False
            probability[node] = backed[node] = float(confirmed)
            listed[node] = True
        verdict = verdict_of(
            np.bincount(twin_of, backed).clip(max=SUREST), may_be_ordinary=may_be_ordinary
        )
        listed[unexplained] |= not listed.any()
        nodes = np.flatnonzero(listed)
        nodes = nodes[np.lexsort((twin_of[nodes], -share[nodes], -probability[nodes].round(3)))]
        if verdict == "explained" and nodes[0] == unexplained:  # a group, with each too faint
            verdict = "unexplained"
        causes: list[Cause] = []
        groups: dict[int, int] = {}
        for rank, node in enumerate(nodes[:top].tolist(), 1):
            opinion = opinions.get(node, Opinion())
            seen = {} if node == unexplained else self._seen(attribution, place, row, node, weighed)
            if opinion.settled:
                seen["basis"] = "confirmed"
            elif seen and probability[node] >= _WORTH_A_CHECK:
                name, mates = self._names[node], nodes[twin_of[nodes] == twin_of[node]]
                seen["check"] = check_for(
                    name,
                    [self._names[other] for other in mates if other != node],
                    is_reading=name in self._readings
                    and not (seen["basis"] == "lot" and isinstance(seen["value"], float)),
                    in_upset=weighed.in_upset,
                )
            causes.append(
                Cause(
                    self._names[node],
                    rank=rank,
                    probability=round(float(probability[node]), 3),
                    group=groups.setdefault(twin_of[node], rank),
                    share=round(float(share[node]), 3) + 0.0,
                    claims_for=opinion.claims_for,
                    claims_against=opinion.claims_against,
                    **seen,
                )
            )
        return "too little history" if thin and not any(settled.values()) else verdict, causes

    def _seen(
        self, attribution: Attribution, place: int, row: int, node: int, weighed: Weighed
    ) -> dict[str, Any]:
        name = self._names[node]
        if weighed.in_upset and node in self._network.mechanisms:
            return self._evidence.against_like_batches(node, row)
        if node < len(self._network.variables):
            turned = [weighed.turned[node], node] if node in weighed.turned else None
            seen = self._evidence.of(
                attribution, node, place, turned or self._groups[self._twin_of[node]]
            )
        else:
            seen = {"value": known(self._history.values[name].iloc[row]), "basis": "lot"}
        finding = weighed.findings.get(node)
        return self._scales.drivers.evidence(name, row, finding, seen) if finding else seen
