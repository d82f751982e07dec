"""Scores either way of tracing against known causes."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from lotcause.errors import InputError
from lotcause.inference import discrete
from lotcause.inference.credibility import confirmed_causes
from lotcause.inference.evaluation import DEEPEST_RANK, Defect, score_diagnoses
from lotcause.inference.tracing import Tracer
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import Claim
from lotcause.schema.diagnosis import Diagnosis
from lotcause.schema.summaries import Score

_FOLDS = 10


def score_method(
    method: str,
    history: BatchTable,
    claims: Sequence[Claim],
    truth: Mapping[Defect, set[str]] | None,
    tracer: Callable[[BatchTable, Sequence[Claim]], Tracer] = Tracer,
) -> Score:
    """Each defect is traced with no verdict on its own batch in the graph, not even indirectly."""
    if not (truth := confirmed_causes(claims) if truth is None else truth):
        raise InputError(
            "There are no known causes to score against: give --truth, or confirm some with "
            "`lotcause claims confirm`."
        )
    scored = pd.Index(sorted({batch for batch, _ in truth}), dtype="str")
    settled = any(claim.is_verdict for claim in claims)
    folds = (
        [scored[fold::_FOLDS] for fold in range(min(_FOLDS, len(scored)))] if settled else [scored]
    )
    diagnoses: list[Diagnosis] = []
    for batches in folds:
        others = [claim for claim in claims if not (claim.is_verdict and claim.batch in batches)]
        if method == "discrete":
            diagnoses += discrete.trace(history, batches, others, top=DEEPEST_RANK)
        else:
            diagnoses += tracer(history, others).diagnose(batches, top=DEEPEST_RANK)
    return score_diagnoses(diagnoses, truth)
