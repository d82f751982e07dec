"""The commands that follow a diagnosis."""

from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.output import print_rows
from lotcause.project import Project
from lotcause.schema.inquiries import Change, Relative, WhatIf
from lotcause.schema.rows import Rows


@click.command("what-if")
@click.argument("batch")
@click.option("--normal", multiple=True, metavar="NAME", help="A parameter to make normal.")
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.pairs,
    help="A parameter to give a value. Both options may be repeated.",
)
@options.store
@options.output_format
def what_if(batch: str, store: str, output_format: str, **asked: Any) -> None:
    """Predict a batch's qualities, had a parameter been different."""
    print_rows(Rows.of(WhatIf, Project(store).what_if(batch, **asked)), output_format)


@click.command()
@options.selection
@options.store
@options.output_format
def changes(store: str, output_format: str, **selection: Any) -> None:
    """Show what changed in a period, and which causes the rise in defects has.

    With --since, the batches are compared with earlier ones; with --where alone, with all others.
    """
    print_rows(Rows.of(Change, Project(store).changes(**selection)), output_format)


@click.command()
@click.argument("batch")
@click.option(
    "--similar",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    help="How many similar good batches to list.",
)
@options.selection
@options.store
@options.output_format
def related(batch: str, store: str, output_format: str, **asked: Any) -> None:
    """List similar good batches, and those to contain: with the same cause or parent lot."""
    print_rows(Rows.of(Relative, Project(store).related(batch, **asked)), output_format)
