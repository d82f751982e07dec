"""The samples of one tag, and what they come to over windows of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Moments = NDArray[np.int64]
"""Microseconds since 1970."""
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Trend:
    """In order of time, with one sample for each moment. A bad sample's value is NaN."""

    times: Moments
    values: Floats

    def __len__(self) -> int:
        return len(self.times)

    @classmethod
    def of(cls, parts: Sequence[tuple[Moments, Floats]]) -> tuple[Self, int]:
        """Of two samples at one moment the later given counts. Also says how many such differ."""
        times = np.concatenate([np.empty(0, np.int64), *(times for times, _ in parts)])
        values = np.concatenate([np.empty(0), *(values for _, values in parts)])
        if (times[1:] > times[:-1]).all():
            return cls(times, values), 0
        order = np.argsort(times, kind="stable")
        times, values = times[order], values[order]
        repeated = np.flatnonzero(times[1:] == times[:-1])
        disputed = int((np.abs(values[repeated] - values[repeated + 1]) > 0).sum())
        return cls(np.delete(times, repeated), np.delete(values, repeated)), disputed

    def good(self, lowest: float, highest: float) -> "Trend":
        kept = (self.values >= lowest) & (self.values <= highest)
        return self if kept.all() else Trend(self.times[kept], self.values[kept])

    def over(self, starts: Moments, ends: Moments, gap: int) -> dict[str, Floats]:
        """`mean`, `min`, `max`, `end` and `covered` from each start up to, but without, its end.

        A value holds until the next sample, for at most `gap`. The mean is weighted by that time,
        and `covered` is the share of the window during which some value held.
        """
        found = {name: np.full(len(starts), np.nan) for name in ("mean", "min", "max", "end")}
        found["covered"] = np.zeros(len(starts))
        times, values = self.times, self.values
        held_until = times + gap
        np.minimum(held_until[:-1], times[1:], out=held_until[:-1])
        firsts = np.searchsorted(held_until, starts, "right")
        lasts = np.searchsorted(times, ends, "left") - 1
        rows = np.flatnonzero((firsts <= lasts) & (starts < ends))
        if not len(rows):
            return found
        rows = rows[np.argsort(firsts[rows], kind="stable")]
        first, last, start, end = firsts[rows], lasts[rows], starts[rows], ends[rows]

        def inside(sample: NDArray[Any]) -> NDArray[Any]:
            return np.minimum(held_until[sample], end) - np.maximum(times[sample], start)

        # Each window is summed by itself, so that no sample outside it can change a digit.
        head, tail, end_held = inside(first), inside(last) * (last > first), held_until[last] >= end
        lengths = np.subtract(held_until, times, out=held_until)
        covered = head + tail + _between(np.add, lengths, first, last, 0)
        area = values[first] * head + values[last] * tail
        area += _between(np.add, values * lengths, first, last, 0)
        for name, extreme, neutral in (("min", np.minimum, np.inf), ("max", np.maximum, -np.inf)):
            rest = _between(extreme, values, first, last, neutral)
            found[name][rows] = extreme(extreme(values[first], values[last]), rest)
        found["mean"][rows] = area / covered
        found["end"][rows] = np.where(end_held, values[last], np.nan)
        found["covered"][rows] = covered / (end - start)
        return found


def _between(
    reduce: np.ufunc, values: NDArray[Any], first: NDArray[Any], last: NDArray[Any], neutral: float
) -> NDArray[Any]:
    """`reduce` over what lies strictly between each first and last."""
    bounds = np.column_stack([np.minimum(first + 1, last), last]).ravel()
    return np.where(last > first + 1, reduce.reduceat(values, bounds)[::2], neutral)
