"""From a history of batches to a diagnosis of each defect."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lotcause.errors import InputError
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.learning import learn
from lotcause.inference.network import Network
from lotcause.inference.ranking import Ranker
from lotcause.inference.scene import copies_needed
from lotcause.schema.batches import DEFECT_STATES, BatchTable, among
from lotcause.schema.claims import Claim
from lotcause.schema.diagnosis import Diagnosis

log = logging.getLogger(__name__)

_CELLS_AT_ONCE = 100_000  # defects times variables; bounds the memory of a remake


class Tracer:
    """The hybrid network of a history, learned once and then asked."""

    def __init__(
        self,
        history: BatchTable,
        claims: Sequence[Claim] = (),
        network: Callable[[BatchTable, Knowledge], Network] = learn,
    ) -> None:
        self.history = history = in_order_of_time(history)
        self._results = {quality: history.results(quality) for quality in history.plant.qualities}
        if not any(results["state"].notna().any() for results in self._results.values()):
            raise InputError(
                "There is nothing to trace: no batch has a result with a limit. "
                "Load the lab's results, and name them under [[qualities]] in plant.toml."
            )
        self.knowledge = Knowledge(history, claims)
        # The matrices are small, and one thread adds them up in the same order on any machine.
        with threadpool_limits(1, "blas"):
            self.network = network(history, self.knowledge)
        self._rankers: dict[str, Ranker] = {}

    def diagnose(
        self, batches: pd.Index | None = None, *, top: int = 10, complaints: bool = False
    ) -> list[Diagnosis]:
        """The defects of `batches`, in order of time.

        With `complaints`, a batch that has no defect gets a diagnosis of each of its results.
        """
        history, network = self.history, self.network
        chosen = True if batches is None else among(history.values.index, batches)
        step = max(1, _CELLS_AT_ONCE // (len(network.variables) + 1) // copies_needed(network))
        found: list[tuple[int, Diagnosis]] = []
        for quality, results in self._results.items():
            name, states = quality.name, results["state"]
            wanted = states.isin(DEFECT_STATES) | (states.eq("ok") & network.good & complaints)
            rows = np.flatnonzero(chosen & wanted)
            if len(rows) and name not in self._rankers:
                self._rankers[name] = Ranker(history, network, self.knowledge, name, results)
            for start in range(0, len(rows), step):
                log.info("Tracing %s, result %d of %d", name, start + 1, len(rows))
                part = rows[start : start + step]
                found += zip(part.tolist(), self._rankers[name].diagnose(part, top), strict=True)
        return [diagnosis for _, diagnosis in sorted(found, key=lambda pair: pair[0])]


def in_order_of_time(history: BatchTable) -> BatchTable:
    """A batch with no time stays behind the one that arrived before it."""
    if not history.plant.time:
        return history
    times = history.column(history.plant.time).ffill().bfill()
    if times.isna().any() or times.is_monotonic_increasing:
        return history
    return replace(history, values=history.values.iloc[times.argsort(kind="stable")])
