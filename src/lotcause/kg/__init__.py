"""The knowledge graph: the store protocol, the stores, and how facts map onto nodes and edges."""

import os
from pathlib import Path

from lotcause.kg.store import WRITER_PATIENCE_SECONDS, GraphStore


def open_store(
    location: str | os.PathLike[str], *, patience: float = WRITER_PATIENCE_SECONDS
) -> GraphStore:
    """The store in a folder or at a Neo4j URL. Nothing is read or created until it is used.

    A write waits `patience` seconds for another writer.
    """
    if "://" in str(location):
        from lotcause.kg.neo4j.address import read_address
        from lotcause.kg.neo4j.store import Neo4jStore

        return Neo4jStore(read_address(str(location)), patience)
    from lotcause.kg.embedded.store import EmbeddedStore

    return EmbeddedStore(Path(location), patience)
