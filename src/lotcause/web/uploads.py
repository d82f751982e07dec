"""Files that a browser sends, kept under their own names for as long as they are needed."""

import os
import re
import shutil
import tempfile
import weakref
from pathlib import Path

from flask import g, request

from lotcause.errors import InputError
from lotcause.schema.names import quoted

_PREFIX = "lotcause-upload-"
_LONGEST_NAME_BYTES = 200
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u202a-\u202e\u2066-\u2069]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # on Windows


class Folder:
    """A private folder, removed when no request, job or draft refers to it any more."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def scratch() -> Path:
    """A new folder that lasts as long as this request, and any job that it starts."""
    g.setdefault("folders", []).append(folder := Folder())
    return folder.path


def uploaded(field: str = "files", *, required: bool = True) -> list[Path]:
    """The files of a form's field, saved in a scratch folder."""
    files = [file for file in request.files.getlist(field) if file.filename]
    if required and not files:
        raise InputError("Choose a file.")
    folder, paths = scratch(), []
    for file in files:
        path = folder / safe_name(file.filename or "")
        if path.exists():
            raise InputError(f"Two of the files are called {quoted(path.name)}. Rename one.")
        try:
            file.save(path)
        except OSError as error:
            raise InputError(f"{path.name} could not be kept: {error.strerror}.") from None
        paths.append(path)
    return paths


def safe_name(given: str) -> str:
    """Keeps letters of any script, since `[[files]]` in plant.toml matches on names."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", given)[-1]).strip(" .") or "upload"
    name = name.encode(errors="replace")[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return f"_{name}" if _DEVICE.match(name) else name


def without_folders(message: str) -> str:
    """A message should name an uploaded file as its sender knows it."""
    start = re.escape(str(Path(tempfile.gettempdir(), _PREFIX)))
    return re.sub(rf"{start}\w+{re.escape(os.sep)}", "", message)
