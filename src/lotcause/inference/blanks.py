"""Fills blanks from both their causes and their effects."""

from collections.abc import Mapping

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.mechanism import Mechanism
from lotcause.inference.variables import FARTHEST

DRAWS = 6

_RIDGE = 1e-3
_SOLVER_STEPS = 15
_SETTLED = 0.01  # the chi-square that a batch could still gain
_AROUND_CAUSES = np.sinh(np.linspace(-3.6, 3.6, 49))  # in spreads: fine near 0, and out to 18
_AROUND_EFFECTS = 0.02 * np.sinh(np.linspace(-5, 5, 20))
_BATCHES_AT_ONCE = 600


def fill_for_learning(values: Floats) -> Floats:
    """Each blank at its mean given the batch's other values, were all jointly normal."""
    blank = np.isnan(values)
    filled = np.where(blank, 0.0, values)
    batches = np.flatnonzero(blank.any(axis=0))
    if not len(batches):
        return filled
    count, unknown = values.shape[1], blank[:, batches].astype(np.float32)
    unsure = np.ones(len(values))
    for _ in range(3):
        # A filled value lacks its own noise; leaving that out would make links look exact.
        covariance = filled @ filled.T / count + np.diag(blank.mean(axis=1) * unsure + _RIDGE)
        covariance += np.diag(covariance.diagonal()) * min(1, len(values) / count) ** 2
        precision = np.linalg.inv(covariance)
        unsure = 1 / precision.diagonal()
        part = filled[:, batches].astype(np.float32)
        filled[:, batches] += _solve(precision.astype(np.float32), part, unknown)
    return np.clip(filled, -FARTHEST, FARTHEST)


def _solve(precision: Floats, values: Floats, unknown: Floats) -> Floats:
    """The change to the unknown values that makes each batch likeliest, by conjugate gradients."""
    scale = 1 / precision.diagonal()[:, None]
    change, pull = np.zeros_like(values), -(precision @ values) * unknown
    direction = pull * scale
    size = (pull * direction).sum(axis=0)
    for _ in range(min(_SOLVER_STEPS, int(unknown.sum(axis=0).max()))):
        if size.max() < _SETTLED:
            break
        pushed = (precision @ direction) * unknown
        step = size / ((direction * pushed).sum(axis=0) + 1e-12)
        change += step * direction
        pull -= step * pushed
        before, size = size, (pull**2 * scale).sum(axis=0)
        direction = pull * scale + size / (before + 1e-12) * direction
    return change


def draw_blanks(
    mechanisms: Mapping[int, Mechanism], values: Floats, blank: Mask, rows: Indices
) -> None:
    """Redraw the blanks in `values`, which holds each batch `DRAWS` times in a row.

    A blank may itself be what was disturbed. Each copy takes another quantile of its posterior, so
    that an average over the copies weighs that against the other explanations.
    """
    children: dict[int, list[int]] = {node: [] for node in mechanisms}
    for node, mechanism in mechanisms.items():
        for parent in mechanism.response.effects:
            children.get(parent, []).append(node)
    copy = np.arange(len(rows)) % DRAWS
    for node in [*mechanisms, *mechanisms]:
        quantiles = (np.random.default_rng(node).permutation(DRAWS)[copy] + 0.5) / DRAWS
        missing = np.flatnonzero(blank[node])
        for start in range(0, len(missing), _BATCHES_AT_ONCE):
            at = missing[start : start + _BATCHES_AT_ONCE]
            family = {member: mechanisms[member] for member in (node, *children[node])}
            grid, weights = _posterior(node, family, values[:, at], rows[at])
            chosen = (weights.cumsum(axis=1) >= quantiles[at, None]).argmax(axis=1)
            values[node, at] = grid[np.arange(len(at)), chosen]


def _posterior(
    node: int, family: Mapping[int, Mechanism], values: Floats, rows: Indices
) -> tuple[Floats, Floats]:
    mean, spread = family[node].expect(values, rows)
    grid = np.hstack(
        [mean[:, None] + spread[:, None] * _AROUND_CAUSES, values[node][:, None] + _AROUND_EFFECTS]
    )
    grid.sort(axis=1)
    log_weights = np.log(np.gradient(grid, axis=1) + 1e-12)
    for member, mechanism in family.items():
        own = grid if member == node else values[member][:, None]
        mean, spread = mechanism.expect_varying(values, rows, node, grid)
        log_weights += mechanism.disturbance.log_density((own - mean) / spread) - np.log(spread)
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return grid, weights / weights.sum(axis=1, keepdims=True)
