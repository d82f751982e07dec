"""The posterior, for each parameter, that it was disturbed and accounts for a defect."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.calibration import rate
from lotcause.inference.contributions import Contributions
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.scene import copies_needed
from lotcause.inference.signs import signs_of
from lotcause.inference.untested import Untested

SUREST = 0.99
_BEST_COINCIDENCE = 0.75  # one coincidence never stops a line
_CELLS_AT_ONCE = 100_000  # defects times variables; bounds the memory of a remake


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
    signs = signs_of(outcome, parts, sides, lift)
    probability, share, slow = map(parts.now.averaged, signs.chances())
    belief = min(rate("untested"), _BEST_COINCIDENCE)
    for batch in np.flatnonzero((outcome.unforeseen[rows] == sides) & (probability[-1] > 0.01)):
        suspicion = untested.suspicion(rows[batch], sides[batch], share[:, batch], lift[:, batch])
        recorded = probability[:-1, batch]
        # A verdict's own probability is held down by luck, which is no rival to a disturbance.
        open_question = probability[-1, batch] if outcome.number else np.prod(1 - recorded)
        recorded += (1 - recorded) * belief * open_question * suspicion
        probability[-1, batch] *= 1 - suspicion.sum()
    either = parts.now.averaged(np.maximum(signs.disturbed, signs.shifted))
    return Attribution(SUREST * probability, share, either, slow, parts)
