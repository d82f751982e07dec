"""What watching a folder works with: arriving files, frozen charts and alerts."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lotcause.schema.names import compound_key
from lotcause.schema.rows import Rows


@dataclass(frozen=True)
class Arrival:
    path: Path
    stamp: str
    """Its size and times, which tell without reading it that it has not changed."""
    digest: str | None
    problem: str | None = None
    """Why it was not loaded."""

    @property
    def key(self) -> str:
        return storable(str(self.path))


def storable(text: str) -> str:
    """A file's name need not be Unicode, but what the graph holds must be."""
    return text.encode(errors="backslashreplace").decode()


@dataclass(frozen=True)
class Alert:
    """What was said, which never changes. docs/watch.md describes each part."""

    id: str
    kind: str
    rule: str
    message: str
    raised_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    parameter: str | None = None
    direction: str | None = None
    batch: str | None = None
    conditions: str | None = None
    value: float | None = None
    cause: str | None = None
    probability: float | None = None
    share: float | None = None
    defects: int = 0
    plot: str | None = field(default=None, repr=False)
    """The chart as it stood, in JSON."""

    def record(self) -> dict[str, Any]:
        """As scripts and webhooks get it."""
        parts = {name: getattr(self, name) for name in _COLUMNS}
        return parts | {"raised_at": self.raised_at.isoformat(timespec="seconds")}


_COLUMNS = [part.name for part in fields(Alert) if part.repr]


def alert_rows(alerts: Iterable[Alert]) -> Rows:
    return Rows(_COLUMNS, [list(alert.record().values()) for alert in alerts])


def alert_id(*facts: str) -> str:
    """The same for the same event, whoever works it out and when."""
    return hashlib.sha256(compound_key(*facts).encode()).hexdigest()[:16]


@dataclass
class Incident:
    """One thing that went wrong: its alert, and what has been put down to it since."""

    alert: Alert
    subject: str | None
    """The likely cause, or else the column that signalled."""
    kinds: set[str]
    batches: set[str]


@dataclass(frozen=True)
class Normal:
    """What one column does among like batches."""

    centre: float
    spread: float
    doubt: float
    """The variance of `centre` as an estimate, in squared spreads."""
    batches: int


@dataclass(frozen=True)
class AlarmLimits:
    """For values that are counted in spreads from their class's centre."""

    weight: float
    """Of the newest value in the EWMA."""
    sigma: float
    """Of the EWMA."""
    below: float | None
    above: float
    """How many sigmas the EWMA may stray."""
    lowest: float | None
    highest: float | None
    """For a single value. A verdict has neither."""
    batches: int


@dataclass(frozen=True)
class WatchedColumn:
    name: str
    normals: dict[str, Normal]
    """By the conditions of each class, in JSON."""
    limits: AlarmLimits
    frozen_at: datetime = field(default_factory=lambda: datetime.now(UTC))
