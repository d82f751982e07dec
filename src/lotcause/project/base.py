"""What every group of commands stands on: the store, and the plant in it."""

from __future__ import annotations

import logging
import os
from typing import TYPE_CHECKING

from lotcause.kg import open_store
from lotcause.kg.refusals import never_written

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.schema.batches import BatchTable
    from lotcause.schema.claims import Claim
    from lotcause.schema.plant import Plant

FilePath = str | os.PathLike[str]

DEFAULT_STORE = "lotcause.graph"

log = logging.getLogger("lotcause")
NEWS = logging.INFO + 1  # the level of a finished step's summary; INFO is progress


class OnStore:
    def __init__(self, store: FilePath = DEFAULT_STORE) -> None:
        self._store = open_store(store)

    def plant(self) -> Plant:
        """The plant description that the store holds."""
        with self._store.read() as graph:
            return self._plant(graph)

    def _plant(self, graph: Snapshot) -> Plant:
        from lotcause.kg.process import read_plant

        if plant := read_plant(graph):
            return plant
        raise never_written(self._store)

    def _knowledge(self) -> tuple[BatchTable, list[Claim]]:
        from lotcause.kg.claims import read_claims

        with self._store.read() as graph:
            return self._history(graph), read_claims(graph)

    def _history(self, graph: Snapshot) -> BatchTable:
        from lotcause.kg.observations import read_batches

        return read_batches(graph, self._plant(graph))
