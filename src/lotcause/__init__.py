"""Tells a quality engineer why a batch went out of specification."""

from typing import TYPE_CHECKING, Any

from lotcause.errors import (
    InputError,
    LotcauseError,
    QueryError,
    StoreBusyError,
    StoreError,
    StoreUnreachableError,
)

if TYPE_CHECKING:
    from lotcause.project import Project

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "LotcauseError",
    "Project",
    "QueryError",
    "StoreBusyError",
    "StoreError",
    "StoreUnreachableError",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `lotcause --help` does not wait for pandas.
    if name == "Project":
        from lotcause.project import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
