"""Draws each variable's ordinary noise, and the faults that are planted on top of it."""

from dataclasses import dataclass

import numpy as np

from lotcause.simulate.model import Category, Column, Harm, Process

FAULT_SIZES = (5.0, 14.0)  # in standard deviations of the variable's own noise
DRIFT_SIZES = (2.0, 6.0)


@dataclass(frozen=True)
class Trouble:
    """What goes wrong, beyond single faults at each variable's own rate."""

    lasts: tuple[int, int] = (1, 1)
    """The fewest and most batches that a fault lasts."""
    drifting: float = 0.0
    """The share of parameters that wander, wear or shift after maintenance."""
    pairs: float = 0.0
    """The share of batches that get two more faults at once."""


@dataclass(frozen=True)
class Draws:
    healthy: dict[str, Column]
    actual: dict[str, Column]


def draw(process: Process, batches: int, trouble: Trouble, rng: np.random.Generator) -> Draws:
    healthy, actual = {}, {}
    for variable in process.variables:
        name, lasts = variable.name, trouble.lasts
        if isinstance(variable, Harm):
            healthy[name], actual[name] = np.zeros(batches), np.ones(batches)
            continue
        if isinstance(variable, Category) and variable.lot_size:
            lots = np.take(variable.levels, np.arange(batches) // variable.lot_size, mode="wrap")
            healthy[name] = actual[name] = lots
            continue
        starts = rng.random(batches) < variable.fault_rate / np.mean(lasts)
        if isinstance(variable, Category):
            healthy[name] = rng.choice(variable.levels, batches)
            actual[name] = np.where(_held(starts * 1.0, lasts, rng), variable.faulty, healthy[name])
        else:
            healthy[name] = rng.standard_normal(batches)
            actual[name] = healthy[name] + _held(starts * _sizes(batches, rng), lasts, rng)
    numbers = [v.name for v in process.variables if v.step and not isinstance(v, Category)]
    maintenance = rng.uniform(0.4, 0.8)
    for name in rng.choice(numbers, round(trouble.drifting * len(numbers)), replace=False):
        actual[name] += _drift(batches, maintenance, rng)
    for batch in np.flatnonzero(rng.random(batches) < trouble.pairs):
        for name, size in zip(rng.choice(numbers, 2, replace=False), _sizes(2, rng), strict=True):
            actual[name][batch] += size
    return Draws(healthy, actual)


def _sizes(count: int, rng: np.random.Generator) -> Column:
    return rng.choice([-1, 1], count) * rng.uniform(*FAULT_SIZES, count)


def _held(onsets: Column, lasts: tuple[int, int], rng: np.random.Generator) -> Column:
    held = onsets.copy()
    for start in np.flatnonzero(onsets) if lasts[1] > 1 else ():
        held[start : start + rng.integers(*lasts, endpoint=True)] = onsets[start]
    return held


def _drift(batches: int, maintenance: float, rng: np.random.Generator) -> Column:
    time, size = np.linspace(0, 1, batches), rng.choice([-1, 1]) * rng.uniform(*DRIFT_SIZES)
    wander = np.sin(2 * np.pi * (time * rng.uniform(0.5, 3) + rng.random())) * 0.7
    wear = (time * rng.uniform(4, 15) + rng.random()) % 1
    return size * (wander, wear, time > maintenance)[rng.integers(3)]
