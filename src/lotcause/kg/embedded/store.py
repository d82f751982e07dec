"""The embedded GraphStore."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lotcause.errors import LotcauseError, StoreError
from lotcause.kg.cypher_guard import reading_query
from lotcause.kg.embedded.generations import Generation, Generations
from lotcause.kg.embedded.query_process import run_query
from lotcause.kg.plain import in_utc
from lotcause.kg.refusals import never_written
from lotcause.kg.store import FORMAT_VERSION, Snapshot, Transaction
from lotcause.schema.rows import Rows

if TYPE_CHECKING:
    from lotcause.kg.embedded.transaction import FrameTransaction

T = TypeVar("T")


class EmbeddedStore:
    def __init__(self, folder: Path, patience: float) -> None:
        self._generations = Generations(folder)
        self._patience = patience

    def __str__(self) -> str:
        return str(self._generations.folder)

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        with ExitStack() as stack:
            with self._failing_as("read"):
                snapshot = self._on_current(lambda generation: self._open(generation, stack))
            yield snapshot

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with ExitStack() as stack:
            self._upgrade()
            with self._failing_as("written"):
                stack.enter_context(self._generations.hold(self._patience))
                base = self._generations.current()
                transaction = self._open(base, stack)
            yield transaction
            if transaction.changed:
                with self._failing_as("written"), self._generations.draft(base) as draft:
                    transaction.save(self._generations.path(base.revision), draft)

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Rows:
        checked, parameters = reading_query(cypher, parameters), in_utc(parameters)

        def run(generation: Generation) -> Rows:
            if generation.revision == 0:
                raise never_written(self)
            path = self._generations.verified_path(generation)
            return run_query(path, checked, parameters, timeout)

        with self._failing_as("read"):
            return self._on_current(run)

    def _open(self, generation: Generation, stack: ExitStack) -> FrameTransaction:
        # Imported here, so that a query does not wait for pandas.
        from lotcause.kg.embedded.database import connect
        from lotcause.kg.embedded.transaction import FrameTransaction

        if generation.revision == 0:
            return FrameTransaction(0, None)
        path = self._generations.verified_path(generation)
        connection = stack.enter_context(connect(path, path.stat().st_size, read_only=True))
        return FrameTransaction(generation.revision, connection)

    def _upgrade(self) -> None:
        """Write a store of an older format again, as its next generation."""
        with self._failing_as("read"):
            if not self._generations.current().is_outdated:
                return
        from lotcause.kg.embedded.upgrade import write_upgraded

        with self._failing_as("upgraded"), self._generations.hold(self._patience):
            base = self._generations.current()
            if not base.is_outdated:  # another process came first
                return
            try:
                with self._generations.draft(base) as draft:
                    write_upgraded(self._generations.verified_path(base), base.format, draft)
            except ValueError as error:
                raise StoreError(f"The store {self} could not be upgraded: {error}.") from None
        logging.getLogger("lotcause").warning(
            "The store %s was upgraded from format %s to %s. An older lotcause cannot open it now.",
            *(self, base.format, FORMAT_VERSION),
        )

    def _on_current(self, use: Callable[[Generation], T]) -> T:
        """Use the current generation, or the next if a writer sweeps it away meanwhile."""
        self._upgrade()
        while True:
            generation = self._generations.current()
            try:
                return use(generation)
            except (LotcauseError, OSError, RuntimeError):
                swept = not self._generations.path(generation.revision).exists()
                if not swept or self._generations.current() == generation:
                    raise

    @contextmanager
    def _failing_as(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:  # Ladybug raises RuntimeError for everything
            reason = getattr(error, "strerror", None) or error
            raise StoreError(f"The store {self} could not be {action}: {reason}") from error
