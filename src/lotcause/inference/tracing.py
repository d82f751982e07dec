"""From a history of batches to a diagnosis of each defect."""

import logging

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lotcause.errors import InputError
from lotcause.inference.network import learn
from lotcause.inference.ranking import Ranker
from lotcause.schema.batches import DEFECT_STATES, BatchTable, among
from lotcause.schema.diagnosis import Diagnosis, Link

log = logging.getLogger(__name__)

_CELLS_AT_ONCE = 200_000  # defects times variables; bounds the memory of a remake


def trace(
    history: BatchTable, batches: pd.Index, *, top: int
) -> tuple[list[Diagnosis], list[Link]]:
    """Diagnose the defects of `batches`, in order of arrival, and give the links learned."""
    qualities = history.plant.qualities
    results = [history.results(quality) for quality in qualities]
    if not any(result["state"].notna().any() for result in results):
        raise InputError(
            "There is nothing to trace: no batch has a result with a limit. "
            "Load the lab's results, and name them under [[qualities]] in plant.toml."
        )
    chosen = among(history.values.index, batches)
    found: list[tuple[int, Diagnosis]] = []
    # The matrices are small, and one thread adds their numbers in the same order on any machine.
    with threadpool_limits(1, "blas"):
        network = learn(history)
        for quality, result in zip(qualities, results, strict=True):
            rows = np.flatnonzero(chosen & result["state"].isin(DEFECT_STATES).to_numpy())
            ranker = Ranker(history, network, quality.name, result, top)
            step = max(1, _CELLS_AT_ONCE // (len(network.variables) + 1) // 6)
            for start in range(0, len(rows), step):
                log.info("Tracing %s, defect %d of %d", quality.name, start + 1, len(rows))
                part = rows[start : start + step]
                found += zip(part.tolist(), ranker.diagnose(part), strict=True)
        links = network.links()
    return [diagnosis for _, diagnosis in sorted(found, key=lambda pair: pair[0])], links
