"""Mines one quality: a forest for each state that it fails in, and how well they did."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lotcause.inference.arrays import Indices
from lotcause.inference.like_batches import classify
from lotcause.inference.mining.candidates import Candidate, find_candidates
from lotcause.inference.mining.features import scale_parameters
from lotcause.inference.mining.forest import Settings
from lotcause.inference.mining.held_out import HeldOut, hold_out
from lotcause.inference.mining.validation import FOLDS, SIGNIFICANT, chance_of, deal_folds
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.mining import QualityReport, ShapSummary
from lotcause.schema.plant import Quality

FEWEST_DEFECTS = 2 * FOLDS  # with fewer, even perfect votes could hardly be told from chance
FEWEST_GOOD = 30
_MOST_IN_A_SUMMARY = 200  # batches of each label

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Findings:
    report: QualityReport
    candidates: list[Candidate] = field(default_factory=list)
    summaries: list[ShapSummary] = field(default_factory=list)


class Miner:
    def __init__(self, history: BatchTable, grid: Sequence[Settings], *, summarise: bool) -> None:
        self._history, self._grid, self._summarise = history, grid, summarise
        self._classes = classify(history)
        self._parameters = scale_parameters(history, self._classes)
        self._by_time = np.arange(len(history))
        if history.plant.time:
            self._by_time = np.argsort(history.column(history.plant.time).to_numpy(), kind="stable")

    def mine(self, quality: Quality) -> Findings:
        states = self._history.results(quality)["state"]
        labels = {state: (states == state).to_numpy() for state in ("ok", *DEFECT_STATES)}
        rows = {state: self._by_time[label[self._by_time]] for state, label in labels.items()}
        good = rows.pop("ok")
        report = QualityReport(quality.name, len(good), sum(map(len, rows.values())))
        if obstacle := self._obstacle(report):
            return Findings(replace(report, note=obstacle))
        notes = [
            f"Too few {state} results to learn from: {len(found)}, of {FEWEST_DEFECTS} needed."
            for state, found in rows.items()
            if 0 < len(found) < FEWEST_DEFECTS
        ]
        defects = {state: found for state, found in rows.items() if len(found) >= FEWEST_DEFECTS}
        if not defects:
            return Findings(replace(report, note=" ".join(notes)))

        folds = deal_folds([good, *defects.values()], len(states))
        strata = self._classes.of_batch * FOLDS + folds
        ids, fitted, p_values = self._history.values.index, [], []
        candidates: list[Candidate] = []
        summaries = []
        for state, found in defects.items():
            log.info("Mining %s, %s", quality.name, state)
            held_out = hold_out(self._parameters, labels["ok"], labels[state], folds, self._grid)
            fitted.append(held_out)
            both = self._by_time[(labels["ok"] | labels[state])[self._by_time]]
            chance = chance_of(held_out.votes[both], labels[state][both], strata[both])
            p_values.append(min(1.0, chance * len(defects)))  # Bonferroni: each state is a try
            if beats_chance := p_values[-1] < SIGNIFICANT:
                candidates += find_candidates(held_out, np.sort(found), ids, quality.name, state)
            else:
                notes.append(f"The forest for {state} results does not beat chance.")
            if self._summarise:
                summaries.append(_summary(held_out, quality.name, state, good, found, beats_chance))
        specificity, sensitivity = _rates(fitted, good, list(defects.values()))
        report = replace(
            report,
            specificity=round(specificity, 4),
            sensitivity=round(sensitivity, 4),
            g_mean=round(math.sqrt(specificity * sensitivity), 4),
            p_value=float(f"{min(p_values):.2g}"),
            note=" ".join(notes) or None,
        )
        return Findings(report, candidates, summaries)

    def _obstacle(self, report: QualityReport) -> str | None:
        if not report.defects:
            return "It has no defects." if report.good else "It has no result with a limit."
        if report.good < FEWEST_GOOD:
            return f"Too few good batches to learn from: {report.good}, of {FEWEST_GOOD} needed."
        return None if self._parameters.names else "No recorded parameter varies."


def _rates(fitted: list[HeldOut], good: Indices, defects: list[Indices]) -> tuple[float, float]:
    """Specificity and sensitivity. With equal priors, a state is predicted past even odds."""
    even = np.full(len(fitted[0].probability), 0.5)
    predicted = np.argmax([even, *(held_out.probability for held_out in fitted)], axis=0)
    found = np.concatenate([predicted[rows] == label for label, rows in enumerate(defects, 1)])
    return float(np.mean(predicted[good] == 0)), float(found.mean())


def _summary(
    held_out: HeldOut, quality: str, state: str, good: Indices, defects: Indices, beats_chance: bool
) -> ShapSummary:
    rng, parameters = np.random.default_rng(0), held_out.parameters
    rows = np.concatenate([rng.permutation(rows)[:_MOST_IN_A_SUMMARY] for rows in (good, defects)])
    values = np.where(parameters.is_category[:, None], np.nan, parameters.values[:, rows])
    return ShapSummary(
        quality, state, tuple(parameters.names), held_out.shap(rows), values, beats_chance
    )
