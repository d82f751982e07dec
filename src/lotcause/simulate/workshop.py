"""A small plant of three steps, on which one situation is staged.

The seed chooses its size, its harmless parameters, its noise, and whether the quality is measured.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from lotcause.schema.batches import BatchTable
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Plant, Quality, Step
from lotcause.simulate.model import Column
from lotcause.simulate.process import Simulation, Truth

Role = Literal["settings", "readings"]

STEPS = ("mix", "react", "finish")
QUALITY = "result"
_UNRECORDED_RATE = 0.003


class Workshop:
    def __init__(self, seed: int, *, measured: bool | None = None) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.size = int(rng.choice([900, 1500, 3000, 6000]))
        self.measured = seed % 2 == 0 if measured is None else measured
        self.times = pd.date_range("2026-01-05", periods=self.size, freq="90min")
        self.columns: dict[str, Any] = {"made_at": self.times}
        self.conditions: list[str] = []
        self._roles: dict[tuple[str, Role], list[str]] = {}
        self._harms: list[tuple[Column, Sequence[str], str]] = []
        self._faults: list[tuple[Column, Sequence[str]]] = []
        self._everyday, self._pushed = rng.standard_normal(self.size), np.zeros(self.size)
        self._add_bystanders(int(rng.choice([8, 20, 50])))

    def noise(self) -> Column:
        return self.rng.standard_normal(self.size)

    def rarely(self, rate: float) -> Column:
        return self.rng.random(self.size) < rate

    def wandering(self, memory: float) -> Column:
        """Unit noise whose neighbours correlate by `memory`."""
        smooth = pd.Series(self.rng.standard_normal(2 * self.size)).ewm(alpha=1 - memory).mean()
        return smooth.to_numpy()[self.size :] * np.sqrt((1 + memory) / (1 - memory))

    def drawn(self, prefix: str, levels: int, run: float = 1) -> Column:
        """Levels at random, each kept for about `run` batches."""
        turns = np.cumsum(self.rarely(1 / run))
        return np.char.add(prefix, self.rng.integers(1, levels + 1, self.size + 1).astype(str))[
            turns
        ]

    def record(self, name: str, step: str, role: Role, values: Any) -> None:
        self.columns[name] = values
        self._roles.setdefault((step, role), []).append(name)

    def number(self, name: str, step: str, role: Role, scores: Column | None = None) -> Column:
        """Records standard scores in a unit of its own, and returns them."""
        scores = self.noise() if scores is None else scores
        scale = 10.0 ** self.rng.integers(-1, 2)
        centre = round(self.rng.uniform(20, 90)) * scale
        self.record(name, step, role, (centre + scale * scores).round(3))
        return scores

    def condition(self, name: str, values: Column) -> Column:
        self.columns[name] = values
        self.conditions.append(name)
        return values

    def harm(self, where: Column, *causes: str, code: str = "fail") -> None:
        """Spoils most of those batches. With no `causes`, nothing recorded does it."""
        self._harms.append((where, causes or (UNEXPLAINED,), code))

    def push(self, effect: Column, faulted: Column, *causes: str) -> None:
        """Moves a measured result. `causes` are to blame for the defects of `faulted` batches."""
        self._pushed = self._pushed + effect
        self._faults.append((faulted, causes))

    def finish(self) -> Simulation:
        rng, ids = self.rng, pd.Index([f"B{n:05d}" for n in range(self.size)], name="id")
        self.harm(self.rarely(_UNRECORDED_RATE))
        limit = round(rng.uniform(3.2, 4.5), 1)
        everyday = (0.5 if self._faults else 1) * self._everyday + self._pushed
        everyday /= 1.4826 * np.median(np.abs(everyday))
        if self.measured:
            shifts = [where * rng.uniform(limit + 0.5, limit + 3) for where, _, _ in self._harms]
            result = (50 + everyday + sum(shifts)).round(3)
            failed, struck = result > 50 + limit, [shift > 0 for shift in shifts]
            quality = Quality(name=QUALITY, lower=50 - limit, upper=50 + limit)
        else:
            struck = [where & self.rarely(rng.uniform(0.6, 1)) for where, _, _ in self._harms]
            codes = [code for _, _, code in self._harms]
            result, failed = np.select(struck, codes, "pass"), np.any(struck, axis=0)
            quality = Quality(name=QUALITY, bad=tuple(dict.fromkeys(codes)))
        truth: Truth = {}
        harms = [(hit, causes) for hit, (_, causes, _) in zip(struck, self._harms, strict=True)]
        for hit, causes in (*harms, *self._faults):
            for batch in ids[hit & failed]:
                truth.setdefault((batch, QUALITY), set()).update(causes)
        for batch in () if self._faults else ids[failed]:  # all of its scatter is unrecorded
            truth.setdefault((batch, QUALITY), {UNEXPLAINED})
        steps = tuple(
            Step(
                name=step,
                settings=tuple(self._roles.get((step, "settings"), ())),
                readings=tuple(self._roles.get((step, "readings"), ())),
            )
            for step in STEPS
        )
        plant = Plant(
            name="simulated-workshop",
            batch=("batch",),
            time="made_at",
            conditions=tuple(self.conditions),
            steps=steps,
            qualities=(quality,),
        )
        values = pd.DataFrame({**self.columns, QUALITY: result}, index=ids)
        return Simulation(BatchTable(plant, values), truth)

    def _add_bystanders(self, count: int) -> None:
        """Plain, skewed, wandering, or following the one before."""
        scores = self.noise()
        for place in range(count):
            shapes = (
                self.noise(),
                2 * np.exp(0.4 * self.noise()),
                self.wandering(0.97),
                0.7 * scores + 0.7 * self.noise(),
            )
            shape = self.rng.integers(len(shapes))
            role: Role = "settings" if shape == 0 else "readings"
            scores = self.number(f"p{place}", STEPS[3 * place // count], role, shapes[shape])
        self.record("crew", "finish", "settings", self.drawn("crew ", 4, run=5))
