"""How much successive values follow one another, and how few independent ones they are worth."""

import math
from dataclasses import dataclass

import numpy as np

from lotcause.spc.constants import Floats

MOST_STUDIED = 20_000  # more values would not change what is said of their correlation or shape
ONE_IN_100 = 2.326  # the one-sided normal quantile
_SLIGHT = 0.1  # a lower correlation changes limits by under 5%
_HIGHEST = 0.98


def lag_one(deviations: Floats) -> float:
    """The correlation of each with the next."""
    total = deviations @ deviations
    return float(deviations[1:] @ deviations[:-1] / total) if total > 0 else 0.0


def correlation_score(deviations: Floats) -> float:
    """Von Neumann's test, in standard errors. It weighs successive differences against variance."""
    count, total = len(deviations), deviations @ deviations
    if count < 4 or total <= 0:
        return 0.0
    correlation = 1 - np.sum(np.diff(deviations) ** 2) / (2 * total)
    return float(correlation / math.sqrt((count - 2) / (count**2 - 1)))


def is_correlated(deviations: Floats) -> bool:
    return correlation_score(deviations) > ONE_IN_100 and lag_one(deviations) > _SLIGHT


def unbiased_lag_one(deviations: Floats) -> float:
    """A short series understates its correlation (Kendall, Biometrika, 1954)."""
    seen = lag_one(deviations)
    return min(max(seen + (1 + 4 * seen) / len(deviations), 0.0), _HIGHEST)


@dataclass(frozen=True)
class Worth:
    """The number of independent values that would tell as much."""

    for_mean: float
    for_spread: float
    lag_one: float = 0.0


def worth(values: Floats) -> Worth:
    """The values' own number, unless they are clearly correlated."""
    count, studied = len(values), values[:MOST_STUDIED]
    deviations = studied - studied.mean()
    if not is_correlated(deviations):
        return Worth(count, count)
    first = unbiased_lag_one(deviations)
    power = np.abs(np.fft.rfft(deviations, 2 * len(studied))) ** 2
    seen = np.fft.irfft(power)[1 : len(studied)] / (deviations @ deviations)
    seen = seen[: np.argmax(seen <= 0)]  # what follows the first zero is noise
    fading = first ** np.arange(1, len(studied))
    for_mean, for_spread = (
        max(2.0, count / (1 + 2 * max(np.sum(seen**order), np.sum(fading**order))))
        for order in (1, 2)
    )
    return Worth(for_mean, for_spread, first)
