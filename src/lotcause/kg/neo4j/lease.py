"""Lets one writer at a time hold the store, and outlives none of them for long.

The lease runs on the server's clock and is renewed while its holder lives. Each of the holder's
transactions checks it before committing, so a writer that slept through its lease changes nothing.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from neo4j.exceptions import DriverError, Neo4jError

from lotcause.errors import StoreBusyError
from lotcause.kg.neo4j.connection import Connection, Runner
from lotcause.kg.refusals import being_written, this_process
from lotcause.kg.store import FORMAT_VERSION

T = TypeVar("T")

# Shorter than a writer's patience, so that running again straight after a kill succeeds.
LEASE_SECONDS = 8.0
POLL_SECONDS = 0.2
_RENEWALS_PER_LEASE = 5

# Writing a property takes the node's lock, so what is read next cannot change before the commit.
_LOCK = "SET s.locked = true REMOVE s.locked WITH s"
_WHILE_HELD = f"MATCH (s:LotcauseStore) {_LOCK} WHERE s.writer = $writer"
_EXTEND = f"s.held_until = datetime.realtime() + duration({{seconds: {LEASE_SECONDS}}})"
_TAKE = f"""
    MERGE (s:LotcauseStore {{id: 1}})
    ON CREATE SET s.format = $format, s.revision = 0, s.loading = false, s.loads_begun = 0
    {_LOCK}
    FOREACH (_ IN CASE WHEN s.held_until > datetime.realtime() THEN [] ELSE [1] END |
        SET s.writer = $writer, s.holder = $holder, s.writes = 0, {_EXTEND})
    RETURN s.writer, s.holder
"""


class Lease:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._writer = uuid.uuid4().hex
        self._writes = 0

    def write(self, work: Callable[[Runner], T]) -> T:
        """Commit `work` once, and only if the store is still ours."""
        self._writes += 1

        def checked(transaction: Runner) -> T:
            result = work(transaction)
            # The count stops the driver from repeating a commit whose answer went astray.
            if not transaction.run(
                f"{_WHILE_HELD} AND s.writes < $writes SET s.writes = $writes, {_EXTEND} RETURN 1",
                writer=self._writer,
                writes=self._writes,
            ).single():
                raise StoreBusyError(
                    f"This command stalled, and lost its hold on the store "
                    f"{self.connection.address}. Run it again."
                )
            return result

        return self.connection.write(checked)

    @contextmanager
    def held(self, patience: float) -> Iterator[None]:
        self._take(patience)
        done = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=[done], daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            self._try(f"{_WHILE_HELD} REMOVE s.writer, s.holder, s.held_until, s.writes")

    def _take(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        asked = {"writer": self._writer, "holder": this_process(), "format": FORMAT_VERSION}
        while True:
            writer, holder = self.connection.write(
                lambda transaction: transaction.run(_TAKE, asked).single(strict=True)
            )
            if writer == self._writer:
                return
            if time.monotonic() > deadline:
                raise being_written(self.connection.address, holder)
            time.sleep(POLL_SECONDS)

    def _renew_until(self, done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            self._try(f"{_WHILE_HELD} SET {_EXTEND}")

    def _try(self, statement: str) -> None:
        """One attempt. If the server is out of reach, the lease just runs out."""
        with suppress(DriverError, Neo4jError), self.connection.session() as session:
            session.run(statement, writer=self._writer).consume()
