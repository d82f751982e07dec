"""A production line drawn at random: stations in a row, with links that saturate."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lotcause.simulate.model import Column, Columns, Process, Variable

_PRODUCTS = {"P1": 10.0, "P2": 6.0, "P3": 3.0, "P4": 1.0}
_SETTINGS_PER_STATION = 6
_READINGS_PER_STATION = 8
_FAULTS_PER_BATCH = 0.5
_TRIM = 0.25  # the part of a reading's error that its controller takes back each batch


@dataclass(frozen=True)
class _Link:
    source: str
    weight: float
    """Per standard deviation of the source."""
    ceiling: float
    """Where its effect levels off, in the same units; infinite for a straight link."""
    peaked: bool = False
    """The source sits at an optimum, so a move either way has the same effect."""
    delay: int = 0
    """How many batches later it takes effect."""


@dataclass(frozen=True)
class _Response:
    levels: dict[str, float]
    links: list[_Link]
    spreads: dict[str, float]

    def __call__(self, values: Columns, perfect: Columns) -> Column:
        total = np.select([values["product"] == p for p in self.levels], list(self.levels.values()))
        for link in self.links:
            move = (values[link.source] - perfect[link.source]) / self.spreads[link.source]
            move = _delayed(move, link.delay)
            move = move**2 / 8 if link.peaked else move
            if np.isfinite(link.ceiling):
                move = link.ceiling * np.tanh(move / link.ceiling)
            total = total + link.weight * move
        return total


def _delayed(values: Column, batches: int) -> Column:
    return np.concatenate([np.zeros(batches), values[: len(values) - batches]])


def _control_loop(setting: Variable, reading: Variable) -> list[Variable]:
    """The setting feeds the reading, and is trimmed after each batch to bring that back."""
    load = f"load on {reading.name}"

    def trimmed(values: Columns, perfect: Columns) -> Column:
        felt = pd.Series(_delayed(values[load], 1)).ewm(alpha=_TRIM, adjust=False).mean()
        return setting.formula(values, perfect) - felt.to_numpy()

    def fed(values: Columns, perfect: Columns) -> Column:
        feed = values[setting.name] - perfect[setting.name]
        return reading.formula(values, perfect) + feed + values[load]

    return [
        Variable(load, "hidden", lambda *_: 0.0, 1.0, 3 * reading.fault_rate, part_of=reading.name),
        replace(setting, formula=trimmed),
        replace(reading, formula=fed, noise=0.0, fault_rate=0.0),
    ]


def random_line(seed: int, stations: int = 10, *, dynamic: bool = False) -> Process:
    """Fourteen parameters a station. Each seed gives other links, and other parameters matter.

    A `dynamic` line has a control loop at each station, and its qualities answer some batches late.
    """
    rng = np.random.default_rng(seed)
    variables: list[Variable] = []
    spreads: dict[str, float] = {}
    per_station = _SETTINGS_PER_STATION + _READINGS_PER_STATION
    fault_rate = _FAULTS_PER_BATCH / (stations * per_station)

    def respond(name: str, sources: list[str], count: int, *, peak: bool = False) -> _Response:
        links = [
            _Link(
                str(source),
                weight=rng.choice([-1, 1]) * rng.uniform(0.6, 1.5),
                ceiling=rng.uniform(3, 8) if rng.random() < 0.6 else np.inf,
                peaked=peak and place == 0,
            )
            for place, source in enumerate(rng.choice(sources, count, replace=False))
        ]
        spreads[name] = float(np.sqrt(1 + sum(link.weight**2 for link in links)))
        level = rng.uniform(60, 200)
        return _Response({p: level + rng.normal(0, 8) for p in _PRODUCTS}, links, spreads)

    carried: list[str] = []
    trimmed: list[str] = []
    for station in range(1, stations + 1):
        step = f"station {station}"
        here: list[str] = []
        # Numbered at random, so that a name says nothing about the order inside a station.
        for place, number in enumerate(rng.permutation(per_station) + 1):
            name = f"s{station}_p{number}"
            if place < _SETTINGS_PER_STATION:
                response = respond(name, carried, int(bool(carried) and rng.random() < 0.2))
                variables.append(Variable(name, "setting", response, 1.0, fault_rate, step))
            else:
                response = respond(name, here + carried, int(rng.integers(1, 4)))
                variables.append(Variable(name, "reading", response, 1.0, fault_rate, step))
            here.append(name)
        carried = here[_SETTINGS_PER_STATION:]
        if dynamic:
            load, setting, reading = _control_loop(variables[-per_station], variables[-1])
            variables[-per_station:] = [load, setting, *variables[1 - per_station : -1], reading]
            trimmed.append(setting.name)
    names = list(spreads)
    for quality in ("strength", "finish"):
        response = respond(quality, names, 6, peak=True)
        if dynamic:  # trimming a setting holds its reading, but has a price of its own
            links = [*response.links, *respond(quality, trimmed, min(2, stations)).links]
            late = [replace(link, delay=int(rng.integers(2, 12))) for link in links]
            response = replace(response, links=late)
        variables.append(Variable(quality, "quality", response, 1.2, 0.004))
    return Process("simulated-line", {"product": _PRODUCTS}, variables, dynamic)
