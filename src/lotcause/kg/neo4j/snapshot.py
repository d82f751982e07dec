"""Reads the graph as it was at one revision, whatever a writer has done to it since."""

from itertools import chain

import pandas as pd

from lotcause.errors import StoreBusyError, StoreError
from lotcause.kg.cache import Cache
from lotcause.kg.frames import conform, typed
from lotcause.kg.neo4j import statements, undo
from lotcause.kg.neo4j.connection import Connection, Runner, first_line
from lotcause.kg.neo4j.patches import key_column, rows_at_a_time
from lotcause.kg.neo4j.state import State, read_state
from lotcause.kg.parquet import pack, unpack
from lotcause.schema.batches import DTYPES, among
from lotcause.schema.graph import table_name
from lotcause.schema.ontology import Kind, NodeType


class StoredFrames:
    def __init__(self, connection: Connection, state: State, cache: Cache) -> None:
        self._cache = cache
        self.state = state
        self._connection = connection
        self._frames: dict[Kind, pd.DataFrame] = {}

    def frame(self, kind: Kind) -> pd.DataFrame:
        if not self.state.revision:
            return conform(kind, None)
        if kind not in self._frames:
            edition = self.state.editions.get(table_name(kind))
            if edition and (cached := self._cache.get(table_name(kind), edition)):
                self._frames[kind] = typed(kind, unpack(cached))
            else:
                self._frames[kind] = self._connection.read(
                    lambda reading: self._read(reading, kind)
                )
                self.keep(kind, edition, self._frames[kind])
        return self._frames[kind]

    def keep(self, kind: Kind, edition: str | None, frame: pd.DataFrame) -> None:
        if edition and self._cache.folder and (content := pack(frame)):
            self._cache.put(table_name(kind), edition, [content])

    def _read(self, transaction: Runner, kind: Kind) -> pd.DataFrame:
        dtypes = conform(kind, None).dtypes.to_dict()
        if isinstance(kind, NodeType):
            further = self.state.columns.get(kind.label, {})
            dtypes |= {name: DTYPES[held] for name, held in further.items()}
        columns, key = list(map(str, dtypes)), key_column(kind)
        # Rows first: a writer records how to undo a change before making it.
        rows = _read_pages(transaction, kind, columns)
        patches = undo.since(transaction, self.state.revision, kind)
        address = self._connection.address
        if read_state(transaction, address).revision > self.state.revision + undo.KEPT_REVISIONS:
            raise StoreBusyError(
                f"The store {address} was written many times while this command read it. Try again."
            )
        parts: list[pd.DataFrame] = []
        undone: set[str] = set()
        for patch in patches:
            first_seen = ~among(patch.rows[key], undone.intersection(patch.keys))
            parts.append(patch.rows[first_seen].reindex(columns=columns))
            undone.update(patch.keys)
        parts.append(rows[rows[key].notna() & ~among(rows[key], undone)])
        try:
            return conform(kind, pd.concat([part.astype(dtypes) for part in parts]))
        except (TypeError, ValueError) as error:
            raise StoreError(
                f"Something other than lotcause has changed the store {address}, and a property "
                f"has the wrong type: {first_line(error)}"
            ) from error


def _read_pages(transaction: Runner, kind: Kind, columns: list[str]) -> pd.DataFrame:
    statement, size = statements.read_page(kind), rows_at_a_time(len(columns))
    pages, start = [], ""
    while True:
        keys, last, rows = transaction.run(statement, start=start, size=size).single(strict=True)
        pages.append(pd.DataFrame(list(chain.from_iterable(rows)), columns=columns))
        if keys < size:
            return pd.concat(pages, ignore_index=True)
        start = last + "\0"  # the very next text
