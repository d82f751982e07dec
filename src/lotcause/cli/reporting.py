"""The command that writes the report."""

from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.project import Project


@click.command()
@click.argument("page", type=options.FILE)
@click.option("--batch", metavar="BATCH", help="Write this batch's page, for an 8D file.")
@options.selection
@options.store
def report(page: Path, store: str, **selection: Any) -> None:
    """Write the period at a glance as one .html file, which opens offline and prints on A4.

    It shows what the store holds, and traces nothing. With --batch, the selection narrows the
    containment list.
    """
    Project(store).report(page, **selection)
