"""The demo: simulates a mill, and runs the real commands on its files."""

import os
import shlex
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import click

from lotcause.cli import options
from lotcause.cli.diagnoses import driver_lines, full_lines, summary_lines
from lotcause.cli.output import print_lines, print_record
from lotcause.errors import InputError
from lotcause.project import Project
from lotcause.report.driver_wording import foremost
from lotcause.schema.summaries import Score

_MARKER = ".lotcause-demo"
_STORE = "lotcause.graph"
_REPORT = "report.html"
_QUESTION = (
    "MATCH (:Result)-[c:LIKELY_CAUSE {rank: 1, verdict: 'explained'}]->(p:Parameter) "
    "RETURN p.name AS cause, count(*) AS defects ORDER BY defects DESC LIMIT 5"
)


@click.command()
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="lotcause-demo",
    show_default=True,
    help="Where to put the simulated files and their store.",
)
@click.option(
    "--batches",
    type=click.IntRange(500, 1_000_000),
    default=5_000,
    show_default=True,
    help="How many coils to simulate.",
)
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True, help="Which mill.")
@click.option("--store", metavar="STORE", help="An empty store to use in place of the folder's.")
@options.output_format
def demo(folder: Path, batches: int, seed: int, store: str | None, output_format: str) -> None:
    """Simulate a hot strip mill with planted faults, trace its defects and score the answers."""
    _simulate_into(folder, batches, seed)
    project = Project(store or folder / _STORE)
    diagnoses = project.run(folder / "batches.csv", folder / "plant.toml", report=folder / _REPORT)
    score = project.evaluate(folder / "truth.csv")
    if output_format != "table":
        print_record(asdict(score), output_format)
        return
    # The longest path shows best what ranking by the largest outlier would miss.
    shown = max(diagnoses, key=lambda d: (d.causes[0].probability > 0.9, len(d.causes[0].path)))
    drivers, sure = (
        project.stored_drivers() or [],
        [d for d in diagnoses if d.causes[0].probability > 0.9],
    )
    first_rules = {driver.basis: driver.rule for driver in reversed(foremost(drivers))}
    by_rule = {found.causes[0].rule: found for found in reversed(sure)}
    examples = [
        shown,
        *filter(None, (by_rule.get(first_rules.get(b, "")) for b in ("region", "lot"))),
    ]
    examples += [found for found in diagnoses if found.verdict == "unexplained"][:1]
    units = project.plant().all_units
    print_lines(
        [
            f"Simulated {batches:,} coils on a seven-stand hot strip mill, with planted faults, "
            "a harmful region and a bad lot.",
            "",
            *(line for example in examples for line in [*full_lines(example, units), ""]),
            *summary_lines(diagnoses, most=5),
            "",
            *driver_lines(drivers),
            "",
            *_score_lines(score),
            "",
            *_next_steps(folder, shown.batch, store),
        ]
    )


def _simulate_into(folder: Path, batches: int, seed: int) -> None:
    from lotcause.simulate.mill import troubled_mill
    from lotcause.simulate.process import simulate

    try:
        if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
            raise InputError(f"{folder} holds other files. Name a new folder with --folder.")
        shutil.rmtree(folder / _STORE, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).touch()
        simulate(troubled_mill(batches), batches, seed=seed).write(folder)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Name another with --folder.") from None


def _score_lines(score: Score) -> list[str]:
    lines = [click.style("Against what was planted, which the tracer never saw:", bold=True)]
    for rate, count, what in (
        (score.hits_at_1, score.defects, "the planted cause came first"),
        (
            score.unrecorded_found,
            score.unrecorded_defects,
            "no sensor saw the fault, and it said so",
        ),
    ):
        if rate is not None:
            lines.append(f"  {round(rate * count)} of {count} ({rate:.0%}): {what}")
    return lines


def _next_steps(folder: Path, batch: str, store: str | None) -> list[str]:
    program, launched = "lotcause", Path(sys.argv[0])
    if not shutil.which(program):
        program = shlex.join(
            [os.path.relpath(launched)]
            if launched.stem == program
            else [sys.executable, "-m", program]
        )
    at = f"--store {shlex.quote('STORE' if store else str(folder / _STORE))}"
    return [
        click.style("Try next:", bold=True),
        f"  Open {folder / _REPORT} in a browser.",
        f"  {program} serve {at}",
        f"  {program} report batch.html --batch {batch} {at}",
        f"  {program} trace {batch} {at}",
        f"  {program} drivers --plot drivers.html {at}",
        f"  {program} trace --where GRADE=X60 {at}",
        f'  {program} query "{_QUESTION}" {at}',
        f"For your own plant, write a plant.toml like {folder / 'plant.toml'}, and run:",
        f"  {program} run YOUR_FILE.csv --plant plant.toml",
    ]
