"""Opens a file of claims or prose, within the limits on its size."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lotcause.errors import InputError, LotcauseError

MAX_FILE_BYTES = 50 << 20
MAX_UNPACKED_BYTES = 200 << 20


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def text_encoding(data: bytes, of_the_plant: str | None) -> str | None:
    """People's own files are mostly UTF-8, whatever the plant's systems write."""
    return of_the_plant if "\ufffd" in data.decode(errors="replace") else None


def is_zip(path: Path, data: bytes) -> bool:
    """Whether it is packed, as .docx and .xlsx are. One that unpacks to too much is refused."""
    if not data.startswith(b"PK\3\4"):
        return False
    with unreadable(path, "a whole Office file"), zipfile.ZipFile(io.BytesIO(data)) as packed:
        if sum(member.file_size for member in packed.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB. Split it."
            )
    return True


@contextmanager
def unreadable(path: Path, expected: str) -> Iterator[None]:
    """Parsers raise errors of every kind on a damaged file, and to the user all mean the same."""
    try:
        yield
    except (LotcauseError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{path} cannot be read as {expected}.") from error
