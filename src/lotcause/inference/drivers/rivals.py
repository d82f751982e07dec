"""Rival accounts of why events bunch: the time, the product or a lot has a base rate of its own.

A rule's evidence against a rival is the log of P(events | rule and rival) / P(events | rival), with
the rival's rates integrated out. So one coincidence in time, or one odd lot, counts once, however
many batches it holds.
"""

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.hazards import either

RATES = np.array(
    [
        3e-4,
        1e-3,
        0.003,
        0.007,
        0.015,
        0.03,
        0.06,
        0.11,
        0.19,
        0.3,
        0.45,
        0.6,
        0.75,
        0.88,
        0.97,
        0.998,
    ]
)

_EM_STEPS = 30
_LARGEST_GROUPS = 24
_LARGE_GROUP = 100
# For each kind of change in time, the chance per batch of a jump, and of a step to the next rate.
_CHANGES = np.array(
    [(3e-4, 0), (0.003, 0), (0.02, 0), (0.1, 0), (0.4, 0), (3e-4, 0.01), (0.002, 0.1), (0.01, 0.4)]
)
_STRETCHES, _SHORTEST_STRETCH = 200, 100
_PASSES = 3


def group_likelihoods(
    events: Mask, by_rules: Floats, groups: Indices, rates: Floats, exposure: Floats | None = None
) -> Floats:
    """The log likelihood of each group at each base rate. `exposure` multiplies the hazard."""
    count, hazards = groups.max() + 1, -np.log1p(-rates)
    exposure = np.ones(len(events)) if exposure is None else exposure
    passed = groups[~events]
    table = np.bincount(passed, np.log1p(-by_rules[~events]), count)[:, None]
    table = table - np.outer(np.bincount(passed, exposure[~events], count), hazards)
    risk = either(by_rules[events, None], -np.expm1(-np.outer(exposure[events], hazards)))
    np.add.at(table, groups[events], np.log(risk))
    return table


def marginal_by_group(events: Mask, by_rules: Floats, groups: Indices, rates: Floats) -> float:
    """Groups draw their rates from a distribution that is fitted too (Kiefer and Wolfowitz)."""
    sizes = np.bincount(groups)
    large = np.argsort(-sizes, kind="stable")[:_LARGEST_GROUPS]
    large = large[sizes[large] >= _LARGE_GROUP]  # no grid is fine enough for these
    own = np.bincount(groups, events - by_rules)[large] / np.bincount(groups, 1 - by_rules)[large]
    rates = np.append(rates, own.clip(RATES[0], RATES[-1]))
    table = group_likelihoods(events, by_rules, groups, rates)
    peaks = table.max(axis=1)
    scaled, weights = np.exp(table - peaks[:, None]), np.full(len(rates), 1 / len(rates))
    for _ in range(_EM_STEPS):
        # Squaring the step keeps EM from creeping where most groups are small and say little.
        weights *= ((1 / (scaled @ weights + 1e-300)) @ scaled / len(scaled)) ** 1.8
        weights /= weights.sum()
    return float((peaks + np.log(scaled @ weights + 1e-300)).sum())


def marginal_in_order(
    events: Mask, by_rules: Floats, rates: Floats, exposure: Floats | None = None
) -> float:
    """The base rate drifts and jumps: a hidden Markov chain, summed by the forward algorithm.

    Stretches run side by side. Each pass starts one where the last pass left the one before, and
    lets jumps land where that pass spent its time.
    """
    rates, count = np.sort(rates), len(events)
    length = min(max(-(-count // _STRETCHES), _SHORTEST_STRETCH), count)
    stretches = -(-count // length)
    emitted = np.ones((stretches * length, len(rates)), np.float32)
    spared = (1 - rates) ** (np.ones((1, 1)) if exposure is None else exposure[:, None])
    emitted[:count] = (1 - by_rules)[:, None].astype(np.float32) * spared.astype(np.float32)
    emitted[:count][events] = 1 - emitted[:count][events]
    emitted = emitted.reshape(stretches, length, -1).swapaxes(0, 1) + np.float32(1e-9)
    steps = (np.eye(len(rates), k=1) + np.eye(len(rates), k=-1)) / 2
    steps += np.diag(1 - steps.sum(axis=1))
    jump, step = _CHANGES.T[:, :, None, None]
    usual = np.abs(np.log(rates / max(float(np.mean(events - by_rules)), RATES[0]))).argmin()
    landing = np.tile((np.eye(len(rates))[usual] + 1 / len(rates)) / 2, (len(_CHANGES), 1, 1))
    belief = np.repeat(landing, stretches, axis=1)
    ones = np.ones((len(rates), 1), np.float32)
    for _ in range(_PASSES):
        moves = (1 - jump - step) * np.eye(len(rates)) + step * steps + jump * landing
        moves, belief = moves.astype(np.float32), belief.astype(np.float32)
        chances = np.empty((length, len(_CHANGES), stretches, 1), np.float32)
        spent = np.zeros_like(belief)
        for chance, emission in zip(chances, emitted, strict=True):
            belief = belief @ moves
            belief *= emission
            belief /= np.matmul(belief, ones, out=chance)
            spent += belief
        landing = 0.9 * spent.mean(axis=1, keepdims=True) / length + 0.1 * landing
        belief = np.concatenate([landing, belief[:, :-1]], axis=1)
    return float(np.log(chances).sum(axis=(0, 2, 3), dtype=float).max())
