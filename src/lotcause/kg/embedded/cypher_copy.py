"""The Ladybug copy of the tables, which answers Cypher. The first query after a write makes it.

Ladybug cannot be changed in place safely: a kill during a commit can lose part of it, and an open
reader sees garbage after a checkpoint. So a finished copy is never changed.
"""

from __future__ import annotations

import json
import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from lotcause.kg.embedded.folder import OpenGeneration
from lotcause.schema.graph import table_name
from lotcause.schema.ontology import BATCH, KINDS, Kind

if TYPE_CHECKING:
    import pandas as pd

_NOTE = "cypher.json"
# Dropped tables leave holes in a file, so now and then it is built anew instead of patched.
_MOST_PATCHES = 10

log = logging.getLogger("lotcause")


@dataclass(frozen=True)
class _Copy:
    name: str
    crc32: int
    tables: dict[str, int]
    """The checksum of each table that it was made from."""
    patches: int
    made_with: str


@contextmanager
def cypher_copy(opened: OpenGeneration, frame: Callable[[Kind], pd.DataFrame]) -> Iterator[Path]:
    cache = opened.folder.cache
    tables = {name: listed.crc32 for name, listed in opened.generation.tables.items()}
    if (copy := _intact_copy(cache)) and copy.tables == tables:
        yield cache / copy.name
    elif os.access(cache if cache.exists() else cache.parent, os.W_OK):
        yield _renew(cache, tables, frame)
    else:  # a colleague who may only read the store
        with TemporaryDirectory() as scratch:
            yield _renew(Path(scratch), tables, frame)


def _intact_copy(cache: Path) -> _Copy | None:
    """Ladybug may crash or answer wrongly on a damaged file, so it is checked first."""
    with suppress(OSError, ValueError, TypeError):
        copy = _Copy(**json.loads((cache / _NOTE).read_bytes()))
        if copy.made_with == _made_with() and _crc32(cache / copy.name) == copy.crc32:
            return copy
    return None


def _made_with() -> str:
    return f"Ladybug {version('ladybug')}, ontology {zlib.crc32(repr(KINDS).encode()):08x}"


def _renew(cache: Path, tables: dict[str, int], frame: Callable[[Kind], pd.DataFrame]) -> Path:
    from filelock import FileLock

    from lotcause.kg.embedded.cypher_tables import with_dependants, write_tables

    cache.mkdir(exist_ok=True)
    with FileLock(cache / "cypher.lock"):
        old = _intact_copy(cache)
        if old and old.tables == tables:  # another query came first
            return cache / old.name
        log.info("Indexing the graph for Cypher")
        # The one before stays, for a query that is about to open it.
        _remove_copies(cache, but=old)
        draft, stale, patches = cache / "draft.lbug", set(KINDS), 0
        if old and old.patches < _MOST_PATCHES:
            changed = [
                k for k in KINDS if old.tables.get(table_name(k)) != tables.get(table_name(k))
            ]
            if BATCH not in changed:  # most of the file hangs on the batches
                shutil.copyfile(cache / old.name, draft)
                stale, patches = with_dependants(changed), old.patches + 1
        try:
            write_tables(draft, {kind: frame(kind) for kind in KINDS if kind in stale})
        except BaseException:
            _remove_copies(cache, but=old)
            raise
        checksum = _crc32(draft)
        copy = _Copy(f"{checksum:08x}.lbug", checksum, tables, patches, _made_with())
        draft.replace(cache / copy.name)
        (cache / _NOTE).write_text(json.dumps(vars(copy)), encoding="utf-8")
        return cache / copy.name


def _remove_copies(cache: Path, but: _Copy | None) -> None:
    for path in cache.glob("*.lbug*"):
        if not (but and path.name == but.name):
            with suppress(PermissionError):  # on Windows, a query still has it open
                path.unlink()


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
