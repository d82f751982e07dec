"""The knowledge graph: the store protocol, the stores, and how facts map onto nodes and edges."""

import os
from pathlib import Path

from lotcause.errors import StoreError
from lotcause.kg.store import WRITER_PATIENCE_SECONDS, GraphStore


def open_store(
    location: str | os.PathLike[str], *, patience: float = WRITER_PATIENCE_SECONDS
) -> GraphStore:
    """The store at `location`. Nothing is read or created until it is used.

    A write waits `patience` seconds for another writer.
    """
    if "://" in str(location):
        scheme = str(location).partition("://")[0]
        raise StoreError(f"This version keeps its store in a folder, not at a {scheme}:// URL.")
    from lotcause.kg.embedded.store import EmbeddedStore

    return EmbeddedStore(Path(location), patience)
