"""Turns posteriors into diagnoses: ranked causes, their evidence and a verdict."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.attribution import SUREST, Attribution, attribute
from lotcause.inference.evidence import Evidence, known, tidy
from lotcause.inference.knowledge import Knowledge, Opinion
from lotcause.inference.network import Network
from lotcause.inference.untested import Untested
from lotcause.schema.batches import BatchTable
from lotcause.schema.diagnosis import Cause, Diagnosis, Verdict
from lotcause.schema.ontology import UNEXPLAINED

_SURELY_DISTURBED = 0.95
_WORTH_LISTING_PROBABILITY = 0.005
_WORTH_LISTING_SHARE = 0.05
_OPEN_QUESTION = 0.25  # with this chance of an unrecorded fault, nobody is told to relax
_FEWEST_IN_CLASS = 5
_FEWEST_CLASSES_TO_BORROW_FROM = 6
_THIN_HISTORY = 0.4  # no cause is called likely for a class that is all but unknown


class Ranker:
    """Diagnoses the results of one quality."""

    def __init__(
        self,
        history: BatchTable,
        network: Network,
        knowledge: Knowledge,
        quality: str,
        results: pd.DataFrame,
    ) -> None:
        self._network, self._knowledge, self._quality = network, knowledge, quality
        self._results, self._outcome = results, network.outcomes.get(quality)
        self._untested = self._outcome and Untested(network, self._outcome)
        self._evidence = Evidence(history, network, quality)
        self._names = [*(variable.name for variable in network.variables), UNEXPLAINED]
        self._places = {name: node for node, name in enumerate(self._names)}
        good = network.good & self._results["state"].notna().to_numpy()
        self._matches = network.classes.matches(good)
        self._unknown_class = self._unknown_classes(good)
        self._twin_of = np.arange(len(self._names))
        for leader, follower in network.twins:
            self._twin_of[follower] = self._twin_of[leader]
        self._groups: dict[int, list[int]] = {}
        for node in network.order:
            self._groups.setdefault(self._twin_of[node], []).append(node)

    def diagnose(self, rows: Indices, top: int) -> Iterator[Diagnosis]:
        results, outcome = self._results.iloc[rows], self._outcome
        opinions = [
            {self._places[name]: opinion for name, opinion in heard.items() if name in self._places}
            for heard in (
                self._knowledge.opinions(str(batch), self._quality, state)
                for batch, state in results["state"].items()
            )
        ]
        attribution = self._attribute(rows, results["state"].to_numpy(), opinions)
        number = outcome.number if outcome else None
        for place, (batch, value, lower, upper, state) in enumerate(results.itertuples()):
            member = self._network.classes.of_batch[rows[place]]
            verdict: Verdict = "too little history"
            causes = [Cause(UNEXPLAINED, rank=1, probability=0.0, group=1)]
            if attribution:
                verdict, causes = self._rank(attribution, place, member, opinions[place], top)
            count, conditions = self._matches[member]
            yield Diagnosis(
                *(batch, self._quality, state, known(value), known(lower), known(upper)),
                *(verdict, tuple(causes), count, dict(conditions)),
                usual=tidy(number.natural(outcome.normal, member)) if outcome and number else None,
                spread=tidy(number.baseline.spread[member]) if number else None,
                bystanders=self._bystanders(attribution, place) if attribution else (),
            )

    def _attribute(
        self, rows: Indices, states: Floats, opinions: list[dict[int, Opinion]]
    ) -> Attribution | None:
        outcome = self._outcome
        if not (outcome and self._untested):
            return None
        lift = np.zeros((len(self._names), len(rows)))
        for place, heard in enumerate(opinions):
            lift[list(heard), place] = [opinion.lift for opinion in heard.values()]
        below = (outcome.values[rows] < outcome.normal) & (outcome.number is not None)
        sides = np.where((states == "low") | ((states == "ok") & below), -1.0, 1.0)
        return attribute(self._network, outcome, self._untested, rows, sides, lift)

    def _unknown_classes(self, good: Mask) -> Mask:
        """Classes whose normal can neither be seen nor be borrowed with any confidence."""
        classes = self._network.classes
        sizes = np.bincount(classes.of_batch[good], minlength=len(classes))
        unknown = np.full(len(classes), np.count_nonzero(sizes) < _FEWEST_CLASSES_TO_BORROW_FROM)
        unknown &= ~classes.have_named_neighbours()
        if self._outcome and (number := self._outcome.number):
            unknown |= number.baseline.doubt > 2 * number.baseline.spread**2
        return unknown & (sizes < _FEWEST_IN_CLASS)

    def _bystanders(self, attribution: Attribution, place: int) -> tuple[str, ...]:
        idle = np.abs(attribution.share[:-1, place]) < _WORTH_LISTING_SHARE
        idle &= attribution.probability[:-1, place] < 0.1
        nodes = np.flatnonzero(idle & (attribution.disturbed[:-1, place] > _SURELY_DISTURBED))
        return tuple(self._names[node] for node in nodes)

    def _rank(
        self,
        attribution: Attribution,
        place: int,
        member: int,
        opinions: dict[int, Opinion],
        top: int,
    ) -> tuple[Verdict, list[Cause]]:
        probability, twin_of = attribution.probability[:, place], self._twin_of
        thin, unexplained = self._unknown_class[member], len(twin_of) - 1
        probability = probability * (_THIN_HISTORY if thin else 1)
        of_group = np.minimum(np.bincount(twin_of, probability), probability.max())
        probability = (of_group / np.maximum(np.bincount(twin_of), 1))[twin_of]
        share = np.bincount(twin_of, attribution.share[:, place])[twin_of]
        listed = (probability >= _WORTH_LISTING_PROBABILITY) | (share >= _WORTH_LISTING_SHARE)
        settled = {node: o.settled for node, o in opinions.items() if o.settled is not None}
        for node, confirmed in settled.items():  # whoever looked at the batch knows better
            probability[node], listed[node] = float(confirmed), True
        verdict = _verdict(np.bincount(twin_of, probability).clip(max=SUREST))
        listed[unexplained] |= not listed.any()
        nodes = np.flatnonzero(listed)
        nodes = nodes[np.lexsort((twin_of[nodes], -share[nodes], -probability[nodes].round(3)))]
        causes: list[Cause] = []
        groups: dict[int, int] = {}
        for rank, node in enumerate(nodes[:top].tolist(), 1):
            opinion = opinions.get(node, Opinion())
            seen = (
                {}
                if node == unexplained
                else self._evidence.of(attribution, node, place, self._groups[twin_of[node]])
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


def _verdict(probability: Floats) -> Verdict:
    recorded, unexplained = float(probability[:-1].max(initial=0)), float(probability[-1])
    nothing = float(np.prod(1 - probability))
    if recorded >= max(unexplained, nothing):
        return "explained"
    return "unexplained" if unexplained > max(recorded, _OPEN_QUESTION) else "ordinary variation"
