"""The embedded GraphStore. It imports pandas late, so that a query need not wait for that."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lotcause.errors import StoreError
from lotcause.kg.cache import Cache
from lotcause.kg.cypher_guard import reading_query
from lotcause.kg.embedded.cypher_copy import cypher_copy
from lotcause.kg.embedded.folder import Folder, OpenGeneration, TableFile
from lotcause.kg.embedded.query_process import run_query
from lotcause.kg.plain import in_utc
from lotcause.kg.refusals import never_written
from lotcause.kg.store import FORMAT_VERSION, Snapshot, Transaction
from lotcause.schema.graph import table_name
from lotcause.schema.rows import Rows

if TYPE_CHECKING:
    import pandas as pd

    from lotcause.kg.pending import PendingChanges
    from lotcause.schema.ontology import Kind


class EmbeddedStore:
    def __init__(self, folder: Path, patience: float) -> None:
        self._folder = Folder(folder)
        self._patience = patience
        self._last_read: dict[Kind, tuple[TableFile, pd.DataFrame]] = {}
        self.cache = Cache(self._folder.cache)

    def __str__(self) -> str:
        return str(self._folder.path)

    def afresh(self) -> EmbeddedStore:
        return EmbeddedStore(self._folder.path, self._patience)

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        self._upgrade()
        with ExitStack() as stack:
            with self._failing_as("read"):
                opened = stack.enter_context(self._folder.open())
            yield self._as_frames(opened)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        from lotcause.kg.parquet import pack

        self._upgrade()
        with ExitStack() as stack:
            with self._failing_as("written"):
                stack.enter_context(self._folder.hold(self._patience))
                opened = stack.enter_context(self._folder.open())
            yield (pending := self._as_frames(opened))
            if frames := {kind: pending.frame(kind) for kind in pending.changed}:
                packed = ((table_name(kind), pack(frame)) for kind, frame in frames.items())
                with self._failing_as("written"):
                    tables = self._folder.commit(opened.generation, packed).tables
                for kind, frame in frames.items():
                    if listed := tables.get(table_name(kind)):
                        self._last_read[kind] = listed, frame

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Rows:
        checked, parameters = reading_query(cypher, parameters), in_utc(parameters)
        self._upgrade()
        with self._failing_as("queried"), self._folder.open() as opened:
            if opened.generation.revision == 0:
                raise never_written(self)
            with cypher_copy(opened, lambda kind: self._frame(opened, kind)) as path:
                return run_query(path, checked, parameters, timeout)

    def _as_frames(self, opened: OpenGeneration) -> PendingChanges:
        from lotcause.kg.pending import PendingChanges

        return PendingChanges(
            opened.generation.revision,
            lambda kind: self._frame(opened, kind),
            opened.generation.tables,
        )

    def _frame(self, opened: OpenGeneration, kind: Kind) -> pd.DataFrame:
        from lotcause.kg.frames import conform, typed
        from lotcause.kg.parquet import unpack

        if not (listed := opened.generation.tables.get(table_name(kind))):
            return conform(kind, None)
        known = self._last_read.get(kind)
        if not known or known[0] != listed:
            with self._failing_as("read"):
                frame = typed(kind, unpack(opened.content(table_name(kind))))
            known = self._last_read[kind] = listed, frame
        return known[1]

    def _upgrade(self) -> None:
        """Write a store of an older format again, as its next generation."""
        with self._failing_as("read"):
            if not self._folder.current().is_outdated:
                return
        from lotcause.kg.migrations import upgrade
        from lotcause.kg.parquet import pack, unpack

        folder = self._folder
        with self._failing_as("upgraded"), folder.hold(self._patience), folder.open() as opened:
            if not (old := opened.generation).is_outdated:  # another process came first
                return
            try:
                graph = upgrade(
                    {name: unpack(opened.content(name)) for name in old.tables}, old.format
                )
            except ValueError as error:
                raise StoreError(f"The store {self} could not be upgraded: {error}.") from None
            packed = {table_name(kind): pack(frame) for kind, frame in graph.items()}
            folder.commit(old, (dict.fromkeys(old.tables) | packed).items())
        logging.getLogger("lotcause").warning(
            "The store %s was upgraded from format %s to %s. An older lotcause cannot open it now.",
            *(self, old.format, FORMAT_VERSION),
        )

    @contextmanager
    def _failing_as(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:  # Ladybug raises RuntimeError for everything
            reason = getattr(error, "strerror", None) or error
            raise StoreError(f"The store {self} could not be {action}: {reason}") from error
