"""Wall time and peak memory of the commands, beside stock tools on the same files.

A FOLDER holds batches.csv and plant.toml. Without one, a simulated mill is measured at three
sizes, and a line of 980 parameters. Peak memory needs a POSIX system.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks import peers
from benchmarks.tracing import row
from lotcause import Project
from lotcause.simulate.cases import mill
from lotcause.simulate.line import random_line
from lotcause.simulate.process import simulate

MOST_CELLS_FOR_THE_PEER = 1_000_000
QUESTION = "MATCH (:Result)-[:LIKELY_CAUSE {rank: 1}]->(p:Parameter) RETURN p.name, count(*)"
# A child's peak memory starts from its parent's, so a small process starts the command.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
    "stderr=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


def command(store, *arguments):
    """Seconds, peak megabytes, and a digest of what was printed."""
    lotcause = [sys.executable, "-m", "lotcause", *map(str, arguments)]
    environment = {**os.environ, "LOTCAUSE_STORE": str(store)}
    with TemporaryFile() as printed:
        start = time.perf_counter()
        peak = subprocess.run(
            [sys.executable, "-c", MEASURE, *lotcause],
            stdout=printed,
            stderr=subprocess.PIPE,
            env=environment,
            check=True,
        ).stderr
        seconds = time.perf_counter() - start
        printed.seek(0)
        return seconds, int(peak) / 1024, hashlib.file_digest(printed, "sha256").digest()


def wall(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def measure(name, folder, scratch):
    files = folder / "batches.csv", "--plant", folder / "plant.toml"
    store, csv = scratch / "steps", ("--format", "csv")
    ingest, trace = command(store, "ingest", *files), command(store, "trace", *csv)
    again, query = command(store, "trace", *csv), command(store, "query", QUESTION)
    run = command(scratch / "run", "run", *files, *csv)
    project = Project(scratch / "python")
    python = wall(project.ingest, files[0], files[2]) + wall(project.trace)
    history, _ = project._knowledge()
    peer = wall(peers.forest_shap, history) if history.values.size < MOST_CELLS_FOR_THE_PEER else 0
    row(
        f"{name}: {len(history):,} by {len(history.plant.parameters)}",
        *(f"{seconds:.1f}" for seconds in (ingest[0], trace[0], python, run[0], query[0])),
        f"{max(ingest[1], trace[1], run[1]):,.0f}",
        f"{peer:.1f} ({peer / run[0]:.1f} times `run`)" if peer else "not run",
        "yes" if trace[2] == again[2] else "NO",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    folders = parser.parse_args().folders
    row(
        *("Batches by parameters", "`ingest` s", "`trace` s", "Both in Python s", "`run` s"),
        *("`query` s", "Peak MB", "Forest + SHAP s", "Same output twice"),
    )
    row(*["---"] * 9)
    for folder in folders:
        with TemporaryDirectory() as scratch:
            measure(folder.name, folder, Path(scratch))
    plants = [
        *(("simulated mill", lambda n=n: mill(2001, n)) for n in (1_000, 10_000, 100_000)),
        ("simulated line", lambda: simulate(random_line(2001, 70), 3000, seed=2001, blanks=0.02)),
    ]
    for name, make in () if folders else plants:
        with TemporaryDirectory() as scratch:
            make().write(Path(scratch))
            measure(name, Path(scratch), Path(scratch))


if __name__ == "__main__":
    main()
