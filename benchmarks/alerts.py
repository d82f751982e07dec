"""How many alerts `watch` raises on healthy plants, and how soon it sees a planted drift.

Simulated plants are dropped into a folder, a file at a time. The peer is what a stock SPC package
does with the same columns: an individuals chart of each class, at three sigma.
"""

import logging
import shutil
import sys
import tempfile
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lotcause import Project
from lotcause.kg import open_store
from lotcause.kg.alerts import read_columns
from lotcause.simulate.faults import Draws, draw
from lotcause.simulate.line import random_line
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate

HISTORY, HEALTHY, DRIFTING = 2_000, 5_000, 200
DRIFTING_FILES = (20, 60, DRIFTING)  # where each file ends
PLANTS = {"mill": lambda seed: hot_strip_mill(), "line": lambda seed: random_line(seed, 3)}
NOISES = {
    "independent": lambda noise: noise,
    "lag-one 0.8": lambda noise: lfilter([0.6], [1, -0.8], noise),
    "skewed": lambda noise: (np.exp(noise / 2) - 1.133) / 0.604,
}
# In standard deviations of the parameter's own noise.
DRIFTS = {
    "step of 1.5": np.full(DRIFTING, 1.5),
    "step of 3": np.full(DRIFTING, 3.0),
    "step of 6": np.full(DRIFTING, 6.0),
    "ramp of 1 in 40": np.arange(DRIFTING) / 40,
}


def made(process, batches, seed, noise="independent", drift=None):
    """With no faults but `drift`: a column's name, and what is added to its last batches."""
    healthy = replace(process, variables=[replace(v, fault_rate=0.0) for v in process.variables])

    def drawn(*arguments):
        plain = draw(*arguments).healthy
        calm = {n: NOISES[noise](x) if x.dtype.kind == "f" else x for n, x in plain.items()}
        actual = dict(calm)
        if drift:
            actual[drift[0]] = calm[drift[0]] + np.pad(drift[1], (batches - len(drift[1]), 0))
        return Draws(calm, actual)

    with patch("lotcause.simulate.process.draw", drawn):
        return simulate(healthy, batches, seed=seed).table


def watch(folder, table, start, ends):
    """Drops the batches from `start` on, a file at a time. Returns the alerts."""
    (inbox := folder / "inbox").mkdir(parents=True, exist_ok=True)
    project = Project(folder / "store")
    for first, end in pairwise((start, *ends)):
        table.values.iloc[first:end].to_csv(inbox / f"{end}.csv", index_label="batch")
        project.watch(inbox, table.plant, once=True, settle=0)
    return project.alerts()


def charted(folder):
    with open_store(folder / "store").read() as graph:
        return list(read_columns(graph))


def stock_signals(table, columns):
    """The new batches that are beyond three sigma on any chart."""
    values, like = table.values, [table.values[kind] for kind in table.plant.conditions]
    old = values[columns].mask(pd.Series(np.arange(len(values)) >= HISTORY, values.index), axis=0)
    sigma = old.groupby(like).diff().abs().groupby(like).transform("mean") / 1.128
    beyond = (values[columns] - old.groupby(like).transform("mean")).abs() > 3 * sigma
    return int(beyond.iloc[HISTORY:].any(axis="columns").sum())


def healthy_rows(scratch, seeds):
    for plant, noise, seed in product(PLANTS, NOISES, seeds):
        table = made(PLANTS[plant](seed), HISTORY + HEALTHY, seed, noise)
        folder = Path(tempfile.mkdtemp(dir=scratch))
        alerts, columns = watch(folder, table, 0, (HISTORY, len(table))), charted(folder)
        defects = sum(alert.kind == "defect" for alert in alerts)
        counts = (len(alerts) - defects, defects, stock_signals(table, columns))
        yield plant, noise, len(columns), *(1000 * count / HEALTHY for count in counts)


def drift_rows(scratch, seeds):
    for plant, seed in product(PLANTS, seeds):
        process, rng = PLANTS[plant](seed), np.random.default_rng(seed)
        plain, start = made(process, HISTORY + DRIFTING, seed), Path(scratch, f"{plant}{seed}")
        watch(start, plain, 0, [HISTORY])
        names = [name for name in charted(start) if name in plain.plant.parameters]
        for shape, sizes in DRIFTS.items():
            name, sign = str(rng.choice(names)), rng.choice([-1, 1])
            table = made(process, HISTORY + DRIFTING, seed, drift=(name, sign * sizes))
            folder = shutil.copytree(start, Path(f"{start} {shape}"))
            alerts = watch(folder, table, HISTORY, [HISTORY + end for end in DRIFTING_FILES])
            right = [alert for alert in alerts if name in (alert.cause or "").split(" or ")]
            delays = [table.values.index.get_loc(alert.batch) - HISTORY + 1 for alert in right]
            wrong = sum(bool(alert.cause) for alert in alerts) - len(right)
            yield shape, bool(right), min(delays, default=np.nan), len(alerts), wrong


def main(scratch, first_seed=101):
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    print(f"Per 1,000 healthy batches, after a history of {HISTORY:,}:")
    names = ["plant", "noise", "charts", "chart alerts", "defect alerts", "stock signals"]
    healthy = pd.DataFrame(healthy_rows(scratch, range(first_seed, first_seed + 2)), columns=names)
    print(healthy.groupby(names[:2], sort=False).mean().round(1).to_string())
    print(f"\nA drift in one charted parameter, followed for {DRIFTING} batches:")
    names = ["drift", "named", "delay", "alerts", "other causes"]
    drifts = pd.DataFrame(drift_rows(scratch, range(first_seed, first_seed + 3)), columns=names)
    summary = {"named": ["sum", "count"], "delay": ["median", "max"]}
    summary |= {"alerts": ["mean", "max"], "other causes": "sum"}
    print(drifts.groupby("drift", sort=False).agg(summary).round(1).to_string())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        main(scratch_folder, *map(int, sys.argv[1:]))
