"""Several writes as one: the first takes the store, and all land together at the end."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from lotcause.kg.pending import PendingChanges
from lotcause.kg.store import GraphStore, Snapshot, Transaction
from lotcause.schema.rows import Rows


class JoinedWrites:
    def __init__(self, store: GraphStore, held: ExitStack) -> None:
        """The writes are committed when `held` closes."""
        self._store, self._held, self.cache = store, held, store.cache
        self._pending: Transaction | None = None
        self.loaded = False
        """Whether the first write changed anything."""

    def __str__(self) -> str:
        return str(self._store)

    def afresh(self) -> GraphStore:
        return self._store.afresh()

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        with ExitStack() as reading:
            yield self._pending or reading.enter_context(self._store.read())

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        if self._pending:
            yield self._pending
            return
        self._pending = pending = self._held.enter_context(self._store.write())
        yield pending
        assert isinstance(pending, PendingChanges)
        self.loaded = bool(pending.changed)
        pending.revision += self.loaded  # later steps read what the first one wrote

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Rows:
        return self._store.query(cypher, parameters, timeout)
