"""How long the report's pages take to build, and how large the file is, on a simulated mill.

The peer is plotly.express, which is handed the defects and draws just the two main charts.
"""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
import plotly.express as px

from benchmarks.scoring import row
from benchmarks.speed import wall
from lotcause import Project
from lotcause.simulate.cases import mill

REPEATS = 5


def express(defects):
    for column in ("made", "cause"):
        px.histogram(defects, x=column).to_html(include_plotlyjs=False)


def measure(batches, folder):
    mill(3001, batches).write(folder)
    loader = Project(folder / "store")
    loader.ingest(folder / "batches.csv", folder / "plant.toml")
    explained = [found for found in loader.trace() if found.verdict == "explained"]
    made = pd.read_csv(folder / "batches.csv")[loader.plant().time].head(len(explained))
    defects = pd.DataFrame({"made": made, "cause": [found.causes[0].name for found in explained]})
    project = Project(folder / "store")

    def show(sections):
        return [section.render() for section in sections]

    first = wall(project.report, folder / "report.html")
    overview = median(wall(lambda: show(project.overview_sections())) for _ in range(REPEATS))
    pages = [wall(lambda d=d: show(project.batch_sections(d.batch))) for d in explained[:REPEATS]]
    peer = median(wall(express, defects) for _ in range(REPEATS))
    row(
        f"{batches:,}",
        *(f"{1000 * seconds:,.0f}" for seconds in (first, overview, pages[0], median(pages[1:]))),
        f"{1000 * peer:,.0f} ({peer / overview:.1f} times the overview)",
        f"{(folder / 'report.html').stat().st_size / 1e6:.2f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000], metavar="BATCHES")
    sizes = parser.parse_args().sizes
    row(
        *("Batches", "First report ms", "Overview ms", "First batch page ms", "Next ones ms"),
        *("plotly.express ms", "File MB"),
    )
    row(*["---"] * 7)
    for batches in sizes:
        with TemporaryDirectory() as scratch:
            measure(batches, Path(scratch))


if __name__ == "__main__":
    main()
