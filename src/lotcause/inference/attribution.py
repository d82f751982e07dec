"""The posterior, for each parameter, that it was disturbed and accounts for a defect."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.blanks import DRAWS, draw_blanks
from lotcause.inference.counterfactual import Remake
from lotcause.inference.network import Network, Outcome
from lotcause.inference.regression import logistic
from lotcause.inference.variables import Category

MAIN_SHARE = 0.45
_SHARE_ERROR = 0.07
_OVERSHOOT = 2.5
_SUREST = 0.99
_UNSEEN = 0.6  # a blank that was filled is never as sure a cause as a value that was recorded


@dataclass(frozen=True)
class Attribution:
    """Variables by defects. `probability` and `share` have a last row for `(unexplained)`."""

    probability: Floats
    share: Floats
    disturbed: Floats
    mean: Floats
    spread: Floats
    """With `mean`, what each number's mechanism expected."""
    remake: Remake
    copies: int

    def path(self, source: int, defect: int) -> list[int]:
        copies = slice(defect * self.copies, (defect + 1) * self.copies)
        strongest = int(np.abs(self.remake.effects[source, copies]).argmax())
        return self.remake.path(source, copies.start + strongest)


def attribute(network: Network, outcome: Outcome, rows: Indices, sides: Floats) -> Attribution:
    """`rows` are the defects' places in the history; `sides` is 1 for high and -1 for low."""
    copies = DRAWS if network.blank[list(network.mechanisms)].any() else 1
    rows, sides = np.repeat(rows, copies), np.repeat(sides, copies)
    classes = network.classes.of_batch[rows]
    values = np.vstack([network.values[:, rows], outcome.values[rows]])
    blank = np.vstack([network.blank[:, rows], np.zeros(len(rows), bool)])
    mechanisms = dict(network.mechanisms)
    if outcome.mechanism:
        mechanisms[len(network.variables)] = outcome.mechanism
    if copies > 1:
        draw_blanks(mechanisms, values, blank, classes)

    mean, spread, disturbed = np.zeros_like(values), np.ones_like(values), np.zeros_like(values)
    for node, mechanism in mechanisms.items():
        mean[node], spread[node] = mechanism.expect(values, classes)
        disturbed[node] = mechanism.disturbance.posterior(
            (values[node] - mean[node]) / spread[node]
        )
    for node, variable in enumerate(network.variables):
        if isinstance(variable, Category):
            disturbed[node] = _unusual(variable, values[node], classes)
    disturbed[blank] *= _UNSEEN
    remake = Remake(network, outcome.response, values, values - mean, classes)

    if outcome.mechanism:
        deviation = sides * np.maximum(sides * values[-1], spread[-1])
        share = np.vstack([remake.effects, values[-1] - mean[-1]]) / deviation
        # Where the records say little about a quality, its own scatter is not mere noise.
        blind = np.clip((0.6 - outcome.accounted) / 0.3, 0, 1)
        disturbed[-1] += (1 - disturbed[-1]) * blind
        probability = disturbed * _is_main(share)
    else:
        log_odds = outcome.response.predict(values, classes)
        share = 1 - logistic(log_odds - remake.effects) / np.maximum(logistic(log_odds), 1e-12)
        probability = disturbed[:-1] * np.clip(share, 0, 1)
        rest = np.prod(1 - probability, axis=0)
        share = np.vstack([np.maximum(share, -1), 1 - np.clip(share, 0, 1).max(axis=0, initial=0)])
        probability = np.vstack([probability, rest])

    def averaged(array: Floats) -> Floats:
        return array.reshape(len(array), -1, copies).mean(axis=2)

    return Attribution(
        probability=_SUREST * averaged(probability),
        share=averaged(share),
        disturbed=averaged(disturbed),
        mean=averaged(mean),
        spread=averaged(spread),
        remake=remake,
        copies=copies,
    )


def _is_main(share: Floats) -> Floats:
    """The chance that the true share is most of the deviation, given the estimate."""
    enough = logistic((share - MAIN_SHARE) / _SHARE_ERROR)
    # An effect far larger than the deviation evidently did not happen as predicted.
    return enough * logistic((_OVERSHOOT - share) / 0.3) * (share > 0)


def _unusual(category: Category, codes: Floats, classes: Indices) -> Floats:
    """A rare level is a disturbance. A common one is less surely so, but can still do harm."""
    frequency = category.frequency[classes, np.nan_to_num(codes).astype(np.intp)]
    return np.where(np.isnan(codes), 0.0, 1 - frequency)
