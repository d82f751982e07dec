"""The hard cases of a real plant, each as a function from a seed to a simulated history."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from lotcause.schema.batches import DEFECT_STATES, BatchTable, among
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Quality, Step
from lotcause.simulate.faults import Trouble
from lotcause.simulate.line import random_line
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.model import Category
from lotcause.simulate.process import Simulation, Truth, simulate

NEW_GRADE = "X60"


def mill(seed: int, batches: int = 5000, trouble: Trouble | None = None) -> Simulation:
    return simulate(hot_strip_mill(), batches, seed=seed, trouble=trouble)


def line(seed: int, trouble: Trouble | None = None) -> Simulation:
    return simulate(random_line(seed), 5000, seed=seed, blanks=0.02, trouble=trouble)


def without_steps(simulation: Simulation) -> Simulation:
    plant = simulation.table.plant
    names = np.random.default_rng(0).permutation(plant.parameters).tolist()
    plant = plant.model_copy(update={"steps": (Step(name="all", readings=names),)})
    return replace(simulation, table=BatchTable(plant, simulation.table.values))


def as_verdicts(simulation: Simulation) -> Simulation:
    """A verdict does not show how far out a batch was, so scatter is `(unexplained)` too."""
    table = simulation.table
    verdicts = {
        quality.name: np.where(table.results(quality)["state"] == "ok", "pass", "fail")
        for quality in table.plant.qualities
    }
    qualities = tuple(Quality(name=name, bad=("fail",)) for name in verdicts)
    plant = table.plant.model_copy(update={"qualities": qualities})
    table = BatchTable(plant, table.values.assign(**verdicts))
    return Simulation(table, _all_unexplained(table) | simulation.truth)


def _all_unexplained(table: BatchTable) -> Truth:
    return {
        (batch, quality.name): {UNEXPLAINED}
        for quality in table.plant.qualities
        for batch in table.values.index[table.results(quality)["state"].isin(DEFECT_STATES)]
    }


def new_grade(seed: int) -> Simulation:
    """Twenty batches of a grade, after 1,500 others. Its eight planted defects are scored."""
    whole = mill(seed, 8000)
    values = whole.table.values
    new = values.index[values["GRADE"] == NEW_GRADE]
    troubled = among(new, [batch for batch, _ in whole.truth])
    kept = new[troubled][:8].append(new[~troubled][:12])
    table = BatchTable(
        whole.table.plant, values.loc[values.index.difference(new)[:1500].append(kept)]
    )
    return Simulation(table, {key: causes for key, causes in whole.truth.items() if key[0] in kept})


def lasting_faults(seed: int) -> Simulation:
    process = random_line(seed, stations=4, dynamic=True)
    return simulate(process, 6000, seed=seed, trouble=Trouble(lasts=(15, 60)))


def common_harm(seed: int) -> Simulation:
    """The cold furnace takes a fifth of all slabs, so it is no outlier."""
    process = hot_strip_mill()
    variables = [
        replace(v, fault_rate=0.2) if isinstance(v, Category) and v.faulty else v
        for v in process.variables
    ]
    return simulate(replace(process, variables=variables), 1500, seed=seed)


def pure_noise(seed: int) -> Simulation:
    """The mill's results, dealt out at random within each class. Nothing recorded explains them."""
    table = mill(seed, 2000).table
    rng, values = np.random.default_rng(seed), table.values.copy()
    for quality in table.plant.qualities:
        by_class = values.groupby(list(table.plant.conditions))[quality.name]
        values[quality.name] = by_class.transform(lambda x: pd.Series(rng.permutation(x), x.index))
    table = BatchTable(table.plant, values)
    return Simulation(table, _all_unexplained(table))


CASES: dict[str, Callable[[int], Simulation]] = {
    "mill": mill,
    "line": line,
    "short mill": lambda seed: mill(seed, 900),
    "mill, no steps": lambda seed: without_steps(mill(seed)),
    "line, no steps": lambda seed: without_steps(line(seed)),
    "pass or fail": lambda seed: as_verdicts(mill(seed)),
    "new grade": new_grade,
    "drift": lambda seed: mill(seed, 2500, Trouble(drifting=0.3)),
    "lasting faults": lasting_faults,
    "two faults": lambda seed: mill(seed, trouble=Trouble(pairs=0.25)),
    "common harm": common_harm,
}
