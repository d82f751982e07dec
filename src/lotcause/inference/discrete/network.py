"""The published network: each parameter, its latent cause, and a noisy-OR into the quality."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.discrete.cacc import cuts
from lotcause.inference.discrete.subgraph import Blamed, Observations, Outcome, Subgraph, subgraphs
from lotcause.inference.variables import Category, Variable
from lotcause.schema.ontology import UNEXPLAINED

BLANK = -1
_PRIOR_BATCHES = 2.0  # Laplace's smoothing, but towards the subgraph's own rate


@dataclass(frozen=True)
class Latent:
    """One kind of claim: that `variable` put the quality in this state."""

    variable: Variable
    values: Floats
    cuts: Floats
    """Between a number's intervals. A category's states are its levels, and one for the rest."""
    frequency: Floats
    """P(the parameter is in each state)."""
    activation: Floats
    """P(the cause is active | each state)."""
    strength: float
    """P(the defect | this cause alone is active)."""
    claims: Indices
    """How many claims each state holds."""

    def states(self, rows: Indices) -> Indices:
        return _states(self.variable, self.cuts, self.values[rows])

    def prior(self, rows: Indices) -> Floats:
        """P(active | the batch's parameter), summed over the states for a blank."""
        return np.append(self.activation, self.activation @ self.frequency)[self.states(rows)]


@dataclass(frozen=True)
class Network:
    subgraph: Subgraph
    latents: list[Latent]
    leak: float
    """P(the defect | no claimed cause is active): the prior of `(unexplained)`."""

    @property
    def causes(self) -> list[str]:
        return [*(latent.variable.name for latent in self.latents), UNEXPLAINED]

    def posteriors(self, rows: Indices) -> Floats:
        """P(active | the parameters and the defect): `causes` by batches.

        Exact, in time linear in the latents: the defect is absent only if every cause is idle or
        fails, and these are independent given the parameters.
        """
        prior = np.array([*(x.prior(rows) for x in self.latents), np.full(len(rows), self.leak)])
        strength = np.array([*(x.strength for x in self.latents), 1.0])[:, None]
        quiet = np.log1p(-prior * strength)
        all_quiet = quiet.sum(axis=0)
        return prior * (1 - (1 - strength) * np.exp(all_quiet - quiet)) / -np.expm1(all_quiet)


def networks(
    observations: Observations, blamed: dict[Outcome, Blamed], chosen: Mask, hidden: Mask
) -> Iterator[Network]:
    """Those that cover the defects of the `chosen` batches, learned without the `hidden` ones."""
    for outcome, labels in blamed.items():
        defects = np.flatnonzero(chosen & observations.in_state[outcome])
        for subgraph in subgraphs(observations, outcome, labels, defects, ~hidden):
            yield _learn(observations, subgraph, labels)


def _learn(observations: Observations, subgraph: Subgraph, blamed: Blamed) -> Network:
    """Smoothed maximum likelihood. A cause was active where a claim says so, and idle elsewhere."""
    rows = subgraph.rows
    defective = observations.in_state[subgraph.outcome][rows]
    unclaimed, latents = np.ones(len(rows), bool), []
    for cause, labels in blamed.items():
        if (active := labels[rows]).any() and (encoded := observations.encoded(cause)):
            latents.append(_latent(*encoded, rows, active, defective))
            unclaimed &= ~active
    return Network(subgraph, latents, _rate(defective[unclaimed]))


def _latent(
    variable: Variable, values: Floats, rows: Indices, active: Mask, defective: Mask
) -> Latent:
    if isinstance(variable, Category):
        edges, size = np.empty(0), len(variable.levels) + 1
    else:
        edges = np.sort([cut for cut, _ in cuts(values[rows], defective)])
        size = len(edges) + 1
    states = _states(variable, edges, values[rows])
    batches = np.bincount(states[states != BLANK], minlength=size)
    claims = np.bincount(states[active & (states != BLANK)], minlength=size)
    return Latent(
        *(variable, values, edges),
        frequency=(batches + 1) / (batches.sum() + size),
        activation=(claims + _PRIOR_BATCHES * _rate(active)) / (batches + _PRIOR_BATCHES),
        strength=_rate(defective[active]),
        claims=claims,
    )


def _states(variable: Variable, edges: Floats, values: Floats) -> Indices:
    states = values if isinstance(variable, Category) else np.searchsorted(edges, values)
    return np.where(np.isnan(values), BLANK, states).astype(np.intp)


def _rate(events: Mask) -> float:
    """Laplace's rule of succession, which is never 0 or 1."""
    return (int(events.sum()) + 1) / (len(events) + 2)
