"""Files of what can be read or worked out again. One that is missing or damaged is no error."""

import hashlib
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_CHECKSUM_BYTES = 4


@dataclass(frozen=True)
class Cache:
    """Each slot holds one content, under a key that tells what it was made from."""

    folder: Path | None
    """None keeps nothing."""

    def get(self, slot: str, key: str) -> memoryview | None:
        if not self.folder:
            return None
        with suppress(OSError):
            stored = memoryview((self.folder / _name(slot, key)).read_bytes())
            content, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
            if zlib.crc32(content).to_bytes(_CHECKSUM_BYTES) == checksum:
                return content
        return None

    def put(self, slot: str, key: str, pieces: Iterable[bytes | memoryview]) -> None:
        """A file that is cut short fails its checksum, so this needs no lock."""
        if not self.folder:
            return
        with suppress(OSError):  # a full disk, or a store that may only be read
            self.folder.mkdir(parents=True, exist_ok=True)
            self._clear(slot)
            try:
                with (self.folder / _name(slot, key)).open("wb") as file:
                    checksum = 0
                    for piece in pieces:
                        file.write(piece)
                        checksum = zlib.crc32(piece, checksum)
                    file.write(checksum.to_bytes(_CHECKSUM_BYTES))
            except OSError:
                self._clear(slot)

    def _clear(self, slot: str) -> None:
        for path in self.folder.glob(f"*.{slot}") if self.folder else ():
            path.unlink(missing_ok=True)


def _name(slot: str, key: str) -> str:
    return f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.{slot}"
