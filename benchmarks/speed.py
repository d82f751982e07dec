"""Wall time of every command, of the same call in Python, and of each web page, on either store.

A PLANT is a number of simulated coils, `wide` for 3,000 batches of 1,008 parameters, or a folder
with batches.csv and plant.toml, of which only `run` is timed. Peak memory needs a POSIX system.
"""

import argparse
import logging
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import peers
from benchmarks.jobs import jobs, write_files
from benchmarks.pages import LOTCAUSE, time_pages
from benchmarks.scoring import row
from benchmarks.tracing import FIRST_SEED
from lotcause import Project
from lotcause.simulate.cases import mill
from lotcause.simulate.line import random_line
from lotcause.simulate.process import simulate

MOST_CELLS_FOR_THE_PEER = 1_000_000
# A child's peak memory starts from its parent's, so a small process starts the command.
MEASURE = (
    "import resource, subprocess, sys; "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(store, *arguments):
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *LOTCAUSE, *map(str, arguments)],
        env={**os.environ, "LOTCAUSE_STORE": str(store)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, int(done.stdout) / 1024


def wall(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def python(*arguments):
    quietly = {"stdout": subprocess.DEVNULL, "check": True}
    return median(
        wall(lambda: subprocess.run([sys.executable, *arguments], **quietly)) for _ in range(5)
    )


def simulated(plant):
    if plant == "wide":
        return simulate(random_line(FIRST_SEED, 72), 3060, seed=FIRST_SEED, blanks=0.02)
    return mill(FIRST_SEED, int(plant) * 102 // 100)


def measure(plant, empty_store, folder, only):
    """The name of each figure, and its text."""
    store = empty_store()
    project = Project(store)
    if Path(plant).is_dir():
        seconds, peak = command(
            store, "run", Path(plant, "batches.csv"), "--plant", Path(plant, "plant.toml")
        )
        yield "`run`", f"{seconds:.1f}"
        yield from beside_run(project, seconds, peak)
        return
    write_files(simulation := simulated(plant), folder)
    for job in jobs(simulation, folder):
        if only and job.name not in ("run", *only):
            continue
        seconds, peak = command(store, *job.arguments)
        called = f" ({wall(job.call, project):.2f})" if job.call else ""
        yield f"`{job.name}`", f"{seconds:.1f}{called}"
        if job.name == "run":
            yield from beside_run(project, seconds, peak)
        if job.name == "trace BATCH":
            yield "Over importing pandas", f"{seconds / python('-c', 'import pandas'):.1f}"
    if not only:
        pages = time_pages(store)
        slowest = max(pages, key=pages.get)
        yield "Web pages, median ms", f"{median(pages.values()):.0f}"
        yield "The slowest, ms", f"{pages[slowest]:.0f} ({slowest})"
        yield "`import`", f"{command(empty_store(), 'import', folder / 'all.zip')[0]:.1f}"
        files = folder / "batches.csv", folder / "plant.toml"
        seconds, _ = command(empty_store(), "ingest", files[0], "--plant", files[1])
        yield "`ingest`", f"{seconds:.1f} ({wall(Project(empty_store()).ingest, *files):.2f})"


def beside_run(project, seconds, peak):
    yield "Its peak MB", f"{peak:,.0f}"
    history, _ = project._knowledge()
    if history.values.size < MOST_CELLS_FOR_THE_PEER:
        yield "Forest + SHAP, over `run`", f"{wall(peers.forest_shap, history) / seconds:.1f}"


@contextmanager
def stores(kind, scratch):
    """A function that gives an empty store."""
    with ExitStack() as stack:
        if kind == "embedded":
            yield lambda: stack.enter_context(TemporaryDirectory(dir=scratch))
            return
        from tests.neo4j_server import LocalServer

        server = stack.enter_context(LocalServer(scratch / "neo4j", "4g"))
        os.environ.update(server.environment)
        yield lambda: server.empty() or server.url


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "plants", nargs="*", default=["1000", "10000", "100000", "wide"], metavar="PLANT"
    )
    parser.add_argument("--store", choices=["embedded", "neo4j"], action="append")
    parser.add_argument("--only", action="append", metavar="JOB", help="this, after `run`")
    asked = parser.parse_args()
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    print(f"--help: {python('-m', 'lotcause', '--help'):.2f} s")
    for kind in asked.store or ("embedded", "neo4j"):
        figures = defaultdict(dict)
        with TemporaryDirectory() as scratch, stores(kind, Path(scratch)) as empty_store:
            for plant in asked.plants:
                with TemporaryDirectory() as folder:
                    for name, text in measure(plant, empty_store, Path(folder), asked.only):
                        print(kind, plant, name, text, file=sys.stderr)
                        figures[name][plant] = text
        row(kind, *(Path(plant).name for plant in asked.plants))
        row(*["---"] * (1 + len(asked.plants)))
        for name, texts in figures.items():
            row(name, *(texts.get(plant, "") for plant in asked.plants))


if __name__ == "__main__":
    main()
