"""The commands that fit quality models and predict with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_record, print_rows, table_lines
from lotcause.project import Project
from lotcause.report import model_wording as wording
from lotcause.schema.models import BUDGET_SECONDS, COVERAGE, Prediction, QualityModel
from lotcause.schema.rows import Rows


@click.command()
@click.argument("qualities", nargs=-1, metavar="[QUALITY]...")
@click.option(
    "--settings-only",
    is_flag=True,
    help="Learn from settings and conditions, and no readings, to predict before a batch is made.",
)
@click.option(
    "--budget",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=f"The time to plan the search for.  [default: {BUDGET_SECONDS:g} for each quality]",
)
@options.selection
@options.plot
@options.store
@options.output_format
def model(qualities: tuple[str, ...], store: str, output_format: str, **asked: Any) -> None:
    """Compare models of each QUALITY (by default, of all), and keep the best.

    Every figure is measured on held-out batches, with repeats of a setting kept together and time
    order respected. If no model beats the mean, it says so.
    """
    models = Project(store).model(qualities, **asked)
    if output_format == "table":
        print_lines([line for each in models for line in ("", *_lines(each))][1:])
        return
    records = list(map(wording.record if output_format == "json" else wording.summary, models))
    if len(qualities) == 1:
        print_record(records[0], output_format)
    else:
        print_rows(Rows(list(records[0]), [list(each.values()) for each in records]), output_format)
    for each in models:
        if warning := wording.caution(each):
            say(f"{each.quality}: {warning}")


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--quality",
    "qualities",
    multiple=True,
    metavar="NAME",
    help="Only this quality. May be repeated.",
)
@click.option(
    "--coverage",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=COVERAGE,
    show_default=True,
    help="The share of batches that the intervals should hold.",
)
@options.plot
@options.store
@options.output_format
def predict(file: Path, store: str, output_format: str, **asked: Any) -> None:
    """Predict each row of FILE with the kept models, and flag rows outside the data."""
    from lotcause.report.predictions import describe_predictions, prediction_rows

    found = Project(store).predict(file, **asked)
    rows = prediction_rows(found) if output_format == "table" else Rows.of(Prediction, found)
    print_rows(rows, output_format)
    say(describe_predictions(found))


def _lines(kept: QualityModel) -> Iterator[str]:
    figures = (f"{name} {value} ({ends})" for name, value, ends in wording.figures(kept.score))
    yield click.style(printable(f"{kept.quality}: {kept.best}, {', '.join(figures)}"), bold=True)
    yield from filter(None, [wording.caution(kept), *wording.findings(kept)])
    for rows in (wording.comparison_rows(kept), wording.factor_rows(kept)):
        if rows:
            yield from ("", *table_lines(rows))
