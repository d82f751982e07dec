"""Array types. In a matrix of values, a row is a variable and a column is a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # single or double; numpy's own hints call a weighted bincount integer
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
