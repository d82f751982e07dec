"""Puts an export in place whole, and over nothing but an earlier export."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from lotcause.errors import InputError

_LIST = ".lotcause-export"
"""In a folder of tables, the names of the files that exports wrote."""
_RDF_OPENINGS = (
    b"# Exported by lotcause\n",
    b'{"@context": {\n "@version": 1.1,\n "lc": "urn:lotcause:',
)


@contextmanager
def staged_file(path: Path, *, force: bool) -> Iterator[Path]:
    """Where to write the file that becomes `path` if the block ends well."""
    with _failing_as_input(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file, and this export is one. Choose another name.")
        if path.exists() and not (force or _is_an_export(path)):
            raise _in_the_way(path)
        target = Path(os.path.realpath(path))
        with _staging(target.parent) as staging:
            yield staging / "export"
            _move(staging / "export", target)


@contextmanager
def staged_folder(path: Path, *, force: bool) -> Iterator[Path]:
    """Where to write the files that go into the folder `path`. Other files there stay."""
    with _failing_as_input(path):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and tables need a folder. Choose another name.")
        with _staging(path if path.exists() else path.parent) as staging:
            (draft := staging / "export").mkdir()
            yield draft
            names = sorted(file.name for file in draft.iterdir())
            ours = (path / _LIST).read_bytes().split() if (path / _LIST).is_file() else []
            for there in (path / name for name in names if (path / name).exists()):
                if not there.is_file() or not (force or there.name.encode() in ours):
                    raise _in_the_way(there)
            (draft / _LIST).write_bytes(b"\n".join(sorted({*ours, *map(str.encode, names)})))
            if path.exists():
                for name in (_LIST, *names):
                    _move(draft / name, path / name)
            else:
                draft.rename(path)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """On the disk of the target, so that a rename is all that it takes to finish."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".lotcause-", dir=folder) as staging:
        yield Path(staging)


def _move(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)


def _is_an_export(path: Path) -> bool:
    """An empty file holds nothing to lose. A workbook that someone saved since is theirs."""
    from lotcause.kg.backup import MANIFEST

    with path.open("rb") as file:
        opening = file.read(100)
    if not opening.startswith(b"PK"):
        return not opening or opening.startswith(_RDF_OPENINGS)
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        if MANIFEST in archive.namelist():
            return True
        with archive.open("docProps/core.xml") as about:
            return b"<cp:lastModifiedBy>lotcause<" in about.read(10_000)
    return False


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and is not an earlier export. Choose another name, or give --force."
    )


@contextmanager
def _failing_as_input(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from None
