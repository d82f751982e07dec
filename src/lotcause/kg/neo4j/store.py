"""The GraphStore on Neo4j."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lotcause.kg.cache import Cache
from lotcause.kg.cypher_guard import reading_query
from lotcause.kg.neo4j import load
from lotcause.kg.neo4j.address import Address
from lotcause.kg.neo4j.comparisons import with_casts
from lotcause.kg.neo4j.connection import Connection, connect
from lotcause.kg.neo4j.lease import Lease
from lotcause.kg.neo4j.query import run_query
from lotcause.kg.neo4j.snapshot import StoredFrames
from lotcause.kg.neo4j.state import State, inspect, read_state
from lotcause.kg.pending import PendingChanges
from lotcause.kg.plain import in_utc
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.rows import Rows


class Neo4jStore:
    def __init__(self, address: Address, patience: float) -> None:
        self._address = address
        self._patience = patience
        # Only on request: it puts the plant's data on this disk, and hides others' edits.
        folder = os.environ.get("LOTCAUSE_CACHE")
        self.cache = Cache(
            Path(folder, f"{zlib.crc32(str(address).encode()):08x}") if folder else None
        )

    def __str__(self) -> str:
        return str(self._address)

    def afresh(self) -> "Neo4jStore":
        store = Neo4jStore(self._address, self._patience)
        store.cache = Cache(None)
        return store

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        with self._open() as (connection, state):
            stored = StoredFrames(connection, state, self.cache)
            yield PendingChanges(state.revision, stored.frame, state.editions)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._open() as (connection, state):
            if not state.revision:
                load.prepare_for_lease(connection)
            lease = Lease(connection)
            with lease.held(self._patience):
                # Again, since the writer that we waited for has moved it on.
                state = connection.read(lambda reading: read_state(reading, self._address))
                if state.loading:
                    load.roll_back(lease, state)
                stored = StoredFrames(connection, state, self.cache)
                pending = PendingChanges(state.revision, stored.frame, state.editions)
                yield pending
                if pending.changed:
                    load.commit(lease, stored, pending)

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Rows:
        checked, parameters = reading_query(cypher, parameters), in_utc(parameters)
        with self._open() as (connection, state):
            cast = with_casts(checked, parameters, state.columns)
            return run_query(
                connection, cast, dict(parameters), timeout, self._patience, self._tidy
            )

    def _tidy(self) -> None:
        """Every write begins by undoing a load that was cut short."""
        with self.write():
            pass

    @contextmanager
    def _open(self) -> Iterator[tuple[Connection, State]]:
        with connect(self._address) as connection:
            yield connection, connection.read(lambda reading: inspect(reading, self._address))
