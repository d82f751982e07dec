"""Every command, and the same call in Python, in an order that one store can go through."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lotcause.schema.ontology import UNEXPLAINED
from lotcause.simulate.operators import gearbox

QUESTION = "MATCH (:Result)-[:LIKELY_CAUSE {rank: 1}]->(p:Parameter) RETURN p.name, count(*)"
MODEL_BUDGET = 5


@dataclass(frozen=True)
class Job:
    name: str
    arguments: tuple
    call: Any = None
    """Takes a Project. None where the command leaves nothing to do for a second call."""


def write_files(simulation, folder: Path):
    """The last 2% of the batches are two days that come later."""
    simulation.write(folder)
    header, *lines = (folder / "batches.csv").read_text(encoding="utf-8").splitlines(True)
    day = len(lines) // 102
    (folder / "arriving").mkdir()
    parts = {
        "batches": lines[: -2 * day],
        "day": lines[-2 * day : -day],
        "arriving/day": lines[-day:],
    }
    for name, part in parts.items():
        (folder / f"{name}.csv").write_text("".join([header, *part]), encoding="utf-8")
    gearbox(0, max(len(lines), 10_000)).to_csv(folder / "log.csv", index=False)


def jobs(simulation, folder: Path):
    plant, ids = simulation.table.plant, simulation.table.values.index
    (batch, quality), [cause, *_] = next(
        (defect, sorted(causes))
        for defect, causes in sorted(simulation.truth.items())
        if UNEXPLAINED not in causes and defect[0] > ids[len(ids) // 4]
    )
    recent = f"{simulation.table.values[plant.time].iloc[len(ids) // 2]:%Y-%m-%d}"
    first, second = plant.steps[0].readings[:2]
    batches, day, log, truth, sheet, notes = (
        folder / name
        for name in ("batches.csv", "day.csv", "log.csv", "truth.csv", "claims.csv", "notes.txt")
    )
    pd.DataFrame([{"cause": cause, "quality": quality}]).to_csv(sheet, index=False)
    notes.write_text(f"High {cause} causes high {quality}.", encoding="utf-8")
    page, bif, draft = folder / "report.html", folder / "one.bif", folder / "draft.toml"
    verdict = {"batch": batch, "cause": cause, "quality": quality}

    yield Job("run", ("run", batches, "--plant", folder / "plant.toml"))
    yield Job("trace BATCH", ("trace", batch), lambda p: p.trace(batch))
    yield Job("trace", ("trace",), lambda p: p.trace())
    yield Job("drivers", ("drivers",), lambda p: p.drivers())
    yield Job("mine", ("mine",), lambda p: p.mine())
    yield Job("evaluate", ("evaluate", "--truth", truth), lambda p: p.evaluate(truth))
    yield Job(
        "what-if", ("what-if", batch, "--normal", cause), lambda p: p.what_if(batch, normal=cause)
    )
    yield Job("related", ("related", batch), lambda p: p.related(batch))
    yield Job("changes", ("changes", "--since", recent), lambda p: p.changes(since=recent))
    yield Job(
        "network",
        ("network", batch, bif, "--quality", quality),
        lambda p: p.network(batch, bif, quality=quality),
    )
    yield Job("query, first after a write", ("query", QUESTION))
    yield Job("query", ("query", QUESTION), lambda p: p.query(QUESTION))
    yield Job("report", ("report", page), lambda p: p.report(page))
    yield Job(
        "report --batch", ("report", page, "--batch", batch), lambda p: p.report(page, batch=batch)
    )
    yield Job("chart", ("chart", quality), lambda p: p.chart(quality))
    yield Job("capability", ("capability",), lambda p: p.capability_table())
    yield Job("gauge", ("gauge", first, second), lambda p: p.gauge(first, second))
    yield Job(
        f"model --budget {MODEL_BUDGET}",
        ("model", quality, "--budget", MODEL_BUDGET),
        lambda p: p.model(quality, budget=MODEL_BUDGET),
    )
    yield Job("predict a day", ("predict", day), lambda p: p.predict(day))
    where = {kind: simulation.table.values[kind].mode()[0] for kind in plant.conditions}
    product = [f"--where={kind}={value}" for kind, value in where.items()]
    yield Job("optimise", ("optimise", *product), lambda p: p.optimise(where=where))
    yield Job("recipes", ("recipes",), lambda p: p.recipes())
    yield Job("rules", ("rules", log, "--setting", "gear"), lambda p: p.rules(log, "gear"))
    state = {"rpm": 3500, "gear": 2, "speed": 50, "throttle": 40, "slope": 0, "coolant": 88}
    yield Job(
        "advise",
        ("advise", *(f"{k}={v}" for k, v in state.items())),
        lambda p: list(p.advise(state)),
    )
    yield Job("ingest a day", ("ingest", day))
    yield Job("trace --new", ("trace", "--new"))
    yield Job("watch a day", ("watch", folder / "arriving", "--once", "--settle", 0))
    yield Job("alerts", ("alerts",), lambda p: p.alerts())
    yield Job(
        "claims confirm",
        ("claims", "confirm", *(f"--{k}={v}" for k, v in verdict.items())),
        lambda p: p.reject(**verdict),
    )
    yield Job("claims import", ("claims", "import", sheet, "--author", "lab"))
    yield Job("claims read", ("claims", "read", notes))
    yield Job("claims list", ("claims", "list"), lambda p: p.claims())
    yield Job("check", ("check",), lambda p: p.check())
    yield Job("export tables", ("export", folder / "tables"), lambda p: p.export(folder / "tables"))
    yield Job("export a backup", ("export", folder / "all.zip"))
    yield Job("init", ("init", batches, "--plant", draft, "--quality", quality))
