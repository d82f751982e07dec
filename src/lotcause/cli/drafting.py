"""The command that drafts plant.toml."""

from dataclasses import asdict
from pathlib import Path

import click

from lotcause.cli import options
from lotcause.cli.messages import printable
from lotcause.cli.output import print_lines, print_record
from lotcause.project import Project
from lotcause.project.drafting import DEFAULT_PLANT


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@click.option(
    "--plant", type=options.FILE, default=DEFAULT_PLANT, show_default=True, help="Where to write."
)
@click.option(
    "--quality",
    "qualities",
    multiple=True,
    metavar="NAME",
    help="A column or lab test that batches are judged by. May be repeated.",
)
@click.option(
    "--batch", multiple=True, metavar="NAME", help="A column of the batch key. May be repeated."
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@options.store
@options.output_format
def init(
    files: tuple[Path, ...],
    plant: Path,
    qualities: tuple[str, ...],
    batch: tuple[str, ...],
    force: bool,
    store: str,
    output_format: str,
) -> None:
    """Draft plant.toml from a plant's files, and say what was guessed."""
    drafted = Project(store).init(files, plant, qualities=qualities, batch=batch, force=force)
    if output_format != "table":
        print_record(asdict(drafted), output_format)
        return
    lines = [f"Wrote {plant}.", *(f"  {guess}" for guess in drafted.guesses)]
    if drafted.refusal:
        lines += ["The files do not load with it yet:", *drafted.refusal.splitlines()]
    else:
        lines.append(
            f"The files load with it. Check it, then `lotcause run` them with --plant {plant}"
        )
    print_lines(map(printable, lines))
