"""The two ways to trace, behind one call, and how each is scored."""

from collections.abc import Mapping, Sequence

import pandas as pd

from lotcause.errors import InputError
from lotcause.inference import discrete
from lotcause.inference.credibility import confirmed_causes
from lotcause.inference.evaluation import DEEPEST_RANK, Defect, score_diagnoses
from lotcause.inference.tracing import Tracer
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import Claim
from lotcause.schema.diagnosis import Diagnosis, Link
from lotcause.schema.summaries import Score

_FOLDS = 10


def diagnose(
    method: str,
    history: BatchTable,
    claims: Sequence[Claim],
    batches: pd.Index,
    *,
    top: int,
    complaints: bool = False,
) -> tuple[list[Diagnosis], list[Link] | None]:
    """The diagnoses, and the links if the method learns any."""
    if method == "discrete":
        return discrete.trace(history, batches, claims, top=top), None
    tracer = Tracer(history, claims)
    return tracer.diagnose(batches, top=top, complaints=complaints), tracer.network.links()


def score_method(
    method: str,
    history: BatchTable,
    claims: Sequence[Claim],
    truth: Mapping[Defect, set[str]] | None,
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
        diagnoses += diagnose(method, history, others, batches, top=DEEPEST_RANK)[0]
    return score_diagnoses(diagnoses, truth)
