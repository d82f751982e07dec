"""One generation as frames, with changes kept in memory until they are saved as the next."""

import shutil
from collections.abc import Collection
from pathlib import Path

import ladybug
import pandas as pd

from lotcause.kg.embedded.database import connect
from lotcause.kg.embedded.tables import Kind, read_table, with_dependants, write_tables
from lotcause.kg.frames import conform
from lotcause.schema.batches import among
from lotcause.schema.ontology import BATCH, EDGE_TYPES, NODE_TYPES, EdgeType, NodeType

# Dropped tables leave holes in a file, so now and then it is built anew instead of copied.
_REBUILD_EVERY = 10


class FrameTransaction:
    def __init__(self, revision: int, connection: ladybug.Connection | None) -> None:
        self.revision = revision
        self.changed: set[Kind] = set()
        self._connection = connection
        self._frames: dict[Kind, pd.DataFrame] = {}

    def nodes(self, node_type: NodeType) -> pd.DataFrame:
        return self._get(node_type)

    def edges(self, edge_type: EdgeType) -> pd.DataFrame:
        return self._get(edge_type)

    def put_nodes(self, node_type: NodeType, nodes: pd.DataFrame) -> None:
        if nodes.empty:
            return
        key, old = node_type.key, self._get(node_type)
        if nodes[key].isna().any() or nodes[key].duplicated().any():
            raise ValueError(f"each {node_type.label} needs a key of its own")
        not_given = old[[key, *old.columns.difference(nodes.columns)]]
        new = conform(node_type, nodes.merge(not_given, on=key, how="left"))
        others = old[~among(old[key], nodes[key])]
        self._set(node_type, pd.concat([others, new]) if len(others) else new)

    def remove_nodes(self, node_type: NodeType, keys: Collection[str]) -> None:
        if not len(keys):
            return
        self._drop(node_type, node_type.key, keys)
        for edge_type in EDGE_TYPES:
            for end, end_type in (("source", edge_type.source), ("target", edge_type.target)):
                if end_type == node_type:
                    self._drop(edge_type, end, keys)

    def replace_edges(
        self,
        edge_type: EdgeType,
        edges: pd.DataFrame | None,
        sources: Collection[str] | None = None,
    ) -> None:
        self._drop(edge_type, "source", sources)
        if edges is None or edges.empty:
            return
        for end, end_type in (("source", edge_type.source), ("target", edge_type.target)):
            if not among(edges[end], self._get(end_type)[end_type.key]).all():
                raise ValueError(f"a {edge_type.name} edge has a {end} that does not exist")
        self._set(edge_type, pd.concat([self._get(edge_type), conform(edge_type, edges)]))

    def save(self, base: Path, draft: Path) -> None:
        """Write the changed graph to `draft`. `base` is the generation that was read."""
        kinds: list[Kind] = [*NODE_TYPES, *EDGE_TYPES]
        # Most of a file hangs on its batches, so a copy gains nothing when they change.
        if BATCH not in self.changed and self.revision % _REBUILD_EVERY:
            shutil.copyfile(base, draft)
            stale = with_dependants(self.changed)
            kinds = [kind for kind in kinds if kind in stale]
        frames = {kind: self._get(kind) for kind in kinds}
        data_bytes = sum(int(frame.memory_usage().sum()) for frame in frames.values())
        data_bytes += draft.stat().st_size if draft.exists() else 0
        with connect(draft, data_bytes, read_only=False) as connection:
            write_tables(connection, frames)

    def _get(self, kind: Kind) -> pd.DataFrame:
        if kind not in self._frames:
            stored = self._connection
            self._frames[kind] = read_table(stored, kind) if stored else conform(kind, None)
        return self._frames[kind].copy(deep=False)

    def _set(self, kind: Kind, frame: pd.DataFrame) -> None:
        self._frames[kind] = conform(kind, frame)
        self.changed.add(kind)

    def _drop(self, kind: Kind, column: str, keys: Collection[str] | None) -> None:
        if (frame := self._get(kind)).empty:
            return
        kept = frame[:0] if keys is None else frame[~among(frame[column], keys)]
        if len(kept) < len(frame):
            self._set(kind, kept)
