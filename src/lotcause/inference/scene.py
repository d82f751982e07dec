"""Some batches as the network sees them: what each mechanism expected, and what was disturbed."""

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.blanks import DRAWS, draw_blanks
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.variables import Category, Variable

_CHOSEN = 0.85  # a switch has no ordinary scatter: where it does harm, it is a cause
_UNSEEN = 0.6  # a blank that was filled is never as sure a cause as a value that was recorded


def copies_needed(network: Network) -> int:
    return DRAWS if network.blank[list(network.mechanisms)].any() else 1


class Scene:
    """Each batch stands `copies` times in a row, with its blanks drawn anew each time.

    Matrices have a row for each variable, and a last one for the quality.
    """

    def __init__(self, network: Network, outcome: Outcome, rows: Indices, delay: int = 0) -> None:
        """With a `delay`, the batches are those made so many before `rows`."""
        self.copies = copies_needed(network)
        self.rows = rows = np.repeat(np.maximum(rows - delay, 0), self.copies)
        self.classes = network.classes.of_batch[rows]
        count = len(network.variables)
        values = np.vstack([outcome.inputs(network.values, rows), outcome.values[rows]])
        blank = np.zeros(values.shape, bool)
        blank[:count] = network.blank[:, rows]
        mechanisms = dict(network.mechanisms)
        if outcome.mechanism and not delay:
            mechanisms[len(values) - 1] = outcome.mechanism
        if self.copies > 1:
            draw_blanks(mechanisms, values, blank, rows)
        self.inputs = values[:-1]
        self.values = np.vstack([values[:count], values[-1]])
        self.mean, self.level, self.sudden, self.shifted = np.zeros((4, *self.values.shape))
        self.spread = np.ones_like(self.mean)
        for node, mechanism in mechanisms.items():
            at = min(node, count)
            self.mean[at], self.spread[at] = mechanism.expect(values, rows)
            surprise = (values[node] - self.mean[at]) / self.spread[at]
            self.sudden[at] = mechanism.disturbance.posterior(surprise)
            self.level[at], self.shifted[at] = mechanism.level_at(rows), mechanism.shifted(rows)
        for node, variable in enumerate(network.variables):
            if isinstance(variable, Category):
                self.sudden[node] = unusual(variable, values[node], self.classes)
            elif variable.stepped:
                self.sudden[node] = np.maximum(self.sudden[node], _CHOSEN)
        self.sudden[:count] *= np.where(blank[:count], _UNSEEN, 1)

    def averaged(self, array: Floats) -> Floats:
        """Over the copies of each batch."""
        return array.reshape(*array.shape[:-1], -1, self.copies).mean(axis=-1)


def unusual(category: Variable, codes: Floats, classes: Indices) -> Floats:
    """A rare level is a disturbance. A common one is less surely so, but can still do harm."""
    assert isinstance(category, Category)
    frequency = category.frequency[classes, np.nan_to_num(codes).astype(np.intp)]
    return np.where(np.isnan(codes), 0.0, 1 - frequency**2)
