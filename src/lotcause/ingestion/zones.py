"""Turns a plant's wall-clock times into UTC, through the hour that repeats in autumn."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.ingestion.problems import Problems
from lotcause.schema.layout import Notation

# Zones are not defined beyond these; such a date stands for "always" or "never" anyway.
_EARLIEST, _LATEST = pd.Timestamp("1900-01-02"), pd.Timestamp("2200-01-01")
_SORTED_SHARE = 0.95


def to_utc(
    path: Path,
    times: pd.Series,
    zoned: NDArray[np.bool_],
    notation: Notation,
    problems: Problems,
    *,
    distinct: bool = False,
) -> pd.Series:
    """`times` is in file order. `distinct` says that no two of them are the same moment."""
    zone = notation.timezone
    if zone in (None, "UTC") or zoned.all():
        return times
    local = times.where(~zoned & times.between(_EARLIEST, _LATEST))
    utc = _localized(local, zone, "NaT")
    odd = local[utc.isna() & local.notna()]
    passes = [_localized(odd, zone, np.full(len(odd), summer)) for summer in (True, False)]
    first, second = pd.concat(passes, axis=1).min(axis=1), pd.concat(passes, axis=1).max(axis=1)
    problems.add_cells(
        path,
        odd[first.isna()].astype("str"),
        f"never happened in {zone}, where the clocks went forward",
        "If the file's clock ignores summer time, give its `timezone` under [[files]] in "
        'plant.toml, such as "UTC", or "Etc/GMT-1" for one hour east of it.',
    )
    repeated = odd[first.notna()]
    direction = _direction(local) if len(repeated) else 0
    for _, night in repeated.groupby(repeated.dt.normalize()):
        later = _second_pass(night, direction, distinct=distinct)
        if later is None and notation.repeated_hour is None:
            problems.add_cells(
                path,
                night.astype("str"),
                f"happened twice in {zone}, and the order of the rows does not say which is meant",
                'Set `repeated_hour` in plant.toml to "first" or "second", or add the offset.',
            )
        if later is None:
            later = np.full(len(night), notation.repeated_hour == "second")
        utc[night.index] = first[night.index].mask(later, second[night.index])
    return utc.fillna(times)


def _localized(times: pd.Series, zone: str | None, ambiguous: Any) -> pd.Series:
    return times.dt.tz_localize(zone, ambiguous, nonexistent="NaT").dt.tz_convert(None)


def _direction(times: pd.Series) -> int:
    """1 if the rows run forward in time, -1 if backward, and 0 if they are not in order."""
    steps = np.sign(np.diff(times.dropna().to_numpy().view("int64")))
    forward, backward = int((steps > 0).sum()), int((steps < 0).sum())
    allowed = max(1, (1 - _SORTED_SHARE) * (forward + backward))
    return int(np.sign(forward - backward)) if min(forward, backward) <= allowed else 0


def _second_pass(night: pd.Series, direction: int, *, distinct: bool) -> NDArray[np.bool_] | None:
    """Which times come after the clock was put back, if the rows show it going back just once."""
    steps = np.diff(night.to_numpy().view("int64")) * direction
    back = steps <= 0 if distinct and not (steps < 0).any() else steps < 0
    if not direction or back.sum() != 1:
        return None
    after = np.arange(len(night)) > back.argmax()
    return after if direction > 0 else ~after
