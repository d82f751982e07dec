"""The commands that export, restore and check the graph."""

from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_rows
from lotcause.project import Project
from lotcause.project.exchange import EXPORTS
from lotcause.schema.names import counted, listing
from lotcause.schema.rows import Rows
from lotcause.schema.violations import violation_rows


@click.command()
@click.argument("path", type=options.FILE)
@click.option(
    "--as", "kind", type=click.Choice(EXPORTS), help="What to write, whatever PATH ends in."
)
@click.option("--ontology-only", is_flag=True, help="Just OWL and SHACL. No store is needed.")
@click.option("--force", is_flag=True, help="Replace a file that is not an earlier export.")
@options.store
@options.output_format
def export(path: Path, store: str, output_format: str, **choices: Any) -> None:
    """Write the graph as tables, as RDF or as a backup.

    \b
    The end of PATH chooses which:
      .xlsx                 a star schema, as one Excel workbook
      .parquet, or nothing  the same, as a folder of Parquet files
      .csv                  the same, as a folder of CSV files
      .ttl, .jsonld         RDF, with the OWL ontology and the SHACL shapes
      .zip                  a whole backup, for `lotcause import`
    """
    _print_counts(Project(store).export(path, **choices), output_format)
    say(f"Wrote {path}.")


@click.command("import")
@click.argument("path", type=options.FILE)
@options.store
@options.output_format
def import_(path: Path, store: str, output_format: str) -> None:
    """Restore a backup into an empty store.

    `lotcause export plant.zip` makes the backup, from either kind of store.
    """
    _print_counts(Project(store).import_(path), output_format)
    say(f"Restored {path}.")


@click.command()
@options.store
@options.output_format
def check(store: str, output_format: str) -> None:
    """Name whatever in the store breaks the ontology.

    The exit status is 1 if anything does. CSV and JSON list every node and edge at fault.
    """
    violations = Project(store).check()
    if output_format == "table":
        lines = [f"{v.kind} {listing(v.keys, 3)}: {v.problem}" for v in violations]
        print_lines(map(printable, lines or ["The store obeys the ontology."]))
    else:
        print_rows(violation_rows(violations), output_format)
    if violations:
        problems = counted(sum(len(violation.keys) for violation in violations), "problem")
        raise click.ClickException(f"The store has {problems}.")


def _print_counts(counts: Rows, output_format: str) -> None:
    if counts or output_format != "table":
        print_rows(counts, output_format)
