"""Each writing command, with the files that it reads and the store that it starts from."""

import shlex
from contextlib import nullcontext
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
import pandas as pd

from lotcause import Project
from tests import oven

COMMANDS = {
    "ingest": "ingest today.csv",
    "ingest, new store": "ingest history.csv --plant plant.toml",
    "import": "import plant.zip",
    "mine": "mine",
    "trace": "trace",
    "run": "run today.csv",
    "claims import": "claims import claims.csv",
    "claims read": "claims read notes.txt",
    "claims confirm": "claims confirm --batch B10 --cause heat --author me",
    "claims reject": "claims reject --batch B10 --cause flow --author me",
    "watch": "watch inbox --once --settle 0",
    "rules": "rules log.csv --setting speed",
    "model": "model --budget 0.01",
    "chart --freeze": "chart weight --freeze",
    "optimise --adopt": "optimise --target weight=99..101 --adopt 1",
}
FROM_NOTHING = ("ingest, new store", "import")
# These take most of their command's time, and are over before it writes.
_SLOW = {
    "model": "lotcause.learn.comparison.compare",
    "rules": "lotcause.improve.rules.learning.learn_rules",
    "optimise --adopt": "lotcause.improve.recipes.optimiser.optimise",
}


def arguments(command, store):
    return [*shlex.split(COMMANDS[command]), "--store", str(store)]


def sped_up(command):
    """In this context, the command's slow analysis is done once and its answer given again."""
    if command not in _SLOW:
        return nullcontext()
    analyse, answers = resolve_name(_SLOW[command]), []

    def once(*given):
        answers[:] = answers or [analyse(*given)]
        return answers[0]

    return patch(_SLOW[command], once)


def write_files(folder):
    """The commands run in `folder`. Most start from the store that plant.zip holds."""
    batches = oven.batches(140, heat=(0, np.where(np.arange(140) % 10 == 0, 12, 0)))
    (folder / "inbox").mkdir()
    batches[:120].to_csv(folder / "history.csv")
    for name in ("today.csv", "inbox/today.csv"):  # ten are corrected, and twenty are new
        batches[110:].assign(hum=0.5).to_csv(folder / name)
    (folder / "plant.toml").write_text(oven.PLANT)
    (folder / "claims.csv").write_text("cause,quality\nheat,weight\nflow,weight\n")
    (folder / "notes.txt").write_text("High heat causes high weight.\n")
    _operating_log().to_csv(folder / "log.csv", index=False)
    project = Project(folder / "start.graph")
    project.ingest(folder / "history.csv", folder / "plant.toml")
    project.export(folder / "plant.zip")


def _operating_log():
    """An operator raises the speed whenever the level is high."""
    level = np.random.default_rng(0).normal(50, 5, 600).round(1)
    speed = 10 + np.cumsum(np.append(0, level[:-1] > 57))
    times = pd.date_range("2026-01-01", periods=600, freq="min")
    return pd.DataFrame({"time": times, "level": level, "speed": speed})
