"""Simulated processes with a standard deviation of 1."""

import numpy as np
from scipy.signal import lfilter


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def wandering(count, seed=0, correlation=0.8):
    return lfilter([(1 - correlation**2) ** 0.5], [1, -correlation], noise(count + 50, seed))[50:]
