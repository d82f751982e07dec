"""Takes out of a series what each batch inherits from those before it.

Otherwise any setting that drifts would seem to explain a quality that drifts.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.signal import lfilter

from lotcause.inference.arrays import Floats

_CARRIES = (0.3, 0.6, 0.8, 1.0)
_MEMORIES = (0.0, 0.4, 0.7, 0.85, 0.95)
_EVIDENCE = 3.0  # the log likelihood that drift must gain: about 5% by chance, for two numbers


@dataclass(frozen=True)
class Drift:
    """Box and Jenkins's ARMA(1, 1), which spans white noise, short runs and a wandering level."""

    carry: float = 0.0
    memory: float = 0.0

    def news(self, series: Floats) -> Floats:
        """What each row adds to what the earlier ones foretold."""
        if not self.carry:
            return series
        start = series[: round(1 / (1 - self.memory))].mean(axis=0) * (self.carry == 1)
        return lfilter([1, -self.carry], [1, -self.memory], series - start, axis=0)


def fit_drift(misses: Floats) -> Drift:
    tame = misses.clip(*np.quantile(misses, [0.02, 0.98]))
    tame -= tame.mean()

    def loss(drift: Drift) -> float:
        variance = np.mean(drift.news(tame) ** 2) + np.finfo(float).tiny
        return len(tame) / 2 * np.log(variance) + _EVIDENCE * bool(drift.carry)

    tried = (Drift(c, m) for c, m in product(_CARRIES, _MEMORIES) if m < c)
    return min((Drift(), *tried), key=loss)
