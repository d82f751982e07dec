"""The folder: table files that never change, the list of the current ones, and the writer's lock.

A writer adds files for the tables that it changed, and then renames a new list into place.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lotcause.errors import StoreError
from lotcause.kg.refusals import being_written, this_process, too_new
from lotcause.kg.store import FORMAT_VERSION

_POINTER = "current.json"
_NEXT_POINTER = "current.next"
_LOCK = "writer.lock"
_HOLDER = "writer.txt"
_TABLES = "tables"


class TableFile(NamedTuple):
    written_at: int
    """The revision."""
    size: int
    crc32: int


@dataclass(frozen=True)
class Generation:
    """The graph at one revision. A table that it does not list is empty."""

    revision: int = 0
    tables: Mapping[str, TableFile] = field(default_factory=dict)
    format: int = FORMAT_VERSION

    @property
    def is_outdated(self) -> bool:
        return self.revision > 0 and self.format < FORMAT_VERSION

    @property
    def checksum(self) -> int:
        return zlib.crc32(json.dumps(vars(self), sort_keys=True).encode())


@dataclass(frozen=True)
class OpenGeneration:
    """Its files stay readable even if a writer sweeps them away."""

    folder: "Folder"
    generation: Generation
    files: Mapping[str, BinaryIO]

    def content(self, table: str) -> bytes:
        file, listed = self.files[table], self.generation.tables[table]
        file.seek(0)
        if zlib.crc32(content := file.read()) != listed.crc32:
            raise self.folder.damaged(f"{Path(file.name).name} has changed since it was written")
        return content


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache = path / "cache"

    def current(self) -> Generation:
        if self.path.is_file():
            raise StoreError(f"{self.path} is a file, and a store is a folder.")
        names = {path.name for path in self.path.iterdir()} if self.path.exists() else set()
        if not (self.path / _POINTER).exists():
            if any((self.path / _TABLES).glob("*-0?????.parquet")):
                raise self.damaged(f"{_POINTER} is missing")
            if {name for name in names if name[0] != "."} - {_LOCK, _HOLDER, _NEXT_POINTER}:
                raise StoreError(f"{self.path} holds other files. Give the store its own folder.")
            return Generation()
        try:
            pointer = json.loads((self.path / _POINTER).read_bytes())
            if pointer["format"] > FORMAT_VERSION:
                raise too_new(self.path, pointer["format"])
            tables = {name: TableFile(*listed) for name, listed in pointer["tables"].items()}
            generation = Generation(pointer["revision"], tables, pointer["format"])
            if generation.checksum == pointer["crc32"]:
                return generation
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise self.damaged(f"{_POINTER} cannot be read")

    @contextmanager
    def open(self) -> Iterator[OpenGeneration]:
        while True:
            generation = self.current()
            with ExitStack() as stack:
                try:
                    files: dict[str, BinaryIO] = {
                        table: stack.enter_context(self._file(table, listed).open("rb"))
                        for table, listed in generation.tables.items()
                    }
                except FileNotFoundError as error:
                    if self.current() != generation:  # a writer has just replaced it
                        continue
                    raise self.damaged(f"{Path(error.filename).name} is missing") from None
                for table, file in files.items():
                    if os.fstat(file.fileno()).st_size != generation.tables[table].size:
                        raise self.damaged(f"{Path(file.name).name} has the wrong size")
                yield OpenGeneration(self, generation, files)
                return

    @contextmanager
    def hold(self, patience: float) -> Iterator[None]:
        """Be the one writer. The system frees the lock if this process dies."""
        from filelock import FileLock, Timeout

        self.current()  # a folder that is not ours gets no lock file
        self.path.mkdir(parents=True, exist_ok=True)
        holder = self.path / _HOLDER
        try:
            lock = FileLock(self.path / _LOCK).acquire(timeout=patience)
        except Timeout:
            who = "another process"
            with suppress(OSError):
                who = holder.read_text(encoding="utf-8") or who
            raise being_written(self.path, who) from None
        with lock:
            try:
                holder.write_text(this_process(), encoding="utf-8")
                yield
            finally:
                holder.unlink(missing_ok=True)

    def commit(self, base: Generation, changed: Iterable[tuple[str, bytes | None]]) -> Generation:
        """Make the next generation current. A table with no content is left out of it."""
        if base.revision == 0:
            self._point_at(base)  # tells a first write that was cut short from a lost pointer
        (self.path / _TABLES).mkdir(exist_ok=True)
        revision, tables = base.revision + 1, dict(base.tables)
        try:
            self._sweep()
            for table, content in changed:
                tables.pop(table, None)
                if content:
                    tables[table] = TableFile(revision, len(content), zlib.crc32(content))
                    _write_through(self._file(table, tables[table]), content)
            _sync_folder(self.path / _TABLES)
            self._point_at(generation := Generation(revision, tables))
            return generation
        finally:
            self._sweep()

    def damaged(self, reason: str) -> StoreError:
        return StoreError(
            f"The store {self.path} is damaged: {reason}. "
            "Restore the folder from a backup, or load your files into a new store."
        )

    def _file(self, table: str, listed: TableFile) -> Path:
        return self.path / _TABLES / f"{table}-{listed.written_at:06d}.parquet"

    def _point_at(self, generation: Generation) -> None:
        pointer = json.dumps({**vars(generation), "crc32": generation.checksum}, sort_keys=True)
        _write_through(self.path / _NEXT_POINTER, pointer.encode())
        (self.path / _NEXT_POINTER).replace(self.path / _POINTER)
        _sync_folder(self.path)

    def _sweep(self) -> None:
        kept = {self._file(*entry) for entry in self.current().tables.items()}
        for path in set((self.path / _TABLES).glob("*.parquet")) - kept:
            with suppress(PermissionError):  # on Windows, a reader still has it open
                path.unlink()


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
