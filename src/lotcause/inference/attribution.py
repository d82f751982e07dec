"""The posterior, for each parameter, that it was disturbed and accounts for a defect."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.contributions import Contributions
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.regression import logistic
from lotcause.inference.scene import copies_needed
from lotcause.inference.untested import Untested

SUREST = 0.99
_CELLS_AT_ONCE = 100_000  # defects times variables; bounds the memory of a remake

# These were set on simulated plants, to make the probabilities come true. benchmarks/tracing.py
# checks them on others.
_MAIN_SHARE = 0.48
_JOINT_SHARE = 0.3  # enough, when another disturbance accounts for as much
_SHARE_ERROR = 0.06
_OVERSHOOT, _OVERSHOOT_ERROR = 2.5, 0.3
_LEAST_DEVIATION = 1.5  # spreads; shares of anything smaller are shares of noise
_BLIND, _SIGHTED = 0.3, 0.6  # parts of a quality's variation that the records account for
_UNPROVEN = 0.75  # the most that a cause gets on coincidence alone

_SLOW_SHARE_ERROR = 0.12  # wider, since the level that drift counts from is itself a guess
_LEAST_MARGIN = 0.8
_RIVAL_DRIFT = 0.45
_SUDDEN_FIRST = 0.15  # what a drift gives up beside a sudden fault

_MAIN_LOG_ODDS, _LOG_ODDS_ERROR = 2.2, 0.6  # a main cause makes failing nine times as likely
_FORESEEN = 0.5  # under this risk, the records do not show that a failure added up
_UNRECORDED_FAILURES = 0.6  # a verdict cannot tell an unrecorded fault from bad luck


@dataclass(frozen=True)
class Attribution:
    """Variables by batches, with a last row for `(unexplained)`."""

    probability: Floats
    share: Floats
    disturbed: Floats
    slow: Floats
    """Above a half where it is its level, and nothing sudden, that accounts for the share."""
    contributions: Contributions


def parts_of(network: Network, rows: Indices) -> list[Indices]:
    """As many at a time as `attribute` can take."""
    step = max(1, _CELLS_AT_ONCE // (len(network.variables) + 1) // copies_needed(network))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def attribute(
    network: Network,
    outcome: Outcome,
    untested: Untested,
    rows: Indices,
    sides: Floats,
    lift: Floats,
) -> Attribution:
    """`sides` is 1 for a high result and -1 for a low one; `lift` is the claims' log odds."""
    parts = Contributions(network, outcome, rows)
    now = parts.now
    odds = np.repeat(np.exp(lift), now.copies, axis=1)
    disturbed, shifted = (
        chance * odds / (chance * odds + 1 - chance)
        for chance in (
            np.vstack([parts.disturbed, now.sudden[-1]]),
            np.vstack([parts.shifted, now.shifted[-1]]),
        )
    )
    if outcome.mechanism:
        found = _measured(outcome, parts, np.repeat(sides, now.copies), disturbed, shifted)
    else:
        found = _verdict(outcome, parts, disturbed, shifted)
    probability, share, slow = map(now.averaged, found)
    for batch in np.flatnonzero((outcome.unforeseen[rows] == sides) & (probability[-1] > 0.01)):
        suspicion = untested.suspicion(rows[batch], sides[batch], share[:, batch], lift[:, batch])
        # A verdict's own probability is held down by luck, which is no rival to a disturbance.
        open_question = probability[-1, batch] / (1 if outcome.mechanism else _UNRECORDED_FAILURES)
        probability[:-1, batch] += (
            (1 - probability[:-1, batch]) * _UNPROVEN * open_question * suspicion
        )
        probability[-1, batch] *= 1 - suspicion.sum()
    either = now.averaged(np.maximum(disturbed, shifted))
    return Attribution(SUREST * probability, share, either, slow, parts)


def _measured(
    outcome: Outcome, parts: Contributions, sides: Floats, disturbed: Floats, shifted: Floats
) -> tuple[Floats, Floats, Floats]:
    now, number = parts.now, outcome.number
    assert number is not None
    least = _LEAST_DEVIATION * (number.baseline.spread / number.unit)[now.classes]
    deviation = sides * np.maximum(sides * (now.values[-1] - outcome.normal), least)
    sudden = np.vstack([parts.sudden, now.values[-1] - now.mean[-1]]) / deviation
    slow = np.vstack([parts.slow, now.level[-1]]) / deviation
    # Where the records say little about a quality, its own scatter is not mere noise.
    blind = np.clip((_SIGHTED - outcome.accounted) / (_SIGHTED - _BLIND), 0, 1)
    disturbed[-1] += (1 - disturbed[-1]) * blind
    shifted[-1] += (1 - shifted[-1]) * blind
    share = sudden + shifted * slow
    rivals = np.maximum(disturbed, shifted) * np.clip(share, 0, 1)
    crowded = logistic((rivals.sum(axis=0) - rivals - _JOINT_SHARE) / _SHARE_ERROR)
    enough = _MAIN_SHARE + (_JOINT_SHARE - _MAIN_SHARE) * crowded
    # Drift may have used up part of the margin; a sudden fault is judged on the rest.
    margin = np.clip(1 - (shifted * slow).sum(axis=0), _LEAST_MARGIN, 1)
    of_sudden = disturbed * _is_main(sudden / margin, enough, _SHARE_ERROR)
    of_slow = shifted * _is_main(sudden + slow, enough, _SLOW_SHARE_ERROR)
    # Where several things drift at once, each could be measured from another level.
    drifts = shifted * np.abs(slow)
    of_slow /= 1 + _RIVAL_DRIFT * (drifts.sum(axis=0) - drifts)
    probability = np.maximum(of_sudden, of_slow * (1 - _SUDDEN_FIRST * of_sudden.max(axis=0)))
    return (
        probability,
        np.where(of_slow > of_sudden, sudden + slow, sudden),
        1.0 * (of_slow > of_sudden),
    )


def _verdict(
    outcome: Outcome, parts: Contributions, disturbed: Floats, shifted: Floats
) -> tuple[Floats, Floats, Floats]:
    """A share is the part of the risk of failing that vanishes with the residual."""
    log_odds = outcome.response.predict(parts.now.inputs, parts.now.classes)
    risk = np.maximum(logistic(log_odds), 1e-9)
    effects = parts.sudden + shifted[:-1] * parts.slow
    share = np.clip(1 - logistic(log_odds - effects) / risk, -1, 1)
    probability = (
        np.maximum(disturbed, shifted)[:-1]
        * logistic((effects - _MAIN_LOG_ODDS) / _LOG_ODDS_ERROR)
        * np.maximum(share, 0)
    )
    regardless = np.clip(outcome.normal / risk, 1 - risk / _FORESEEN, 1)
    rest = _UNRECORDED_FAILURES * np.prod(1 - probability, axis=0) * np.sqrt(regardless)
    return (
        np.vstack([probability, rest]),
        np.vstack([share, regardless]),
        1.0 * (shifted > disturbed),
    )


def _is_main(share: Floats, enough: Floats, error: float) -> Floats:
    """The chance that the true share is `enough`, given the estimate."""
    # An effect far larger than the deviation evidently did not happen as predicted.
    credible = logistic((_OVERSHOOT - share) / _OVERSHOOT_ERROR)
    return logistic((share - enough) / error) * credible * (share > 0)
