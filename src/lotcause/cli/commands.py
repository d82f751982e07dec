"""The commands that load, trace, query and score."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.diagnoses import driver_lines, print_diagnoses
from lotcause.cli.messages import printable
from lotcause.cli.output import print_lines, print_record, print_rows
from lotcause.project import QUERY_SECONDS, Project
from lotcause.report.wording import describe_ingest


@click.command()
@options.loading
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@options.store
@options.output_format
def ingest(
    files: tuple[Path, ...], plant: Path | None, dry_run: bool, store: str, output_format: str
) -> None:
    """Load batches, lab results, historian exports and limits.

    Files are CSV, workbooks or Parquet. Their columns tell which source of plant.toml each is, and
    they are joined on the batch key. If any cell is bad, nothing is loaded.
    """
    ingested = Project(store).ingest(files, plant, dry_run=dry_run)
    if output_format == "table":
        opening = ["Nothing was written. Without --dry-run:"] if dry_run else []
        print_lines([*opening, describe_ingest(ingested), *map(printable, ingested.changes)])
    else:
        print_record(asdict(ingested), output_format)


@click.command()
@click.argument("batches", nargs=-1, metavar="[BATCH]...")
@click.option("--as-of", metavar="DATE", help="Use nothing later than this, and store nothing.")
@click.option("--new", is_flag=True, help="Only defects that have no stored causes yet.")
@options.tracing
@options.store
@options.output_format
def trace(batches: tuple[str, ...], store: str, output_format: str, **tracing: Any) -> None:
    """Rank the causes of defects, and write them to the graph.

    Without a BATCH, every defect is traced. A BATCH that is in specification is traced too,
    as for a complaint, but its causes are not stored.
    """
    project = Project(store)
    diagnoses = project.trace(batches, **tracing)
    print_diagnoses(project, diagnoses, output_format, in_full=bool(batches))


@click.command()
@options.loading
@click.option("--report", type=options.FILE, metavar="PAGE", help="Write the report, as .html.")
@options.tracing
@options.store
@options.output_format
def run(
    files: tuple[Path, ...], plant: Path | None, store: str, output_format: str, **settings: Any
) -> None:
    """Load files, find the drivers and trace every defect."""
    project = Project(store)
    diagnoses = project.run(files, plant, **settings)
    print_diagnoses(project, diagnoses, output_format)
    if output_format == "table" and diagnoses and (found := project.stored_drivers()):
        print_lines(["", *driver_lines(found)])


@click.command()
@click.argument("cypher")
@options.parameters
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, max=86_400, min_open=True),
    default=QUERY_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Stop the query after this long.",
)
@options.store
@options.output_format
def query(
    cypher: str, parameters: dict[str, Any], timeout: float, store: str, output_format: str
) -> None:
    """Ask the graph a question in Cypher, which can only read."""
    print_rows(Project(store).query(cypher, parameters, timeout=timeout), output_format)


@click.command()
@click.option("--truth", type=options.FILE, help="Known causes: batch, quality and cause.")
@click.option(
    "--published",
    is_flag=True,
    help="The 80/20 protocol of the discrete method: agreement with mined claims, not truth.",
)
@options.method
@options.store
@options.output_format
def evaluate(
    truth: Path | None, published: bool, method: str, store: str, output_format: str
) -> None:
    """Score a method against known causes: a file's, or else the confirmed ones.

    Nothing is stored, and no defect is helped by a verdict on itself.
    """
    score = Project(store).evaluate(truth, method=method, published=published)
    print_record(asdict(score), output_format)
