"""The noisy-OR that joins rules: P(event) = 1 - (1 - base) * product of (1 - h) over its rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask

_EM_STEPS = 30
_TINY = 1e-12


@dataclass(frozen=True)
class NoisyOr:
    base: float
    chances: Floats
    """For each rule, how often it brings the event about where it holds."""
    by_rules: Floats
    """For each batch, the chance that some rule does."""
    log_likelihood: float

    @property
    def risk(self) -> Floats:
        return either(self.by_rules, self.base)


def fit_noisy_or(events: Mask, members: Sequence[Mask]) -> NoisyOr:
    """By expectation-maximisation. `members` says where each rule holds."""
    held = np.array([np.ones(events.sum(), bool), *(mask[events] for mask in members)], float)
    sizes = np.array([len(events), *map(np.count_nonzero, members)]) + 0.5
    chances = held.sum(axis=1) / sizes
    for _ in range(_EM_STEPS if members else 0):
        risk = -np.expm1(np.log1p(-chances) @ held)
        chances = np.minimum(chances * (held @ (1 / (risk + _TINY))) / sizes, 1 - 0.5 / sizes)
    chances[0] = max(chances[0], 0.25 / sizes[0])
    spared = np.ones(len(events))
    for chance, mask in zip(chances[1:], members, strict=True):
        spared[mask] *= 1 - chance
    fit = log_likelihood(events, either(1 - spared, chances[0]))
    return NoisyOr(float(chances[0]), chances[1:], 1 - spared, fit)


def either(one: Floats, other: Floats | float) -> Floats:
    return one + (1 - one) * other


def log_likelihood(events: Mask, risk: Floats) -> float:
    return float(np.log(np.where(events, risk, 1 - risk) + _TINY).sum())


def scan_statistic(counts: Sequence[Floats], totals: Sequence[float] | Floats) -> Floats:
    """Kulldorff's Bernoulli log likelihood ratio for a raised rate inside a set; 0 if not raised.

    `counts` are the batches, events and expected events of each set, and `totals` those of all.
    """

    def divergence(batches: Floats, events: Floats, expected: Floats) -> Floats:
        events = np.clip(events, _TINY, None)
        passed = np.clip(batches - events, _TINY, None)
        expected = np.clip(expected, 1e-6, np.maximum(batches - 1e-6, 1e-6))
        return events * np.log(events / expected) + passed * np.log(
            passed / np.maximum(batches - expected, 1e-6)
        )

    outside = [total - count for total, count in zip(totals, counts, strict=True)]
    raised = counts[1] * totals[2] > counts[2] * totals[1]
    whole = divergence(*np.asarray(totals, float))
    return np.where(raised, divergence(*counts) + divergence(*outside) - whole, 0.0)


def overdispersion(events: Floats | Mask, expected: Floats, groups: Indices) -> tuple[float, float]:
    """Whether events bunch in groups, as a z-score; and the variance of the groups' relative risks.

    It is Potthoff and Whittinghill's test: the sum of residual products over pairs in a group.
    """
    residuals, variances = events - expected, expected * (1 - expected)

    def over_pairs(values: Floats) -> float:
        return float((np.bincount(groups, values) ** 2).sum() - values @ values)

    products = over_pairs(residuals)
    error = np.sqrt(max(2 * over_pairs(variances), 0) + _TINY)
    return float(products / error), max(products, 0) / (max(over_pairs(expected), 0) + _TINY)


def relative_risks(events: Floats | Mask, expected: Floats, groups: Indices) -> Floats:
    """That of each batch's group, from its other batches, shrunk to 1 (gamma-Poisson)."""
    shape = 1 / (overdispersion(events, expected, groups)[1] + _TINY)
    others = [np.bincount(groups, values)[groups] - values for values in (1.0 * events, expected)]
    return (others[0] + shape) / (others[1] + shape)
