"""Runs a process of formulas with planted faults, and works out which fault caused each defect."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.schema.batches import BatchTable
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Plant, Quality, Step

Column = NDArray[Any]
Columns = Mapping[str, Column]
Formula = Callable[[Columns, Columns], Column | float]
"""From the batch's values so far, and the values of a perfect batch of its class."""

FAULT_SIZES = (5.0, 14.0)  # in standard deviations of the variable's own noise
LIMIT_SPREADS = 3.0  # limits stand this many healthy standard deviations from the target
MAIN_SHARE = 0.5


@dataclass(frozen=True)
class Variable:
    name: str
    role: Literal["setting", "reading", "quality", "hidden"]
    formula: Formula
    noise: float = 0.0
    fault_rate: float = 0.0
    """On a quality, the rate of faults that nothing records."""
    step: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Category:
    """A setting with levels. A fault puts it at `faulty`."""

    name: str
    step: str
    levels: tuple[str, ...]
    faulty: str = ""
    fault_rate: float = 0.0
    role = "setting"
    unit = ""


@dataclass(frozen=True)
class Process:
    name: str
    conditions: Mapping[str, Mapping[str, float]]
    """For each condition, how often each of its values is made."""
    variables: Sequence[Variable | Category]
    """In causal order."""


@dataclass(frozen=True)
class Simulation:
    table: BatchTable
    truth: dict[tuple[str, str], set[str]] = field(repr=False)
    """The planted causes of each (batch, quality). A defect of ordinary variation has none."""

    def write(self, folder: Path) -> None:
        """batches.csv, plant.toml and truth.csv, as a user would have them."""
        folder.mkdir(parents=True, exist_ok=True)
        self.table.values.to_csv(folder / "batches.csv", index_label="batch", lineterminator="\n")
        (folder / "plant.toml").write_text(_as_toml(self.table.plant), encoding="utf-8")
        rows = [(*defect, cause) for defect, found in self.truth.items() for cause in sorted(found)]
        truth = pd.DataFrame(sorted(rows), columns=["batch", "quality", "cause"])
        truth.to_csv(folder / "truth.csv", index=False, lineterminator="\n")


def simulate(process: Process, batches: int, *, seed: int, blanks: float = 0.0) -> Simulation:
    rng = np.random.default_rng(seed)
    conditions = {
        kind: rng.choice(list(mix), batches, p=np.divide(list(mix.values()), sum(mix.values())))
        for kind, mix in process.conditions.items()
    }
    still, healthy, actual, faulted = {}, {}, {}, {}
    for variable in process.variables:
        name = variable.name
        faulted[name] = rng.random(batches) < variable.fault_rate
        if isinstance(variable, Category):
            still[name] = np.full(batches, variable.levels[0])
            healthy[name] = rng.choice(variable.levels, batches)
            fault = np.full(batches, variable.faulty)
        else:
            still[name], healthy[name] = np.zeros(batches), rng.standard_normal(batches)
            size = rng.choice([-1, 1], batches) * rng.uniform(*FAULT_SIZES, batches)
            fault = healthy[name] + size
        actual[name] = np.where(faulted[name], fault, healthy[name])
    perfect = _run(process, conditions, still, None)
    undisturbed = _run(process, conditions, healthy, perfect)
    made = _run(process, conditions, actual, perfect)

    ids = pd.Index([f"B{number:07d}" for number in range(1, batches + 1)], name="id")
    columns: dict[str, Any] = {
        "made_at": pd.date_range("2026-01-05", periods=batches, freq="10min")
    }
    columns |= conditions
    classes = pd.DataFrame(conditions, index=ids).groupby(list(conditions)).ngroup().to_numpy()
    defective = {}
    for variable in process.variables:
        name, values = variable.name, made[variable.name]
        if variable.role == "quality":
            margin = LIMIT_SPREADS * _class_spread(undisturbed[name] - perfect[name], classes)
            limits = (_rounded(perfect[name] + side * margin) for side in (-1, 1))
            columns[name], columns[f"{name}_min"], columns[f"{name}_max"] = (
                _rounded(values),
                *limits,
            )
            defective[name] = (columns[name] < columns[f"{name}_min"]) | (
                columns[name] > columns[f"{name}_max"]
            )
        elif variable.role != "hidden":
            recorded = pd.Series(values if isinstance(variable, Category) else _rounded(values))
            columns[name] = recorded.mask(rng.random(batches) < blanks).array

    truth: dict[tuple[str, str], set[str]] = {}
    for variable in process.variables:
        rows = np.flatnonzero(faulted[variable.name] & np.any(list(defective.values()), axis=0))
        mended = {**_rows(actual, rows), variable.name: healthy[variable.name][rows]}
        again = _run(process, _rows(conditions, rows), mended, _rows(perfect, rows))
        cause = variable.name if variable.role in ("setting", "reading") else UNEXPLAINED
        for quality, is_defect in defective.items():
            target = perfect[quality][rows]
            left = (again[quality] - target) / (made[quality][rows] - target)
            for row in rows[is_defect[rows] & (left <= 1 - MAIN_SHARE)]:
                truth.setdefault((ids[row], quality), set()).add(cause)
    return Simulation(BatchTable(_describe(process), pd.DataFrame(columns, index=ids)), truth)


def _run(process: Process, conditions: Columns, draws: Columns, perfect: Columns | None) -> Columns:
    values = dict(conditions)
    for variable in process.variables:
        draw = draws[variable.name]
        if isinstance(variable, Category):
            values[variable.name] = draw
        else:
            values[variable.name] = (
                variable.formula(values, perfect or values) + variable.noise * draw
            )
    return values


def _rows(columns: Columns, rows: NDArray[np.intp]) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def _class_spread(deviations: Column, classes: Column) -> Column:
    """Pulled towards the overall spread, since a rare class has few batches to go on."""
    squares = np.bincount(classes, deviations**2) + 20 * np.mean(deviations**2)
    return np.sqrt(squares / (np.bincount(classes) + 20))[classes]


def _rounded(values: Column) -> Column:
    """To five or six digits, as an export would give them."""
    return np.round(values, 4 - int(np.floor(np.log10(np.abs(values).mean() + 1e-9))))


def _describe(process: Process) -> Plant:
    recorded = [variable for variable in process.variables if variable.role != "hidden"]

    def names(role: str, step: str) -> tuple[str, ...]:
        return tuple(sorted(v.name for v in recorded if (v.role, v.step) == (role, step)))

    steps = dict.fromkeys(variable.step for variable in recorded if variable.step)
    return Plant(
        name=process.name,
        batch=("batch",),
        time="made_at",
        conditions=tuple(process.conditions),
        steps=tuple(
            Step(name=step, settings=names("setting", step), readings=names("reading", step))
            for step in steps
        ),
        qualities=tuple(
            Quality(name=name, lower=f"{name}_min", upper=f"{name}_max")
            for name in names("quality", "")
        ),
        units={variable.name: variable.unit for variable in recorded if variable.unit},
    )


def _as_toml(plant: Plant) -> str:
    def assignments(table: Mapping[str, Any]) -> list[str]:
        return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]

    top = plant.model_dump(exclude_defaults=True)
    sections = [(f"[[{key}]]", table) for key in ("steps", "qualities") for table in top.pop(key)]
    sections += [("[units]", top.pop("units"))] if plant.units else []
    lines = ["# A simulated plant.", *assignments(top)]
    for heading, table in sections:
        lines += ["", heading, *assignments(table)]
    return "\n".join(lines) + "\n"
