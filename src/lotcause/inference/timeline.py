"""What the order of batches adds: slow levels under the noise, and effects that come late."""

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Mask

WINDOW = 25  # batches; a fault that outlasts half of it is a level
LONGEST_DELAY = 24
_SLOW_CORRELATION = 0.08
_PULLED_IN_AT = 4.0
_MEMORY = 8
_EXCURSION = 3.0
_CALM_WINDOW = 201
_CALM_SHARE = 0.6


def is_slow(residuals: Floats, spread: float) -> bool:
    """Whether neighbouring batches stray the same way."""
    scaled = np.clip(residuals / spread, -_PULLED_IN_AT, _PULLED_IN_AT)
    scaled -= scaled.mean()
    lags = range(1, 6)
    correlation = np.mean([scaled[lag:] @ scaled[:-lag] for lag in lags]) / (scaled @ scaled + 1e-9)
    chance = 4 / np.sqrt(len(lags) * len(scaled))
    return len(scaled) > 4 * WINDOW and bool(correlation > max(_SLOW_CORRELATION, chance))


def slow_level(residuals: Floats) -> Floats:
    """A running median, which follows a step at once and ignores a lone fault."""
    seen = pd.Series(residuals).dropna()
    level = seen.rolling(WINDOW, center=True, min_periods=1).median()
    return np.interp(np.arange(len(residuals)), level.index, level)


def without_trend(rows: Floats) -> Floats:
    """Each row less its running mean. Two things that merely drift alike then look unrelated."""
    count = rows.shape[-1]
    ends = np.minimum(np.arange(count) + WINDOW // 2 + 1, count)
    starts = np.maximum(np.arange(count) - WINDOW // 2, 0)
    sums = np.zeros((*rows.shape[:-1], count + 1))
    np.cumsum(rows, axis=-1, out=sums[..., 1:])
    return (rows - (sums[..., ends] - sums[..., starts]) / (ends - starts)).astype(rows.dtype)


def trend_of_failures(failed: Floats) -> Floats:
    """The log odds by which each batch's neighbours fail more than all; zeros if that is chance."""
    if not (failed.any() and is_slow(failed, float(failed.std()))):
        return np.zeros_like(failed)
    near = pd.Series(failed).rolling(_CALM_WINDOW // 2 + 1, center=True, min_periods=1)
    overall = failed.mean()
    rate = ((near.sum() - failed + WINDOW * overall) / (near.count() - 1 + WINDOW)).to_numpy()
    return np.log(rate / (1 - rate)) - np.log(overall / (1 - overall))


def calm_stretches(good: Mask) -> Mask:
    """The good batches of the times with fewest defects. Drift is measured from their level."""
    rate = pd.Series(~good).rolling(_CALM_WINDOW, center=True, min_periods=1).mean().to_numpy()
    return good & (rate <= np.quantile(rate[good], _CALM_SHARE)) if good.any() else ~good


def delayed(values: Floats, batches: int) -> Floats:
    """What the value was so many batches earlier; normal before the history starts."""
    return np.concatenate([np.zeros(batches), values[: len(values) - batches]])


def lasting_excursions(sizes: Floats) -> Floats:
    """How far out each row is, where it stays out for three batches or more.

    These are too rare to show among ordinary moves. Lone ones are left out, since two things that
    happen on a schedule would seem to cause each other.
    """
    far = sizes > _EXCURSION
    starts = far & np.roll(far, -1, axis=1) & np.roll(far, -2, axis=1)
    return (sizes - _EXCURSION) * (starts | np.roll(starts, 1, axis=1) | np.roll(starts, 2, axis=1))


def delay_scores(causes: Floats, effects: Floats, *, rare: bool = False) -> Floats:
    """How far news in each cause foretells a move in each effect, in standard errors.

    The result is delays (from 1) by causes by effects. News is a step away from the last few
    batches, and a move counts from before the news, so that shared drift scores nothing.
    """
    causes, effects = (np.nan_to_num(rows).astype(np.float32) for rows in (causes, effects))
    count, memory = causes.shape[1], 5
    recent = sum(causes[:, back : count - memory + back] for back in range(memory)) / memory
    news = _standard(causes[:, memory:] - recent)
    if rare:  # clipping has taken most of its spread
        news /= np.maximum(news.std(axis=1, keepdims=True), 0.05)
    scores = np.zeros((LONGEST_DELAY, len(causes), len(effects)), np.float32)
    for delay in range(1, min(LONGEST_DELAY, count // 10) + 1):
        moves = _standard(effects[:, memory + delay :] - effects[:, memory - 1 : -delay - 1])
        scores[delay - 1] = np.abs(news[:, :-delay] @ moves.T) / np.sqrt(count)
    return scores


def foretells(cause: Floats, effect: Floats, delay: int) -> float:
    """Granger's test: what an earlier cause adds to the past of both, in standard errors."""
    known = [
        *(delayed(effect, lag) for lag in range(1, _MEMORY + 1)),
        *(delayed(cause, delay + lag) for lag in range(1, _MEMORY + 1)),
        np.ones(len(effect)),
    ]
    pair, past = np.array([delayed(cause, delay), effect]), np.array(known)
    weights = np.linalg.solve(past @ past.T + 1e-6 * np.eye(len(past)), past @ pair.T)
    news, move = _standard(pair - weights.T @ past)
    return float(abs(news @ move) / np.sqrt(len(effect)))


def _standard(rows: Floats) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.clip(rows / (rows.std(axis=1, keepdims=True) + 1e-6), -3, 3)
