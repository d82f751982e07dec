"""The folder: numbered generations, the pointer to the current one, and the writer's lock.

Ladybug cannot be changed in place safely: a kill during a commit can lose part of it, and an open
reader sees garbage after a checkpoint. So a writer builds a new file and then moves the pointer.
"""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from lotcause.errors import StoreError
from lotcause.kg.refusals import being_written, this_process, too_new
from lotcause.kg.store import FORMAT_VERSION

_POINTER = "current.json"
_NEXT_POINTER = "current.next"
_LOCK = "writer.lock"
_HOLDER = "writer.txt"


@dataclass(frozen=True)
class Generation:
    revision: int
    crc32: int
    format: int = FORMAT_VERSION

    @property
    def is_outdated(self) -> bool:
        return self.revision > 0 and self.format < FORMAT_VERSION


class Generations:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, revision: int) -> Path:
        return self.folder / f"generation-{revision:06d}.lbug"

    def current(self) -> Generation:
        """Where the pointer stands; at revision 0 before the first write."""
        if self.folder.is_file():
            raise StoreError(f"{self.folder} is a file, and a store is a folder.")
        names = {path.name for path in self.folder.iterdir()} if self.folder.exists() else set()
        if _POINTER not in names:
            if any(name.startswith("generation-") for name in names):
                raise self._damaged(f"{_POINTER} is missing")
            if {name for name in names if name[0] != "."} - {_LOCK, _HOLDER, _NEXT_POINTER}:
                raise StoreError(f"{self.folder} holds other files. Give the store its own folder.")
            return Generation(0, 0)
        try:
            pointer = json.loads((self.folder / _POINTER).read_bytes())
            if pointer["format"] > FORMAT_VERSION:
                raise too_new(self.folder, pointer["format"])
            return Generation(int(pointer["revision"]), int(pointer["crc32"]), pointer["format"])
        except (ValueError, KeyError, TypeError):
            raise self._damaged(f"{_POINTER} cannot be read") from None

    def verified_path(self, generation: Generation) -> Path:
        """Ladybug may crash or answer wrongly on a damaged file, so check it first."""
        path = self.path(generation.revision)
        if not path.exists():
            raise self._damaged(f"{path.name} is missing")
        if _crc32(path) != generation.crc32:
            raise self._damaged(f"{path.name} has changed since it was written")
        return path

    @contextmanager
    def hold(self, patience: float) -> Iterator[None]:
        """Be the one writer. The system frees the lock if this process dies."""
        from filelock import FileLock, Timeout

        self.current()  # a folder that is not ours gets no lock file
        self.folder.mkdir(parents=True, exist_ok=True)
        holder = self.folder / _HOLDER
        try:
            lock = FileLock(self.folder / _LOCK).acquire(timeout=patience)
        except Timeout:
            who = "another process"
            with suppress(OSError):
                who = holder.read_text(encoding="utf-8") or who
            raise being_written(self.folder, who) from None
        with lock:
            try:
                holder.write_text(this_process(), encoding="utf-8")
                yield
            finally:
                holder.unlink(missing_ok=True)

    @contextmanager
    def draft(self, base: Generation) -> Iterator[Path]:
        """The path of the next generation, which becomes current if the block ends well."""
        if base.revision == 0:
            self._point_at(base)  # tells a first write that was cut short from a lost pointer
        self._sweep()
        path = self.path(base.revision + 1)
        try:
            yield path
            with path.open("rb+") as file:
                os.fsync(file.fileno())
            self._sync_folder()
            self._point_at(Generation(base.revision + 1, _crc32(path)))
        finally:
            self._sweep()

    def _point_at(self, generation: Generation) -> None:
        with (self.folder / _NEXT_POINTER).open("w", encoding="utf-8") as file:
            json.dump(asdict(generation), file)
            file.flush()
            os.fsync(file.fileno())
        (self.folder / _NEXT_POINTER).replace(self.folder / _POINTER)
        self._sync_folder()

    def _sync_folder(self) -> None:
        if os.name == "posix":
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _sweep(self) -> None:
        """Keep the current generation and the one before."""
        revision = self.current().revision
        for path in set(self.folder.glob("generation-*")):
            if path not in (self.path(revision), self.path(revision - 1)):
                with suppress(PermissionError):  # on Windows, a reader still has it open
                    path.unlink()

    def _damaged(self, reason: str) -> StoreError:
        return StoreError(
            f"The store {self.folder} is damaged: {reason}. "
            "Restore the folder from a backup, or load your files into a new store."
        )


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
