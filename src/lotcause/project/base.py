"""What every group of commands stands on: the store, and the plant in it."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from lotcause.kg import open_store
from lotcause.kg.refusals import never_written

if TYPE_CHECKING:
    from lotcause.inference.tracing import Tracer
    from lotcause.kg.store import Snapshot
    from lotcause.schema.batches import BatchTable
    from lotcause.schema.claims import Claim
    from lotcause.schema.plant import Plant

T = TypeVar("T")
FilePath = str | os.PathLike[str]

DEFAULT_STORE = "lotcause.graph"

log = logging.getLogger("lotcause")
NEWS = logging.INFO + 1  # the level of a finished step's summary; INFO is progress


class OnStore:
    def __init__(self, store: FilePath = DEFAULT_STORE) -> None:
        self._store = open_store(store)
        self._memory: tuple[int, dict[Hashable, Any]] = (0, {})

    def _remembered(self, graph: Snapshot, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` works out from `graph`, kept until the store changes. Do not alter it."""
        revision, memory = self._memory
        if revision != graph.revision:
            memory = {}
            self._memory = graph.revision, memory
        if key not in memory:
            memory[key] = make()
        return memory[key]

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

    def _tracer(self, graph: Snapshot) -> Tracer:
        from lotcause.inference.tracing import Tracer
        from lotcause.kg.claims import read_claims

        return Tracer(self._history(graph), read_claims(graph))

    def _history(self, graph: Snapshot) -> BatchTable:
        from lotcause.kg.observations import read_batches

        return read_batches(graph, self._plant(graph))
