"""What every group of commands stands on: the store, and the plant in it."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from lotcause.errors import InputError, StoreError
from lotcause.kg import open_store
from lotcause.kg.refusals import never_written
from lotcause.schema.ontology import (
    BATCH,
    BLAMES,
    CLAIM,
    COLUMN,
    KINDS,
    MADE_FROM,
    NETWORK,
    PLANT,
    Kind,
)

if TYPE_CHECKING:
    from lotcause.inference.screening import Screened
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

OBSERVED = (PLANT, COLUMN, BATCH, MADE_FROM)
_CLAIMED = (CLAIM, BLAMES)


class OnStore:
    def __init__(self, store: FilePath = DEFAULT_STORE) -> None:
        self._store = open_store(store)
        self._memory: dict[tuple[Kind, ...], tuple[Hashable, dict[Hashable, Any]]] = {}

    def plant(self) -> Plant:
        """The plant description that the store holds."""
        with self._store.read() as graph:
            return self._plant(graph)

    def _remembered(
        self, graph: Snapshot, key: Hashable, make: Callable[[], T], kinds: tuple[Kind, ...] = KINDS
    ) -> T:
        """What `make` works out of `graph`, kept until any of `kinds` changes. Do not edit it."""
        edition = graph.edition(kinds)
        kept_for, memory = self._memory.get(kinds, (None, {}))
        if kept_for != edition:
            memory = {}
            self._memory[kinds] = edition, memory
        if key not in memory:
            memory[key] = make()
        return memory[key]

    def _plant(self, graph: Snapshot) -> Plant:
        from lotcause.kg.process import read_plant

        if plant := self._remembered(graph, "plant", lambda: read_plant(graph), (PLANT,)):
            return plant
        if graph.revision:  # operator rules need no plant
            raise StoreError(
                f"The store {self._store} holds no batches: `lotcause ingest` loads them."
            )
        raise never_written(self._store)

    def _as_stored(self, graph: Snapshot) -> BatchTable:
        from lotcause.kg.lots import with_parent_lots
        from lotcause.kg.observations import read_as_stored

        def read() -> BatchTable:
            return with_parent_lots(graph, read_as_stored(graph, self._plant(graph)))

        return self._remembered(graph, "stored", read, OBSERVED)

    def _history(self, graph: Snapshot) -> BatchTable:
        """As models take it, which is with the parameters under `cap` capped."""
        return self._remembered(graph, "history", self._as_stored(graph).capped, OBSERVED)

    def _screened(self, graph: Snapshot) -> Screened:
        """The history without the columns that follow the result."""
        from lotcause.inference.screening import without_hindsight

        history = self._history(graph)
        return self._remembered(graph, "screened", lambda: without_hindsight(history), OBSERVED)

    def _claims(self, graph: Snapshot) -> list[Claim]:
        from lotcause.kg.claims import read_claims

        return list(self._remembered(graph, "claims", lambda: read_claims(graph), _CLAIMED))

    def _knowledge(self) -> tuple[BatchTable, list[Claim]]:
        with self._store.read() as graph:
            return self._history(graph), self._claims(graph)

    def _tracer(self, graph: Snapshot) -> Tracer:
        """Of the stored batches and claims."""
        return self._remembered(
            graph,
            "tracer",
            lambda: self._tracer_for(graph, self._history(graph), self._claims(graph)),
            (*OBSERVED, *_CLAIMED, NETWORK),
        )

    def _tracer_for(
        self, graph: Snapshot, history: BatchTable, claims: Sequence[Claim], relearn: bool = False
    ) -> Tracer:
        from lotcause.inference.tracing import Tracer
        from lotcause.project.networks import Networks

        networks = self._remembered(graph, "networks", lambda: Networks(self._store.cache), ())
        return Tracer(history, claims, partial(networks.find, graph, relearn=relearn))

    @contextmanager
    def _in_one_write(self) -> Iterator[Self]:
        """This project, with all that is written in the block landing together or not at all."""
        from lotcause.kg.joined import JoinedWrites

        with ExitStack() as held:
            joined = copy(self)
            joined._store = writes = JoinedWrites(self._store, held)
            try:
                yield joined
            except InputError as error:
                if writes.loaded:
                    raise InputError(f"{error}\nNothing was loaded.") from None
                raise


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        log.warning("%s", note)
