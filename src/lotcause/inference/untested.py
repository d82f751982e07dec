"""Weighs a disturbance whose effect the history is too thin to have taught.

When a quality moves by more than its links account for, either something unrecorded happened, or
a recorded disturbance did more than the network knows. The other batches with that same
disturbance tell which: if they came out as foreseen, it is a bystander.
"""

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.regression import logistic
from lotcause.inference.variables import Category

_SHOWS = 0.75  # how often a harmful disturbance leaves the quality unforeseen
_HARMFUL_AT_FIRST = 0.02
_HARMFUL_IF_LINKED = 0.3  # it pushes the quality this way already, so its size is all that is new
_LINKED_SHARE = 0.15
_PRIOR_EXCURSIONS = 20
_AS_LARGE = 0.6
_FEW = 3
_RARE_LEVEL = 0.02


class Untested:
    def __init__(self, network: Network, outcome: Outcome) -> None:
        self._unforeseen = outcome.unforeseen
        tested = np.isfinite(outcome.values)
        self._excursions = [
            tuple(part[tested[found[0]]] for part in found)
            for found in (_excursions(network, node) for node in range(len(network.variables)))
        ]
        self._novel = np.zeros(len(tested), bool)
        for rows, kinds, _ in self._excursions:
            _, kind, counts = np.unique(kinds, return_inverse=True, return_counts=True)
            self._novel[rows[counts[kind] <= _FEW]] = True
        plain = tested & ~self._novel
        self._unrecorded = (np.count_nonzero(self._unforeseen[plain]) + 1) / (plain.sum() + 100)

    def suspicion(self, row: int, side: float, share: Floats, lift: Floats) -> Floats:
        """For each variable, the chance that it, and nothing unrecorded, made this batch stray."""
        loud = self._novel & (self._unforeseen != 0)
        others = np.count_nonzero(self._novel) - self._novel[row]
        harmful = max(np.count_nonzero(loud) - loud[row] - self._unrecorded * others, 0)
        at_first = (harmful + _HARMFUL_AT_FIRST * _PRIOR_EXCURSIONS) / (others + _PRIOR_EXCURSIONS)
        weights = np.zeros(len(self._excursions))
        for node, (rows, kinds, sizes) in enumerate(self._excursions):
            place = int(np.searchsorted(rows, row))
            if place == len(rows) or rows[place] != row:
                continue
            alike = (kinds == kinds[place]) & (sizes >= _AS_LARGE * sizes[place]) & (rows != row)
            prior = max(at_first, _HARMFUL_IF_LINKED * (share[node] > _LINKED_SHARE))
            shown = np.count_nonzero(self._unforeseen[rows[alike]] == side)
            log_odds = np.log(prior / (1 - prior)) + 2 * lift[node]
            log_odds += shown * np.log(_SHOWS / self._unrecorded)
            log_odds += (np.count_nonzero(alike) - shown) * np.log(1 - _SHOWS)
            weights[node] = _SHOWS * logistic(log_odds)
        return weights / (weights.sum() + self._unrecorded)


def _excursions(network: Network, node: int) -> tuple[Indices, Floats, Floats]:
    """The batches in which a variable was disturbed, with the side or level, and the size."""
    variable, values = network.variables[node], network.values[node]
    if isinstance(variable, Category):
        codes = np.nan_to_num(values).astype(np.intp)
        rare = np.bincount(codes)[codes] <= max(_RARE_LEVEL * len(codes), 2)
        rows = np.flatnonzero(rare & ~network.blank[node])
        return rows, values[rows], np.ones(len(rows))
    mechanism = network.mechanisms[node]
    rows = np.flatnonzero(np.abs(mechanism.surprise) > 2)
    rows = rows[mechanism.disturbance.posterior(mechanism.surprise[rows]) > 0.9]
    return rows, np.sign(mechanism.surprise[rows]), np.abs(mechanism.surprise[rows])
