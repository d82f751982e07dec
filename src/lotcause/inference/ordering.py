"""Finds the causal order inside a step, where the plant description leaves it open.

A fault shows in its source and in all that follow. Regressed the right way round it leaves one
lone excursion, and the wrong way round two, which a heavy-tailed likelihood tells apart. Sources
are peeled off one at a time, as in DirectLiNGAM (Shimizu and others, 2011).
"""

import numpy as np

from lotcause.inference.arrays import Floats

_RELATED_SIGMAS = 4.0
_FAULT_RATE = 0.01
_FAULT_SPREAD = 8.0
_SAME_CORRELATION = 0.93
_ALL_BUT_EQUAL = 0.995
_LONE_EXCURSION = 4.0
_CLEAR_DIRECTION = 30.0  # log likelihood; about five faults' worth


def causal_order(leftovers: Floats, stated: Floats) -> tuple[list[int], list[tuple[int, int]]]:
    """The order of the rows, and the pairs that move as one, with nothing to show which leads.

    `stated` is 1 where experts require that a row drives a column, and -1 where they forbid it.
    """
    rows = leftovers - leftovers.mean(axis=1, keepdims=True)
    count, batches = rows.shape
    lead = np.zeros((count, count))  # how much likelier it is that the row drives the column
    costs = _costs(rows)
    gram = rows @ rows.T + 1e-9 * np.eye(count)
    waiting, stale = list(range(count)), set(range(count))
    order: list[int] = []
    twins: list[tuple[int, int]] = []

    def related(one: int) -> tuple[list[int], Floats]:
        others = np.array([other for other in waiting if other != one], np.intp)
        correlation = np.abs(gram[one, others]) / np.sqrt(gram[one, one] * gram.diagonal()[others])
        close = correlation > _RELATED_SIGMAS / np.sqrt(batches)
        return others[close].tolist(), correlation[close]

    while waiting:
        lead[list(stale)] = lead[:, list(stale)] = 0
        for one in sorted(stale):
            others = [other for other in related(one)[0] if other not in stale or other > one]
            shared = gram[one, others][:, None]
            forward = costs[one] + _costs(rows[others] - shared / gram[one, one] * rows[one])
            slopes = shared / gram.diagonal()[others][:, None]
            backward = costs[others] + _costs(rows[one] - slopes * rows[others])
            lead[one, others], lead[others, one] = backward - forward, forward - backward
        ruled = np.where(stated < 0, -np.abs(lead), np.where(stated.T < 0, np.abs(lead), lead))
        against = (np.minimum(ruled[np.ix_(waiting, waiting)], 0) ** 2).sum(axis=1)
        against[(stated[np.ix_(waiting, waiting)] > 0).any(axis=0)] = np.inf
        source = waiting[int(against.argmin())]
        followers, correlation = related(source)
        rows[followers] -= (gram[source, followers] / gram[source, source])[:, None] * rows[source]
        twins += [
            (source, follower)
            for follower, closeness in zip(followers, correlation, strict=True)
            if _undecided(closeness, lead[source, follower], rows[follower])
            and not (stated[source, follower] or stated[follower, source])
        ]
        gram[followers] = rows[followers] @ rows.T
        gram[:, followers] = gram[followers].T
        gram[followers, followers] += 1e-9
        costs[followers] = _costs(rows[followers])
        waiting.remove(source)
        order.append(source)
        stale = set(followers)
    return order, twins


def _undecided(correlation: float, lead: float, residuals: Floats) -> bool:
    """Whether two that move together show too little of which one leads."""
    spread = max(float(residuals.std()), 1e-3)
    lone = int(np.count_nonzero(np.abs(residuals) > _LONE_EXCURSION * spread))
    if correlation < _SAME_CORRELATION or lone >= 2 + len(residuals) / 2000:
        return False
    # Between near copies, rounding and the shape of the noise sway the likelihood at will.
    return correlation > _ALL_BUT_EQUAL or lead < _CLEAR_DIRECTION


def _costs(rows: Floats) -> Floats:
    """The negative log likelihood of each row, as normal noise with a few faults."""
    squares = rows.astype(np.float32) ** 2
    variance = squares.mean(axis=1, keepdims=True) + 1e-6
    for _ in range(3):
        variance = np.minimum(squares, 9 * variance).mean(axis=1, keepdims=True) + 1e-6
    squares /= variance
    fault = _FAULT_RATE / _FAULT_SPREAD / (1 + squares / _FAULT_SPREAD**2)
    density = np.exp(-np.minimum(squares, 100) / 2) + fault
    total = rows.shape[1] * np.log(variance[:, 0], dtype=np.float64) / 2
    return total - np.log(density).sum(axis=1, dtype=np.float64)
