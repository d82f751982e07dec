"""Writes pages, and other text that a command is asked to put in a file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import FilePath
from lotcause.project.destination import staged_file

if TYPE_CHECKING:
    from lotcause.report.page import Section


def page_path(name: FilePath) -> Path:
    return path_ending_in(name, ".html", ".htm")


def path_ending_in(name: FilePath, *suffixes: str) -> Path:
    """Checked before the work, and so that a slip cannot overwrite a data file."""
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name should end in {' or '.join(suffixes)}.")
    return path


def write_page(name: FilePath, title: str, sections: Sequence[Section], subtitle: str = "") -> None:
    from lotcause.report.page import standalone

    write_text(page_path(name), standalone(title, sections, subtitle))


def write_text(path: Path, text: str) -> None:
    with staged_file(path, force=True) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
