"""The command that says what separates bad batches from good."""

from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import say
from lotcause.cli.output import print_rows
from lotcause.project import Project
from lotcause.report.driver_wording import NONE_FOUND, driver_table
from lotcause.schema.drivers import driver_rows


@click.command()
@click.argument("quality", required=False)
@options.selection
@options.plot
@options.store
@options.output_format
def drivers(quality: str | None, store: str, output_format: str, **asked: Any) -> None:
    """List the rules that separate bad batches from good, with their defect rates.

    One that is confirmed on batches kept out of the search is established; the others are leads.
    Without a selection they are written to the graph. --plot draws each.
    """
    found = Project(store).drivers(quality, **asked)
    if not found:
        say(NONE_FOUND)
    if output_format != "table":
        print_rows(driver_rows(found), output_format)
    elif found:
        print_rows(driver_table(found), output_format)
