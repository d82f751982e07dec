"""Finds where a setting was moved, and tells that from noise on its record."""

from typing import NamedTuple

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask

MOST_STEPS = 12
"""The most values that a stepped column, such as a gear, takes."""

# A million samples of Gaussian noise pass 5.5 sigma once in 25 logs.
_NOISE_SIGMAS = 5.5
# Steps this far out count as part of a ramp, if the whole ramp clears the noise.
_RAMP_SHARE = 0.45
# Steps of white noise correlate at -0.5 with the next; those of real moves at 0 or more.
_FLICKER = -0.25
_CLIPPED_AT = 5  # times the median step: 3.4 sigma of Gaussian noise
_FEWEST_STEPS = 20  # to tell noise by


class Moves(NamedTuple):
    before: Indices
    """The last sample before each."""
    after: Indices
    """The first sample in which each is complete."""

    def chosen(self, mask: Mask) -> "Moves":
        return Moves(self.before[mask], self.after[mask])


def noise_band(values: Floats) -> float:
    """The largest step from one sample to the next that noise accounts for."""
    steps = np.diff(values)
    sizes = np.abs(steps)
    if (moved := sizes > 0).sum() < _FEWEST_STEPS:
        return 0
    usual = float(np.median(sizes[moved]))
    small = np.where(sizes <= _CLIPPED_AT * usual, steps, 0)
    signs = np.sign(small) * moved
    persistence = signs[1:] @ signs[:-1] / np.abs(signs).sum()
    restless = moved.mean() > (0.9 if persistence > -_FLICKER else 0.5)  # ramps take many steps too
    if persistence > _FLICKER and not restless:
        return 0
    return max(_NOISE_SIGMAS * float(small.std()), 1.5 * usual)


def spikes(values: Floats, band: float) -> Indices:
    """Samples that jump out and straight back, if more do than quick corrections would explain."""
    moved = np.abs(np.diff(values)) > band
    found = np.flatnonzero(moved[:-1] & moved[1:] & (np.abs(values[2:] - values[:-2]) <= band)) + 1
    by_chance = moved.sum() ** 2 / max(len(moved), 1) / 2
    return found if len(found) > 2 * by_chance else found[:0]


def find_moves(values: Floats, joined: Mask, band: float, gap: int) -> Moves:
    """Steps one way, at most `gap` samples apart, are one move.

    `joined` says whether each sample but the last leads on to the next.
    """
    steps = np.where(joined, np.diff(values), 0)
    places = np.flatnonzero(np.abs(steps) > _RAMP_SHARE * band)
    sizes = np.abs(steps[places])
    # Noise that happens to lean the same way just before a clear step is no part of it.
    largest = np.maximum(*(np.abs(np.roll(steps, side)[places]) for side in (-1, 1)))
    places = places[(sizes > band) | (2 * sizes > largest)]
    if not len(places):
        return Moves(places, places)
    stretch = np.cumsum(~joined)[places]
    turns = (np.diff(places) > gap) | (np.diff(np.sign(steps[places])) != 0)
    first = np.flatnonzero(np.append(True, turns | (np.diff(stretch) > 0)))
    moves = Moves(places[first], places[np.append(first[1:], len(places)) - 1] + 1)
    return moves.chosen(np.abs(values[moves.after] - values[moves.before]) > band)


def find_switches(codes: Floats, joined: Mask) -> Moves:
    """Every change of a category is a move of its own."""
    before = np.flatnonzero(joined & (np.diff(codes) != 0))
    return Moves(before, before + 1)
