"""The published method: a discrete network whose latent causes are the subgraph's claims."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lotcause.errors import InputError
from lotcause.inference.discrete.bif import export
from lotcause.inference.discrete.diagnoses import Diagnoser
from lotcause.inference.discrete.network import networks
from lotcause.inference.discrete.protocol import PARTS, causes_by_defect, score_held_out
from lotcause.inference.discrete.subgraph import Observations, blame
from lotcause.schema.batches import BatchTable, among
from lotcause.schema.claims import SHAP, Claim
from lotcause.schema.diagnosis import Diagnosis
from lotcause.schema.mining import ExportedNetwork
from lotcause.schema.names import did_you_mean, listing, quoted
from lotcause.schema.summaries import Score

log = logging.getLogger(__name__)


def trace(
    history: BatchTable, batches: pd.Index, claims: Sequence[Claim], *, top: int
) -> list[Diagnosis]:
    """Diagnose the defects of `batches`, in order of arrival."""
    observations = Observations(history)
    chosen, diagnoser = among(history.values.index, batches), Diagnoser(observations, top)
    found: list[tuple[int, Diagnosis]] = []
    unclaimed = []
    blamed = blame(observations, claims)
    with threadpool_limits(1, "blas"):
        for network in networks(observations, blamed, chosen, np.zeros_like(chosen)):
            rows = network.subgraph.defects.tolist()
            found += zip(rows, diagnoser.diagnose(network), strict=True)
            if not network.latents:
                unclaimed.append(" ".join(network.subgraph.outcome))
    if unclaimed:
        log.warning(
            "The discrete method ranks claimed causes only, and there are none for %s. "
            "`lotcause mine` makes claims, or says why it cannot.",
            listing(unclaimed),
        )
    return [diagnosis for _, diagnosis in sorted(found, key=lambda pair: pair[0])]


def export_network(
    history: BatchTable, claims: Sequence[Claim], batch: str, quality: str | None = None
) -> ExportedNetwork:
    """The network that `trace` uses for one defect. Name `quality` if the batch has several."""
    names = [each.name for each in history.plant.qualities]
    if quality is not None and quality not in names:
        raise InputError(f"There is no quality {quoted(quality)}.{did_you_mean(quality, names)}")
    if not (chosen := among(history.values.index, [batch])).any():
        raise InputError(f"There is no batch {quoted(batch)} in the store.")
    observations = Observations(history)
    blamed = blame(observations, claims)
    blamed = {outcome: each for outcome, each in blamed.items() if quality in (None, outcome[0])}
    found = list(networks(observations, blamed, chosen, np.zeros_like(chosen)))
    if not found:
        which = "" if quality is None else f" in {quoted(quality)}"
        raise InputError(f"Batch {quoted(batch)} has no defect{which}, and so no network.")
    if len(found) > 1:
        failed = listing([network.subgraph.outcome[0] for network in found])
        raise InputError(f"Batch {quoted(batch)} has defects in {failed}: give --quality.")
    return export(found[0], int(chosen.argmax()))


def published_protocol(history: BatchTable, claims: Sequence[Claim]) -> Score:
    """How well 80% of the mined claims predict the other 20%. That is agreement, not accuracy."""
    mined = causes_by_defect([claim for claim in claims if claim.source == SHAP and claim.counts])
    if len(mined) < PARTS:
        raise InputError(
            f"The published protocol needs mined claims about at least {PARTS} defects, and there "
            f"are {len(mined)}. `lotcause mine` makes claims, or says why it cannot."
        )
    return score_held_out(Observations(history), claims)
