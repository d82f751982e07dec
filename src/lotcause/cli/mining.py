"""The commands that mine claims, and export the discrete network."""

from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_rows, table_lines
from lotcause.project import Project
from lotcause.report.mining import describe_mining, describe_tuning, figure_rows
from lotcause.schema.mining import Rule, report_rows


@click.command()
@click.option(
    "-p",
    "--p",
    type=click.FloatRange(0, 1, max_open=True),
    default=Rule.p,
    show_default=True,
    help="Claim only for defects predicted with a probability above this.",
)
@click.option(
    "-k",
    "--k",
    type=click.FloatRange(min=1),
    default=Rule.k,
    show_default=True,
    help="Claim only parameters with at least the largest SHAP value divided by this.",
)
@click.option(
    "-n",
    "--n",
    type=click.IntRange(min=1),
    default=Rule.n,
    show_default=True,
    help="The most claims about one defect.",
)
@click.option("--tune", is_flag=True, help="Pick p, k and n in turn by mean reciprocal rank.")
@click.option("--wide", is_flag=True, help="Search 18 kinds of forest, not 2. Much slower.")
@options.plot
@options.store
@options.output_format
def mine(store: str, output_format: str, **mining: Any) -> None:
    """Mine claims about the causes of defects, from the SHAP values of random forests.

    They replace the last mined claims, except those that a person has confirmed or rejected. The
    figures are measured on held-out batches. --plot draws the SHAP summary.
    """
    mined = Project(store).mine(**mining)
    if output_format == "table":
        notes = [f"{report.quality}: {report.note}" for report in mined.reports if report.note]
        print_lines([*table_lines(figure_rows(mined)), *map(printable, notes)])
    else:
        print_rows(report_rows(mined), output_format)
    if mined.tuning:
        say(describe_tuning(mined.rule, mined.tuning))
    say(describe_mining(mined))


@click.command()
@click.argument("batch")
@click.argument("path", type=options.FILE, metavar="FILE.bif")
@click.option("--quality", help="Which defect, if the batch has several.")
@options.store
@options.output_format
def network(batch: str, path: Path, quality: str | None, store: str, output_format: str) -> None:
    """Write the discrete network of a defect as BIF.

    Prints what each node stands for, the batch's evidence, and the posteriors that follow.
    """
    print_rows(Project(store).network(batch, path, quality=quality).nodes, output_format)
