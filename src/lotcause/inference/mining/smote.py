"""Borderline-SMOTE (Han, Wang and Mao, 2005), for tables with blanks and categories.

imbalanced-learn's takes neither, and importing it costs more than all of mining.
"""

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask

# The paper's m and k, at the values that imbalanced-learn defaults to.
_NEIGHBOURS_THAT_JUDGE = 10
_NEIGHBOURS_TO_MIX_WITH = 5


def borderline(rare: Floats, common: Floats) -> Indices:
    """The rare rows of whose neighbours at least half, but not all, are common."""
    nearest = _neighbours(rare, np.vstack([rare, common]), _NEIGHBOURS_THAT_JUDGE)
    share = (nearest >= len(rare)).mean(axis=1)
    return np.flatnonzero((share >= 0.5) & (share < 1))


def synthesise(rare: Floats, common: Floats, is_number: Mask, rng: np.random.Generator) -> Floats:
    """As many new rare rows as make the two groups equal, each between two real ones."""
    wanted = len(common) - len(rare)
    if wanted <= 0:
        return rare[:0]
    seeds = borderline(rare, common)
    if not len(seeds):  # the groups are far apart, and have no border to favour
        seeds = np.arange(len(rare))
    starts = rng.choice(seeds, wanted)
    nearest = _neighbours(rare, rare, _NEIGHBOURS_TO_MIX_WITH)
    ends = nearest[starts, rng.integers(nearest.shape[1], size=wanted)]
    # A level cannot be mixed, and nor can a blank: there the start's own value stands.
    steps = np.nan_to_num(rare[ends] - rare[starts]) * is_number
    return rare[starts] + rng.random((wanted, 1), np.float32) * steps


def _neighbours(rows: Floats, among: Floats, count: int) -> Indices:
    """`among` begins with `rows`, and no row is its own neighbour. A blank counts as usual."""
    rows, among = np.nan_to_num(rows).astype(float), np.nan_to_num(among).astype(float)
    distances = (among**2).sum(axis=1) - 2 * rows @ among.T
    np.fill_diagonal(distances, np.inf)
    count = min(count, len(among) - 1)
    # Only those as near as the last neighbour need sorting.
    farthest = np.partition(distances, count - 1, axis=1)[:, [count - 1]]
    row, near = np.nonzero(distances <= farthest)
    order = np.lexsort((distances[row, near], row))
    return near[order][np.searchsorted(row, np.arange(len(rows)))[:, None] + np.arange(count)]
