"""What the network shows of each variable in a defect, and the chance that it is a main cause.

Matrices are variables by batches, with a last row for the quality's own residual.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.calibration import chance, rate
from lotcause.inference.contributions import Contributions
from lotcause.inference.outcome import Outcome
from lotcause.inference.regression import logistic

_LEAST_DEVIATION = 1.5  # spreads; shares of anything smaller are shares of noise
_LEAST_SHARE = 0.05


class Chances(NamedTuple):
    probability: Floats
    share: Floats
    slow: Floats
    """1 where it is its level, and nothing sudden, that accounts for the share."""


@dataclass(frozen=True)
class Signs(ABC):
    disturbed: Floats
    shifted: Floats
    sudden: Floats
    """The effect of what was new in the batch."""
    slow: Floats
    """The effect of the level that it had drifted or jumped to."""
    drift: Floats
    """The size of that level, in the variable's own spreads."""
    accounted: Floats
    """The outcome's, for each batch."""

    @abstractmethod
    def chances(self) -> Chances: ...


class MeasuredSigns(Signs):
    """Effects are shares of the result's deviation."""

    def chances(self) -> Chances:
        sudden, slow = self.sudden, self.slow
        # Where the records say little about a quality, its own scatter is not mere noise.
        blind = np.zeros_like(slow)
        blind[-1] = chance("blind", accounted=self.accounted)
        disturbed, shifted = (own + (1 - own) * blind for own in (self.disturbed, self.shifted))
        rivals = np.maximum(disturbed, shifted) * np.clip(sudden + shifted * slow, 0, 1)
        rivals = (rivals.sum(axis=0) - rivals).clip(max=0.5)
        of_sudden = disturbed * _is_main("sudden", sudden, rivals=rivals)
        of_slow = shifted * _is_main("slow", sudden + slow, size=self.drift.clip(2, 7) - 2)
        is_slow = 1.0 * (of_slow > of_sudden)
        return Chances(np.maximum(of_sudden, of_slow), sudden + is_slow * slow, is_slow)


class VerdictSigns(Signs):
    """Effects are log odds of failing; the last row of `sudden` has the batch's whole log odds.

    A share is the part of the risk of failing that vanishes with the residual.
    """

    def chances(self) -> Chances:
        log_odds, effects = self.sudden[-1], (self.sudden + self.shifted * self.slow)[:-1]
        risk = np.maximum(logistic(log_odds), 1e-9)
        share = np.clip(1 - logistic(log_odds - effects) / risk, -1, 1)
        off = np.maximum(self.disturbed, self.shifted)[:-1]
        recorded = off * chance("failure", effect=effects.clip(0, 6))
        recorded *= share > _LEAST_SHARE
        rest = np.prod(1 - recorded, axis=0) * rate("unrecorded failure")
        regardless = logistic(log_odds - effects.clip(0).sum(axis=0)) / risk
        return Chances(
            np.vstack([recorded, rest]),
            np.vstack([share, np.maximum(regardless, 1 - 2 * risk)]),
            1.0 * (self.shifted > self.disturbed),
        )


def signs_of(outcome: Outcome, parts: Contributions, sides: Floats, lift: Floats) -> Signs:
    """With a column for each copy of a batch. `lift` is the claims' log odds."""
    now = parts.now
    odds, sides = np.repeat(np.exp(lift), now.copies, axis=1), np.repeat(sides, now.copies)
    disturbed, shifted = (
        own * odds / (own * odds + 1 - own)
        for own in (
            np.vstack([parts.disturbed, now.sudden[-1]]),
            np.vstack([parts.shifted, now.shifted[-1]]),
        )
    )
    slow, accounted = np.vstack([parts.slow, now.level[-1]]), np.full(len(sides), outcome.accounted)
    drift = np.abs(np.vstack([parts.drift, now.level[-1] / now.spread[-1]]))
    if not (number := outcome.number):
        sudden = np.vstack([parts.sudden, outcome.response.predict(now.inputs, now.classes)])
        return VerdictSigns(disturbed, shifted, sudden, slow, drift, accounted)
    least = _LEAST_DEVIATION * (number.baseline.spread / number.unit)[now.classes]
    deviation = sides * np.maximum(sides * (now.values[-1] - outcome.normal), least)
    sudden = np.vstack([parts.sudden, now.values[-1] - now.mean[-1]])
    return MeasuredSigns(disturbed, shifted, sudden / deviation, slow / deviation, drift, accounted)


def _is_main(model: str, share: Floats, **features: Floats) -> Floats:
    """The chance that it truly accounts for enough, given the estimate of its `share`."""
    pieces = {"share": share.clip(0, 0.5), "beyond": (share - 0.5).clip(0, 0.5)}
    return chance(model, **pieces, **features) * (share > _LEAST_SHARE)
