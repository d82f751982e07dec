"""The latent variable of each mechanism: was it disturbed, or is its residual ordinary noise?"""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats

_FAULT_SPREAD = 7.0
_PRIOR_RATE = 0.004
_PRIOR_BATCHES = 250
_BIN = 0.05
# Noise is exp(-|x / a| ** shape) / area: a normal, or near flat for a value dialled within a
# range. Each (shape, a, area) has unit variance.
_SHAPES = ((2.0, 1.41421, 2.50663), (6.0, 1.77222, 3.28824))


@dataclass(frozen=True)
class Disturbance:
    """A narrow and a wide component on a residual that has been scaled to unit noise."""

    rate: float
    shape: tuple[float, float, float] = _SHAPES[0]

    def densities(self, scaled: Floats) -> tuple[Floats, Floats]:
        """Of being ordinary and this large, and of being disturbed and this large."""
        power, width, area = self.shape
        narrow = np.exp(-(np.abs(scaled / width) ** power)) / area
        # Student's t with two degrees of freedom: no fault is too large to believe.
        wide = (2 + (scaled / _FAULT_SPREAD) ** 2) ** -1.5 / _FAULT_SPREAD
        return (1 - self.rate) * narrow, self.rate * wide

    def posterior(self, scaled: Floats) -> Floats:
        ordinary, disturbed = self.densities(scaled)
        return disturbed / (ordinary + disturbed)

    def log_density(self, scaled: Floats) -> Floats:
        return np.log(sum(self.densities(scaled)))


def fit_disturbance(scaled: Floats) -> Disturbance:
    """The shape of the noise and the rate of faults, by expectation-maximisation on a histogram."""
    counts = np.bincount((np.minimum(np.abs(scaled), 12) / _BIN).astype(np.intp))
    sizes = (np.arange(len(counts)) + 0.5) * _BIN
    fits = []
    for shape in _SHAPES:
        fit = Disturbance(_PRIOR_RATE, shape)
        for _ in range(6):
            faults = counts @ fit.posterior(sizes) + _PRIOR_RATE * _PRIOR_BATCHES
            fit = Disturbance(float(faults / (len(scaled) + _PRIOR_BATCHES)), shape)
        fits.append((counts @ fit.log_density(sizes), fit))
    (normal_fit, normal), (flat_fit, flat) = fits
    # A flat shape calls smaller moves faults, so it must earn its place on many batches.
    return flat if flat_fit > normal_fit + 10 + 0.05 * len(scaled) else normal
