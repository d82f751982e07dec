"""A folder that files arrive in: tells which are new, and when each is fully written."""

import hashlib
import os
import signal
import stat
import sys
import time
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lotcause.errors import InputError
from lotcause.schema.alerts import Arrival, storable

# Multiples of the settling time, for files that look unfinished.
UNENDED_WAIT = 10
_OPEN_WAIT = 30
_OVERDUE_SECONDS = 300.0

CHANGING = "it is still changing"
OPEN = "a program has it open for writing"
UNENDED = "it stops short of a proper end"

_PASSED_OVER_STARTS = (".", "~", "#")
_PASSED_OVER_ENDS = (
    *("~", ".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download"),
    *(".lock", ".lck", ".swp", ".bak", ".toml", "thumbs.db", "desktop.ini"),
)


class FolderError(InputError):
    """The folder cannot be listed."""


@dataclass(frozen=True)
class _Sighting:
    stamp: str
    first_seen: float
    still_since: float


class Inbox:
    def __init__(
        self, folder: Path, settle: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.folder, self.settle, self._clock = folder, settle, clock
        self._sightings: dict[Path, _Sighting] = {}
        self._overdue: set[Path] = set()
        self.waiting: dict[Path, str] = {}
        """The files that the last look left for later, and why."""

    def look(self, taken: Mapping[str, str]) -> list[Arrival]:
        """The finished files whose stamp is not the one in `taken`, oldest first."""
        now, earlier = self._clock(), self._sightings
        self._sightings, self.waiting, ready = {}, {}, []
        for path, status in self._files():
            if (stamp := _stamp(status)) == taken.get(storable(str(path))):
                continue
            seen = earlier.get(path, _Sighting(stamp, now, now))
            seen = seen if seen.stamp == stamp else _Sighting(stamp, seen.first_seen, now)
            self._sightings[path] = seen
            try:
                if reason := self._unfinished(path, seen, now, time.time() - status.st_mtime):
                    self.waiting[path] = reason
                else:
                    ready.append(Arrival(path, stamp, _digest(path)))
            except FileNotFoundError:
                continue
            except OSError:  # loading it will say what is wrong
                ready.append(Arrival(path, stamp, None))
        return ready

    def newly_overdue(self) -> dict[Path, str]:
        """Of the files that are waiting, each once, when it has been for a long time."""
        long_ago, told = self._clock() - _OVERDUE_SECONDS, self._overdue
        self._overdue = {p for p in self.waiting if self._sightings[p].first_seen <= long_ago}
        return {path: self.waiting[path] for path in sorted(self._overdue - told)}

    def _files(self) -> list[tuple[Path, os.stat_result]]:
        try:
            paths, found = list(self.folder.iterdir()), []
        except OSError as error:
            raise FolderError(f"{self.folder}: {error.strerror}.") from None
        for path in paths:
            name = path.name.lower()
            if not (name.startswith(_PASSED_OVER_STARTS) or name.endswith(_PASSED_OVER_ENDS)):
                with suppress(OSError):  # it has gone again, or is a link to nothing
                    if stat.S_ISREG((status := path.stat()).st_mode):
                        found.append((path, status))
        return sorted(found, key=lambda file: (file[1].st_mtime_ns, file[0]))

    def _unfinished(self, path: Path, seen: _Sighting, now: float, age: float) -> str | None:
        # Stillness is seen, not read off the file: a copy keeps its old time as it grows.
        if (still := now - seen.still_since) < self.settle:
            return CHANGING
        is_open, is_ended = _is_open_for_writing(path), _is_ended(path)
        # A logger never closes its file, so in the end its whole lines are taken.
        if is_open and not (
            is_ended and max(now - seen.first_seen, age) >= _OPEN_WAIT * self.settle
        ):
            return OPEN
        if not is_ended and max(still, age) < UNENDED_WAIT * self.settle:
            return UNENDED
        return None


def has_changed(arrival: Arrival) -> bool:
    """Whether it has been written to, or removed, since it was found to be finished."""
    try:
        return _stamp(arrival.path.stat()) != arrival.stamp
    except OSError:
        return True


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}/{status.st_mtime_ns}/{status.st_ctime_ns}"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_ended(path: Path) -> bool:
    """A workbook has its directory, Parquet its footer, and text a line end."""
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(max(path.stat().st_size - 4, 0))
        end = file.read(4)
    if start == b"PK\3\4":
        return zipfile.is_zipfile(path)
    if start == b"PAR1":
        return end == start
    return start == b"\xd0\xcf\x11\xe0" or end.rstrip(b"\0\x1a").endswith((b"\n", b"\r"))


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a lease on such a file. It tells only the file's owner, or root."""
    if sys.platform != "linux":
        return False
    import fcntl

    with path.open("rb") as file:
        try:
            # A writer that comes during the lease sends a signal, by default a deadly one.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
