"""Makes a history of batches with planted faults, and works out which caused each defect."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Plant
from lotcause.simulate.faults import Draws, Trouble, draw
from lotcause.simulate.model import Category, Column, Columns, Harm, Process

LIMIT_SPREADS = 3.0  # limits stand this many healthy standard deviations from the target
MAIN_SHARE = 0.5
JOINT_SHARE = 0.3  # two faults are both causes when each accounts for this much

Truth = dict[tuple[str, str], set[str]]


@dataclass(frozen=True)
class Simulation:
    table: BatchTable
    truth: Truth = field(repr=False)
    """The planted causes of each (batch, quality). A defect of ordinary variation has none."""

    def write(self, folder: Path) -> None:
        """batches.csv, plant.toml and truth.csv, as a user would have them."""
        folder.mkdir(parents=True, exist_ok=True)
        self.table.values.to_csv(folder / "batches.csv", index_label="batch", lineterminator="\n")
        (folder / "plant.toml").write_text(_as_toml(self.table.plant), encoding="utf-8")
        rows = [(*defect, cause) for defect, found in self.truth.items() for cause in sorted(found)]
        truth = pd.DataFrame(sorted(rows), columns=["batch", "quality", "cause"])
        truth.to_csv(folder / "truth.csv", index=False, lineterminator="\n")


def simulate(
    process: Process,
    batches: int,
    *,
    seed: int,
    blanks: float = 0.0,
    trouble: Trouble | None = None,
) -> Simulation:
    rng = np.random.default_rng(seed)
    conditions = {
        kind: rng.choice(list(mix), batches, p=np.divide(list(mix.values()), sum(mix.values())))
        for kind, mix in process.conditions.items()
    }
    draws = draw(process, batches, trouble or Trouble(), rng)
    still = {
        v.name: np.full(batches, v.levels[0] if isinstance(v, Category) else 0.0)
        for v in process.variables
    }
    perfect = process.make(conditions, still, None)
    healthy = process.make(conditions, draws.healthy, perfect)
    made = process.make(conditions, draws.actual, perfect)

    times = pd.date_range("2026-01-05", periods=batches, freq="10min")
    columns: dict[str, Any] = {"made_at": times, **conditions}
    classes = pd.DataFrame(conditions).groupby(list(conditions)).ngroup().to_numpy()
    for variable in process.variables:
        name, values = variable.name, made[variable.name]
        if variable.role == "quality":
            margin = LIMIT_SPREADS * _class_spread(healthy[name] - perfect[name], classes)
            columns[name] = _rounded(values)
            columns[f"{name}_min"] = _rounded(perfect[name] - margin)
            columns[f"{name}_max"] = _rounded(perfect[name] + margin)
        elif variable.role != "hidden":
            recorded = pd.Series(values if isinstance(variable, Category) else _rounded(values))
            columns[name] = recorded.mask(rng.random(batches) < blanks).array
    ids = pd.Index([f"B{number:07d}" for number in range(1, batches + 1)], name="id")
    table = BatchTable(process.describe(), pd.DataFrame(columns, index=ids))
    return Simulation(table, _find_causes(process, table, draws, made, perfect))


def _find_causes(
    process: Process, table: BatchTable, draws: Draws, made: Columns, perfect: Columns
) -> Truth:
    """Make each defect again without one variable's faults, and see how much of it is left."""
    defective = {
        quality.name: table.results(quality)["state"].isin(DEFECT_STATES).to_numpy()
        for quality in table.plant.qualities
    }
    any_defect = np.any(list(defective.values()), axis=0)
    shares: dict[tuple[str, str], dict[tuple[str, ...], float]] = {}
    for variable in process.variables:
        name = variable.name
        faulted = draws.actual[name] != draws.healthy[name]
        if not faulted.any():
            continue
        rows = np.flatnonzero(faulted & any_defect | process.remembers)
        conditions, mended, targets = (
            {key: column[rows] for key, column in columns.items()}
            for columns in (
                {kind: made[kind] for kind in process.conditions},
                {**draws.actual, name: draws.healthy[name]},
                perfect,
            )
        )
        again = process.make(conditions, mended, targets)
        if isinstance(variable, Harm):
            causes = variable.causes
        else:
            causes = (name if variable.step else variable.part_of or UNEXPLAINED,)
        for quality, is_defect in defective.items():
            deviation = made[quality][rows] - targets[quality]
            share = (made[quality][rows] - again[quality]) / deviation
            for place in np.flatnonzero(is_defect[rows] & (share >= JOINT_SHARE)):
                batch = table.values.index[rows[place]]
                shares.setdefault((batch, quality), {})[causes] = share[place]
    return {
        defect: {cause for causes in found for cause in causes}
        for defect, found in shares.items()
        if len(found) > 1 or max(found.values()) >= MAIN_SHARE
    }


def _class_spread(deviations: Column, classes: Column) -> Column:
    """Pulled towards the overall spread, since a rare class has few batches to go on."""
    squares = np.bincount(classes, deviations**2) + 20 * np.mean(deviations**2)
    return np.sqrt(squares / (np.bincount(classes) + 20))[classes]


def _rounded(values: Column) -> Column:
    """To five or six digits, as an export would give them."""
    return np.round(values, 4 - int(np.floor(np.log10(np.abs(values).mean() + 1e-9))))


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
