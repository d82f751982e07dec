"""CACC discretisation (Tsai, Lee and Yang, 2008)."""

from collections.abc import Iterator

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask


def cuts(values: Floats, labels: Indices | Mask) -> Iterator[tuple[float, float]]:
    """Each cut in the order it is made, with the score that it brings. Blanks are passed over."""
    seen = np.isfinite(values)
    levels, level = np.unique(values[seen], return_inverse=True)
    classes, label = np.unique(labels[seen], return_inverse=True)
    if len(levels) < 2 or len(classes) < 2:
        return
    counts = np.bincount(level * len(classes) + label, minlength=len(levels) * len(classes))
    counts = counts.reshape(len(levels), len(classes))
    # The score is convex along a run of one class, so the best cut is never inside such a run.
    in_one_class = np.count_nonzero(counts[1:] + counts[:-1], axis=1) == 1
    places = np.flatnonzero(~in_one_class) + 1
    below = np.vstack([np.zeros(len(classes)), counts.cumsum(axis=0)])
    totals, edges = below[-1], np.array([0, len(levels)])

    def association(starts: Indices, ends: Indices) -> Floats:
        inside = below[ends] - below[starts]
        return (inside**2 / totals).sum(axis=1) / inside.sum(axis=1)

    best = 0.0
    while len(places):
        interval, now = np.searchsorted(edges, places) - 1, association(edges[:-1], edges[1:])
        split = association(edges[interval], places) + association(places, edges[interval + 1])
        gains = split - now[interval]
        choice, intervals = int(gains.argmax()), len(edges)
        # The paper's y, divided by the number of rows.
        y = max(now.sum() + gains[choice] - 1, 0) / np.log(intervals + 1)
        score = float(np.sqrt(y / (y + 1)))
        if score <= best and intervals > len(classes):
            return
        best, place = score, places[choice]
        yield (float(levels[place - 1]) + float(levels[place])) / 2, score
        edges, places = np.sort(np.append(edges, place)), np.delete(places, choice)
