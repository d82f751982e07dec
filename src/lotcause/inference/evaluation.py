"""Scores rankings against known causes."""

import logging
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from lotcause.errors import InputError
from lotcause.schema.diagnosis import Diagnosis
from lotcause.schema.names import counted, listing
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.summaries import Score

DEEPEST_RANK = 10
WORTH_A_LOOK = 0.05
"""A cause that is listed with less probability than this counts as not named."""

Defect = tuple[str, str]

log = logging.getLogger(__name__)


def score_diagnoses(diagnoses: Sequence[Diagnosis], truth: Mapping[Defect, set[str]]) -> Score:
    rankings = rankings_of(diagnoses)
    strays = ["/".join(defect) for defect in truth if defect not in rankings]
    if len(strays) == len(truth):
        raise InputError("None of the known causes belongs to a defect in this store.")
    if strays:
        log.warning(
            "Not scored, since they are no defects in this store: %s (%s).",
            *(counted(len(strays), "known result"), listing(strays)),
        )
    return score(rankings, truth)


def rankings_of(diagnoses: Sequence[Diagnosis]) -> dict[Defect, list[str]]:
    return {
        (d.batch, d.quality): [c.name for c in d.causes if c.probability >= WORTH_A_LOOK]
        for d in diagnoses
    }


def forecasts(
    diagnoses: Sequence[Diagnosis], truth: Mapping[Defect, set[str]], top: int | None = 1
) -> list[tuple[float, bool]]:
    """The probability of each defect's `top` causes, and whether each is a known one."""
    return [
        (cause.probability, cause.name in truth.get((found.batch, found.quality), ()))
        for found in diagnoses
        for cause in found.causes[:top]
    ]


def calibration_error(said: Sequence[tuple[float, bool]]) -> float:
    """The expected calibration error, over ten equal bins."""
    chance, right = np.array(said, float).T
    bins = np.minimum((chance * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, chance - right)).sum() / len(said))


def score(rankings: Mapping[Defect, Sequence[str]], truth: Mapping[Defect, set[str]]) -> Score:
    """Either of two causes is a hit. A cause that is not ranked has a reciprocal rank of 0."""
    ranks, found, missed = [], [], []
    for defect, ranking in rankings.items():
        causes, blind = truth.get(defect), ranking[:1] == [UNEXPLAINED]
        if causes == {UNEXPLAINED}:
            found.append(blind)
        elif causes:
            hits = (rank for rank, name in enumerate(ranking[:DEEPEST_RANK], 1) if name in causes)
            ranks.append(next(hits, float("inf")))
            missed.append(blind and UNEXPLAINED not in causes)

    def rate(outcomes: Sequence[float]) -> float | None:
        return round(fmean(outcomes), 4) if outcomes else None

    return Score(
        hits_at_1=rate([rank <= 1 for rank in ranks]),
        hits_at_3=rate([rank <= 3 for rank in ranks]),
        hits_at_10=rate([rank <= 10 for rank in ranks]),
        mrr=rate([1 / rank for rank in ranks]),
        defects=len(ranks),
        unrecorded_defects=len(found),
        unrecorded_found=rate(found),
        wrongly_unexplained=rate(missed),
    )
