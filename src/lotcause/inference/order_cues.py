"""What tells the order inside a step, besides the faults that `order_scores` weighs."""

from collections.abc import Sequence

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.link_costs import FAR
from lotcause.inference.order_scores import standardised
from lotcause.inference.timeline import is_slow
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Quality

_SETTINGS_FIRST = 12.0  # the prior log odds that a setting moves a reading of its step
_MOVE_TOGETHER, _MEASURES_IT = 0.3, 0.995  # correlations
_HINT_SIGMAS, _HELPS_SIGMAS, _CLEAR_SIGMAS = 1.5, 2.5, 5.0
_MOST_BATCHES = 20_000
_FEWEST_JUMPS = 8
_IN_THE_TAIL = 0.9, 3.3  # standard deviations from the centre
_IN_USE, _AT_REST = (0.08, 0.45), 0.15
_OFTEN, _TAMER, _TIED = 0.4, 0.8, 0.3
_MOVED, _SHOWS_EVERY_DAY = 2.0, 0.3
_KNOTS = (0.01, 0.03, 0.07, 0.2, 0.5, 0.8, 0.9, 0.93, 0.95, 0.97, 0.99)  # quantiles
_NARROW = 0.65  # a tail's interquartile range is under this part of the whole's


def centred_result(history: BatchTable, quality: Quality, classes: Indices) -> Floats:
    """A quality, less its class's mean. A verdict is 1 for a failure."""
    own = history.column(quality.name)
    if quality.bad:
        own = history.results(quality)["state"].map({"fail": 1.0, "ok": 0.0})
    own = own.astype(float)
    return (own - own.groupby(classes).transform("mean")).to_numpy()


def prior_order(
    values: Floats, inherited: Floats, is_reading: Mask, results: Sequence[Floats], *, ordered: bool
) -> tuple[Floats, Mask]:
    """The cost of a link from each row to each other, and which rows must precede which.

    Settings come first, unless they only answer a reading. `values` are without what they
    have `inherited` from earlier steps. A result is NaN where untested.
    """
    values = standardised(values[:, -_MOST_BATCHES:])
    results = [result[-_MOST_BATCHES:] for result in results]
    penalty, precedes = _SETTINGS_FIRST * np.outer(is_reading, ~is_reading), _triggers(values)
    for setting in np.flatnonzero(~is_reading if is_reading.any() else is_reading):
        # A controller that answers earlier batches moves this one's reading in earnest.
        if is_late := ordered and _has_memory(values[setting], values[is_reading]):
            penalty[is_reading, setting] = np.inf
        rows = np.diff(values) if is_late else values
        centred = rows - rows.mean(axis=1, keepdims=True)
        sizes = np.linalg.norm(centred, axis=1) + 1e-9
        together = np.abs(centred @ centred[setting]) / sizes / sizes[setting] * is_reading
        if not _MOVE_TOGETHER < together[reading := together.argmax()] < _MEASURES_IT:
            continue
        pair, besides = values[[setting, reading]], inherited[[setting, reading], -_MOST_BATCHES:]
        sigmas = max((_helps(pair, besides, result) for result in results), default=0)
        if is_late:
            pair, besides = np.diff(pair), np.diff(besides)
            at_once = max((_helps(pair, besides, np.diff(result)) for result in results), default=0)
            sigmas = max(at_once, sigmas * (at_once > _HINT_SIGMAS))
        # No likelihood of normal noise can order a setting that mostly rests.
        rests = _use(values[setting]) is not None
        if sigmas > (_HINT_SIGMAS if rests else _HELPS_SIGMAS):
            penalty[reading, setting], penalty[setting, reading] = 0, _SETTINGS_FIRST + sigmas**2
            is_sure = rests or sigmas > _CLEAR_SIGMAS
            precedes[reading, setting] = is_sure or not _move_together_every_day(pair)
    return penalty, precedes & ~precedes.T


def tail_slope(first: Floats, second: Floats) -> float:
    """How far the second moves with the first's excursions, if it does in no other way; else 0.

    Nothing in the data then tells which leads. Both are `standardised`.
    """
    far = np.abs(first) > FAR
    if (shared := far & (np.abs(second) > _MOVED)).sum() < max(_FEWEST_JUMPS, far.sum() / 2):
        return 0.0
    slope, side = np.median(second[shared] / first[shared]), np.sign(np.median(second[shared]))
    alone = (side * second > np.median(side * second[shared])) & (np.abs(first) < _MOVED)
    calm = (np.abs(first) < _MOVED) & (side * second < _MOVED / 2)
    everyday = (
        first[calm] @ (second[calm] - second[calm].mean()) / (first[calm] @ first[calm] + 1e-9)
    )
    shows = everyday / slope > _SHOWS_EVERY_DAY * min(1, 1 / abs(slope))
    return 0.0 if shows or alone.sum() > 0.1 * shared.sum() else abs(float(slope))


def is_given_as_needed(setting: Floats, reading: Floats) -> bool:
    """Whether it mostly rests at its least, and is often used a little, as an operator's remedy is.

    Its link to a reading then looks the same in both directions.
    """
    used = _use(setting)
    if used is None or np.ptp(np.quantile(setting[used], [0.1, 0.9])) < _AT_REST * np.ptp(setting):
        return False  # one dose alone is a switch
    return bool(np.median(np.abs(standardised(reading[None])[0, used])) < FAR / 2)


def _use(setting: Floats) -> Mask | None:
    """Where it is off its resting value, if it has one and is often above that."""
    above = setting - np.median(setting)
    scatter, dose = np.quantile(np.abs(above), [1 - _IN_USE[1], 1 - _IN_USE[0]])
    used = above > 3 * _AT_REST * dose
    return used if scatter < _AT_REST * dose and used.mean() >= _IN_USE[0] else None


def _has_memory(setting: Floats, readings: Floats) -> bool:
    """Whether it is slow in a way that no reading of the same batch accounts for."""
    if not is_slow(setting, 1.0):
        return False
    closest = readings[
        np.abs(readings @ setting / np.linalg.norm(readings, axis=1).clip(1e-9)).argmax()
    ]
    left = setting - np.polyval(np.polyfit(closest, setting, 1), closest)
    return is_slow(left, float(left.std()) + 1e-9)


def _triggers(values: Floats) -> Mask:
    """True at [a, b] if b jumps when a lies in its everyday tail, or is the wilder of a tail link.

    Were b the cause, a would keep its whole scatter in those batches, and be shifted besides.
    Between two that both jump far, size alone demands no order.
    """
    found = np.zeros((len(values), len(values)), bool)
    whole = np.subtract(*np.quantile(values, [0.75, 0.25], axis=1))
    for row, own in enumerate(values):
        for jumps in (own > FAR, own < -FAR):
            if jumps.sum() >= _FEWEST_JUMPS:
                low, middle, high = np.quantile(values[:, jumps], [0.25, 0.5, 0.75], axis=1)
                in_tail = (_IN_THE_TAIL[0] < np.abs(middle)) & (np.abs(middle) < _IN_THE_TAIL[1])
                narrow = _NARROW * whole * (1 - 1.5 / np.sqrt(jumps.sum()))
                for other in np.flatnonzero(in_tail & (high - low < narrow)):
                    # A reading that saturates is narrow too, but its tail mostly goes with no
                    # jump, or it follows the other every day.
                    beyond = np.sign(middle[other]) * values[other] >= abs(middle[other])
                    is_tied = abs(np.corrcoef(values[other, ~jumps], own[~jumps])[0, 1]) > _TIED
                    found[other, row] |= jumps[beyond].mean() > _OFTEN and not is_tied
                for other in np.flatnonzero((np.abs(middle) > _MOVED) & (np.abs(middle) < FAR)):
                    found[other, row] |= 0 < tail_slope(own, values[other]) < _TAMER
    return found


def _helps(pair: Floats, besides: Floats, result: Floats) -> float:
    """How surely, in standard errors, the setting works against the harm that goes with it.

    `pair` holds the setting and the reading. Both follow the upset, so the setting goes with the
    defect; but among batches with the same reading, it opposes it.
    """
    tested = np.isfinite(result)
    pair, besides, result = pair[:, tested], besides[:, tested], result[tested]
    if len(result) < 30 or abs(total := _t_values(pair[:1], result)[0]) < _CLEAR_SIGMAS:
        return 0.0
    # In the tails, a result that saturates would look helped, so everyday batches come first.
    kept = _everyday(pair) if _move_together_every_day(pair) else slice(None)
    # A result that sets in only in the tail hides the help from straight lines.
    knots = np.unique(np.quantile(pair[1], _KNOTS))
    straight = np.vstack([pair, besides])
    bent = np.vstack([straight, (pair[1] - knots[:, None]).clip(0)])
    slopes = _t_values(straight[:, kept], result[kept])[0], _t_values(bent, result)[0]
    return float((-np.sign(total) * np.array(slopes)).max())


def _everyday(pair: Floats) -> Mask:
    return np.abs(standardised(pair)).max(axis=0) <= FAR


def _move_together_every_day(pair: Floats) -> bool:
    setting, reading = pair[:, _everyday(pair)]
    return len(setting) > 30 and bool(abs(_t_values(setting[None], reading)[0]) > _CLEAR_SIGMAS)


def _t_values(inputs: Floats, result: Floats) -> Floats:
    """Of least squares slopes, with White's standard errors."""
    inputs, result = inputs - inputs.mean(axis=1, keepdims=True), result - result.mean()
    solver = np.linalg.solve(inputs @ inputs.T + 1e-6 * np.eye(len(inputs)), inputs)
    slopes = solver @ result
    return slopes / np.sqrt(solver**2 @ (result - slopes @ inputs) ** 2 + 1e-18)
