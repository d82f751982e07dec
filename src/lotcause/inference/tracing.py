"""From a history of batches to a diagnosis of each defect."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lotcause.errors import InputError
from lotcause.inference.arrays import Indices
from lotcause.inference.derivation import (
    in_order_of_content,
    in_order_of_time,
    order_of_ids,
    with_derived,
)
from lotcause.inference.drivers.features import Features
from lotcause.inference.drivers.inquiry import with_drivers
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.learning import learn
from lotcause.inference.network import Network
from lotcause.inference.ranking import Ranker
from lotcause.inference.screening import for_tracing
from lotcause.schema.batches import DEFECT_STATES, BatchTable, among
from lotcause.schema.claims import Claim
from lotcause.schema.diagnosis import Diagnosis
from lotcause.schema.drivers import Driver
from lotcause.schema.plant import Quality


class Tracer:
    """The hybrid network of a history, learned once and then asked."""

    def __init__(
        self,
        history: BatchTable,
        claims: Sequence[Claim] = (),
        network: Callable[[BatchTable, Knowledge], Network] = learn,
    ) -> None:
        ordered = in_order_of_time if history.plant.is_ordered else in_order_of_content
        self.screened = for_tracing(ordered(history))
        self.history = history = with_derived(self.screened.history)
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
        self.features = Features(history, self.network)
        self._rankers: dict[Quality, Ranker] = {}

    def diagnose(
        self, batches: pd.Index | None = None, *, top: int = 10, complaints: bool = False
    ) -> list[Diagnosis]:
        """The defects of `batches`, in order of time.

        With `complaints`, a batch that has no defect gets a diagnosis of each of its results.
        """
        history, network = self.history, self.network
        chosen = True if batches is None else among(history.values.index, batches)
        found: list[tuple[int, Diagnosis]] = []
        for quality, results in self._results.items():
            states = results["state"]
            wanted = states.isin(DEFECT_STATES) | (states.eq("ok") & network.good & complaints)
            if len(rows := np.flatnonzero(chosen & wanted)):
                if quality not in self._rankers:
                    self._rankers[quality] = Ranker(self.features, self.knowledge, quality, results)
                found += self._rankers[quality].diagnose(rows, top)
        places = self.places(np.array([row for row, _ in found], np.intp))
        return [found[place][1] for place in np.argsort(places, kind="stable")]

    def drivers(self, batches: pd.Index | None = None) -> list[Driver]:
        """Of all batches, or searched for anew among `batches`."""
        network = self.network
        if batches is not None:
            with threadpool_limits(1, "blas"):
                chosen = among(self.history.values.index, batches)
                network = with_drivers(self.history, network, self.knowledge, chosen)
        return [finding.driver for finding in network.findings if finding.driver.rank]

    def places(self, rows: Indices) -> Indices:
        """Keys that sort some batches for people: by time, or else by id."""
        if self.history.plant.is_ordered:
            return rows
        return order_of_ids(self.history.values.index[rows]).argsort()
