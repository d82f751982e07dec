"""Array types. In a matrix, a row is a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # numpy's own hints call a weighted bincount integer
Indices = NDArray[np.intp]


def sample(rows: Indices, most: int) -> Indices:
    """At most `most` of `rows`, in their order, and the same ones on every run."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]
