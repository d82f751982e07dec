"""A Transaction that keeps its changes in memory, as frames, for a store to save at the end."""

from collections.abc import Callable, Collection, Hashable, Mapping

import pandas as pd

from lotcause.kg.frames import conform
from lotcause.schema.batches import among
from lotcause.schema.graph import table_name
from lotcause.schema.ontology import EDGE_TYPES, EdgeType, Kind, NodeType


class PendingChanges:
    def __init__(
        self,
        revision: int,
        read_stored: Callable[[Kind], pd.DataFrame],
        editions: Mapping[str, Hashable] | None = None,
    ) -> None:
        """`editions` tells, by the name of each stored table, which write made it."""
        self.revision = revision
        self._editions = dict(editions or {})
        self.changed: set[Kind] = set()
        self._read_stored = read_stored
        self._frames: dict[Kind, pd.DataFrame] = {}

    def edition(self, kinds: Collection[Kind]) -> Hashable:
        return tuple(self._editions.get(table_name(kind)) for kind in kinds)

    def nodes(self, node_type: NodeType) -> pd.DataFrame:
        return self.frame(node_type)

    def edges(self, edge_type: EdgeType) -> pd.DataFrame:
        return self.frame(edge_type)

    def put_nodes(self, node_type: NodeType, nodes: pd.DataFrame) -> None:
        if nodes.empty:
            return
        key, old = node_type.key, self.frame(node_type)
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
            if not among(edges[end], self.frame(end_type)[end_type.key]).all():
                raise ValueError(f"a {edge_type.name} edge has a {end} that does not exist")
        self._set(edge_type, pd.concat([self.frame(edge_type), conform(edge_type, edges)]))

    def frame(self, kind: Kind) -> pd.DataFrame:
        if kind not in self._frames:
            self._frames[kind] = self._read_stored(kind)
        return self._frames[kind].copy(deep=False)

    def _set(self, kind: Kind, frame: pd.DataFrame) -> None:
        self._frames[kind] = conform(kind, frame)
        self.changed.add(kind)
        self._editions[table_name(kind)] = object()

    def _drop(self, kind: Kind, column: str, keys: Collection[str] | None) -> None:
        if (frame := self.frame(kind)).empty:
            return
        kept = frame[:0] if keys is None else frame[~among(frame[column], keys)]
        if len(kept) < len(frame):
            self._set(kind, kept)
