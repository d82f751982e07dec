"""Turns posteriors into diagnoses: ranked causes, their evidence and a verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.attribution import Attribution, attribute
from lotcause.inference.network import Network
from lotcause.inference.variables import Category
from lotcause.schema.batches import BatchTable
from lotcause.schema.diagnosis import Cause, Diagnosis, Verdict
from lotcause.schema.ontology import UNEXPLAINED

_SURELY_DISTURBED = 0.95
_RANGE_SPREADS = 1.96
_WORTH_LISTING_PROBABILITY = 0.005
_WORTH_LISTING_SHARE = 0.05
_FEWEST_IN_CLASS = 5
_FEWEST_CLASSES_TO_BORROW_FROM = 6
_THIN_HISTORY = 0.4  # no cause is called likely for a class that is all but unknown


class Ranker:
    """Diagnoses the defects of one quality."""

    def __init__(
        self, history: BatchTable, network: Network, quality: str, results: pd.DataFrame, top: int
    ) -> None:
        self._history, self._network, self._quality, self._top = history, network, quality, top
        self._results, self._outcome = results, network.outcomes.get(quality)
        good = network.good & results["state"].notna().to_numpy()
        self._matches = network.classes.matches(good)
        self._unknown_class = self._unknown_classes(good)
        self._twin_of = np.arange(len(network.variables) + 1)
        for leader, follower in network.twins:
            self._twin_of[follower] = self._twin_of[leader]

    def diagnose(self, rows: Indices) -> Iterator[Diagnosis]:
        results = self._results.iloc[rows]
        recorded = self._history.values.iloc[rows].to_dict("list")
        attribution = None
        if self._outcome:
            sides = np.where(results["state"] == "low", -1.0, 1.0)
            attribution = attribute(self._network, self._outcome, rows, sides)
        for defect, (batch, value, lower, upper, state) in enumerate(results.itertuples()):
            member = int(self._network.classes.of_batch[rows[defect]])
            verdict: Verdict = "too little history"
            causes = [Cause(UNEXPLAINED, rank=1, probability=0.0, group=1)]
            bystanders: tuple[str, ...] = ()
            if attribution:
                verdict, causes = self._rank(attribution, defect, member, recorded)
                bystanders = self._bystanders(attribution, defect)
            number = self._outcome.number if self._outcome else None
            count, conditions = self._matches[member]
            yield Diagnosis(
                *(batch, self._quality, state, _known(value), _known(lower), _known(upper)),
                *(verdict, tuple(causes), count, dict(conditions)),
                usual=_tidy(number.baseline.centre[member]) if number else None,
                spread=_tidy(number.baseline.spread[member]) if number else None,
                bystanders=bystanders,
            )

    def _bystanders(self, attribution: Attribution, defect: int) -> tuple[str, ...]:
        idle = np.abs(attribution.share[:-1, defect]) < _WORTH_LISTING_SHARE
        nodes = np.flatnonzero(idle & (attribution.disturbed[:-1, defect] > _SURELY_DISTURBED))
        return tuple(self._network.variables[node].name for node in nodes)

    def _unknown_classes(self, good: Any) -> Any:
        """Classes whose normal can neither be seen nor be borrowed with any confidence."""
        classes = self._network.classes
        sizes = np.bincount(classes.of_batch[good], minlength=len(classes))
        unknown = np.full(len(classes), np.count_nonzero(sizes) < _FEWEST_CLASSES_TO_BORROW_FROM)
        if self._outcome and (number := self._outcome.number):
            unknown |= number.baseline.doubt > 2 * number.baseline.spread**2
        return unknown & (sizes < _FEWEST_IN_CLASS)

    def _rank(
        self, attribution: Attribution, defect: int, member: int, recorded: dict[Any, list[Any]]
    ) -> tuple[Verdict, list[Cause]]:
        probability, share = attribution.probability[:, defect], attribution.share[:, defect]
        unexplained, twin_of = len(probability) - 1, self._twin_of
        of_group = np.minimum(np.bincount(twin_of, probability), probability.max())
        probability = (of_group / np.maximum(np.bincount(twin_of), 1))[twin_of]
        share = np.bincount(twin_of, share)[twin_of]
        verdict = _verdict(of_group)
        if self._unknown_class[member]:
            verdict, probability = "too little history", probability * _THIN_HISTORY
        listed = (probability >= _WORTH_LISTING_PROBABILITY) | (share >= _WORTH_LISTING_SHARE)
        listed[unexplained] |= not listed.any()
        nodes = np.flatnonzero(listed)
        nodes = nodes[np.lexsort((twin_of[nodes], -share[nodes], -probability[nodes].round(3)))]
        causes: list[Cause] = []
        groups: dict[int, int] = {}
        for rank, node in enumerate(nodes[: self._top].tolist(), 1):
            group = groups.setdefault(twin_of[node], rank)
            causes.append(
                Cause(
                    UNEXPLAINED if node == unexplained else self._network.variables[node].name,
                    rank=rank,
                    probability=round(float(probability[node]), 3),
                    group=group,
                    share=round(float(share[node]), 3) + 0.0,
                    **(
                        {}
                        if node == unexplained
                        else self._evidence(attribution, node, defect, member, recorded)
                    ),
                )
            )
        return verdict, causes

    def _evidence(
        self,
        attribution: Attribution,
        node: int,
        defect: int,
        member: int,
        recorded: dict[Any, list[Any]],
    ) -> dict[str, Any]:
        variables = self._network.variables
        variable = variables[node]
        path = [variables[step].name for step in attribution.path(node, defect)]
        evidence = {
            "value": _known(recorded[variable.name][defect]),
            "path": (*path, self._quality) if path else (),
        }
        if isinstance(variable, Category):
            usual = int(variable.frequency[member].argmax())
            return {**evidence, "expected_category": [*variable.levels, None][usual]}
        mean, spread = attribution.mean[node, defect], attribution.spread[node, defect]
        ends = mean + _RANGE_SPREADS * spread * np.array([-1, 1])
        low, high = map(_tidy, variable.natural(ends, np.array(member)))
        return {**evidence, "expected_low": low, "expected_high": high}


def _verdict(probability: Floats) -> Verdict:
    recorded, unexplained = float(probability[:-1].max(initial=0)), float(probability[-1])
    nothing = float(np.prod(1 - probability))
    if nothing > max(recorded, unexplained):
        return "ordinary variation"
    return "explained" if recorded >= unexplained else "unexplained"


def _known(value: Any) -> Any:
    return None if pd.isna(value) else value


def _tidy(value: float) -> float:
    return float(f"{value:.6g}")
