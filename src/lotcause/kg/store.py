"""What a graph store must do. tests/kg/test_conformance.py holds every store to it.

Nodes and edges travel as frames. A node frame has a column for each property, the key first. An
edge frame has `source` and `target`, which hold keys, and then the properties. Blanks are nulls,
and times are naive UTC.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import pandas as pd

    from lotcause.kg.cache import Cache
    from lotcause.schema.ontology import EdgeType, Kind, NodeType
    from lotcause.schema.rows import Rows

FORMAT_VERSION = 2
WRITER_PATIENCE_SECONDS = 10.0
MAX_ROWS = 5_000_000


class Snapshot(Protocol):
    """The graph at one revision. Later writes do not show through."""

    @property
    def revision(self) -> int:
        """0 for a store that was never written; each write that changes something adds 1."""

    def edition(self, kinds: Collection[Kind]) -> Hashable:
        """A value that stays the same only while those nodes and edges do."""

    def nodes(self, node_type: NodeType) -> pd.DataFrame:
        """All nodes of a type, sorted by key."""

    def edges(self, edge_type: EdgeType) -> pd.DataFrame:
        """All edges of a type, sorted by source and target."""


class Transaction(Snapshot, Protocol):
    """Changes that land together or not at all. Reading it shows the changes made so far."""

    def put_nodes(self, node_type: NodeType, nodes: pd.DataFrame) -> None:
        """Add nodes, or overwrite the given properties of those that exist; a null clears one.

        An open type takes any further column of numbers or text. To change such a property's
        type, give it for every node.
        """

    def remove_nodes(self, node_type: NodeType, keys: Collection[str]) -> None:
        """Remove nodes, and their edges. Unknown keys are passed over."""

    def replace_edges(
        self,
        edge_type: EdgeType,
        edges: pd.DataFrame | None,
        sources: Collection[str] | None = None,
    ) -> None:
        """Remove the edges that leave `sources` (by default, all of them), and add `edges`."""


class GraphStore(Protocol):
    cache: Cache

    def afresh(self) -> GraphStore:
        """The same store, with no table remembered or cached."""

    def read(self) -> AbstractContextManager[Snapshot]:
        """The newest revision. Reading neither waits for a writer nor creates the store."""

    def write(self) -> AbstractContextManager[Transaction]:
        """Hold the store, and commit on leaving the block unless it raised.

        A second writer waits briefly, and then gets a StoreBusyError that names the holder.
        """

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Rows:
        """Run a user's Cypher, which can neither write nor reach files, for `timeout` seconds."""
