"""The commands that chart a process and judge its capability and its gauges."""

import logging
import math
import re
from collections.abc import Iterable
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import printable
from lotcause.cli.output import print_lines, print_record, print_rows, table_lines
from lotcause.project import Project
from lotcause.schema.charts import KINDS, RULES, SIDES
from lotcause.schema.rows import Rows

_MOST_SIGNALS = 50


def _rules(_: click.Context, __: click.Parameter, given: str | None) -> tuple[int, ...]:
    text = (given or "").lower().replace("all", "1-8").replace(" ", "")
    if not re.fullmatch(r"([1-8](-[1-8])?(,|$))*", text):
        raise click.BadParameter("write rules from 1 to 8 like 1,2,5 or 1-4, or all.")
    spans = [sorted((int(part[0]), int(part[-1]))) for part in text.split(",") if part]
    return tuple(rule for rule in RULES if any(low <= rule <= high for low, high in spans))


def _limit(_: click.Context, __: click.Parameter, given: str | None) -> float | str | None:
    try:
        return float(given) if given and math.isfinite(float(given)) else given
    except ValueError:
        return given


def _by(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...] | None:
    return tuple(name for name in given if name != "none") if given else None


def _source(command: options.Command) -> options.Command:
    for option in (
        options.output_format,
        options.store,
        options.plot,
        options.selection,
        click.option(
            "--plant", type=options.FILE, help="A plant.toml that says how it is written."
        ),
        click.option("--time", metavar="COLUMN", help="The file's times, to order its rows by."),
        click.option("--data", type=options.FILE, help="Read this file, and use no store."),
    ):
        command = option(command)
    return command


_subgroup = click.option(
    "--subgroup", metavar="COLUMN|N", help="A column, a size, or hour, day, week or month."
)
_baseline = click.option(
    "--baseline", type=click.IntRange(min=2), metavar="N", help="Go by the first N subgroups."
)
_split_by = click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    callback=_by,
    help="Set batches apart by this column, or by none. By default, by their conditions.",
)


def _print_text(*parts: str | Rows) -> None:
    blocks = [[printable(p)] if isinstance(p, str) else table_lines(p) for p in parts if p]
    print_lines("\n".join(block) + "\n" * (n < len(blocks)) for n, block in enumerate(blocks, 1))


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        logging.getLogger("lotcause").warning("%s", note)


@click.command()
@click.argument("column")
@click.option(
    "--kind",
    type=click.Choice(KINDS, case_sensitive=False),
    help="By default the one last frozen, or else individuals, xbar or p, as the data suggests.",
)
@_subgroup
@_baseline
@click.option("--clean", is_flag=True, help="Remove signals from the baseline until none is left.")
@click.option(
    "--freeze/--no-freeze",
    default=None,
    help="Replace the frozen limits with these; or neither use nor store any.",
)
@click.option("--rules", callback=_rules, help="Nelson rules, like 1,2,5 or all.  [default: 1]")
@click.option("--side", type=click.Choice(SIDES), help="By default, as the specification has.")
@_split_by
@click.option("--textbook", is_flag=True, help="Never widen the limits.")
@click.option("--center", "--centre", type=float, help="The process mean, if it is known.")
@click.option("--sigma", type=float, help="The spread of single values, if it is known.")
@click.option("--width", type=float, help="Of the limits, in sigmas.  [default: 3]")
@click.option("--lambda", "weight", type=float, help="EWMA's weight.  [default: 0.2]")
@click.option("--k", "slack", type=float, help="CUSUM's slack, in sigmas.  [default: 0.5]")
@click.option("--h", "decision", type=float, help="CUSUM's limit, in sigmas.  [default: 5]")
@click.option("--bad", multiple=True, metavar="WORD", help="For p: a verdict that is a defect.")
@click.option("--size", metavar="COLUMN|N", help="For p: how many were inspected for each count.")
@click.option("--points", is_flag=True, help="Print every point too, as CSV always does.")
@_source
def chart(column: str, points: bool, store: str, output_format: str, **charting: Any) -> None:
    """Draw a control chart of a quality or a parameter, and list its signals.

    In a store, the first limits taken from a --baseline are frozen, and later charts use them
    until you give --freeze. Limits are widened, with the reason, if a healthy process would keep
    crossing the textbook's.
    """
    from lotcause.report import spc_wording as words

    drawn = Project(store).chart(column, **charting)
    if output_format == "json":
        print_record(drawn.record(points=points) | {"notes": words.chart_cautions(drawn)}, "json")
    elif output_format == "csv":
        print_rows(drawn.point_rows(), output_format)
    else:
        signals = words.latest_signals(drawn, _MOST_SIGNALS)
        latest = f" The latest {_MOST_SIGNALS}:" if len(signals) == _MOST_SIGNALS else ""
        _print_text(
            " ".join([f"{words.chart_title(drawn)}:", *words.describe_basis(drawn)]),
            words.limit_rows(drawn),
            drawn.point_rows() if points else "",
            f"{words.count_signals(drawn)}.{latest}",
            signals,
        )
    _warn(words.chart_cautions(drawn))


@click.command()
@click.argument("column", required=False)
@click.option("--lower", callback=_limit, metavar="LIMIT", help="A number, a column, or none.")
@click.option("--upper", callback=_limit, metavar="LIMIT", help="By default, both are the plant's.")
@_subgroup
@_baseline
@click.option("--split", metavar="DATE", help="Compare before this date or time with after.")
@_split_by
@_source
def capability(column: str | None, store: str, output_format: str, **study: Any) -> None:
    """Give Cp, Cpk, Pp and Ppk with their intervals, and the parts per million outside.

    With no COLUMN, a table of every quality by product and month.
    """
    from lotcause.report import spc_wording as words

    if column is None:
        for name in ("lower", "upper", "baseline", "split"):
            if study.pop(name) is not None:
                raise click.UsageError(f"--{name} needs a COLUMN.")
        rows = Project(store).capability_table(**study)
        shown = words.readable_indices(rows) if output_format == "table" and rows else rows
        print_rows(shown, output_format)
        return
    found = Project(store).capability(column, **study)
    whole, change = found.whole, found.change
    if output_format == "json":
        print_record(found.record(), output_format)
    elif output_format == "csv":
        print_rows(found.rows(), output_format)
    else:
        indices = words.indices(whole).items()
        figures = [[name, f"{i.value:.3f}", words.interval(i[1:])] for name, i in indices]
        _print_text(
            f"Capability of {found.column}: {words.describe_capability(whole)}",
            Rows(["index", "value", "95% interval"], figures),
            f"Out of specification: {words.ppm(whole.expected_ppm)} ppm expected, "
            f"{words.ppm(whole.observed_ppm)} observed.",
            *(
                (words.change_rows(change), words.describe_change(change, found.split))
                if change
                else ()
            ),
            words.readable_indices(found.conditions),
        )
    _warn(found.notes)


@click.command()
@click.argument("column")
@click.argument("reference")
@click.option("--tolerance", type=float, help="The largest bias that does no harm.")
@click.option("--keep/--forget", default=None, help="Add this check to the report, or take it off.")
@_source
def gauge(column: str, reference: str, store: str, output_format: str, **checking: Any) -> None:
    """Compare a gauge with its reference: bias, drift, and whether they agree.

    Agreement is only ever shown against a --tolerance.
    """
    from lotcause.report import spc_wording as words

    check = Project(store).gauge(column, reference, **checking)
    if output_format == "table":
        _print_text(words.gauge_rows(check), words.describe_gauge(check))
    else:
        print_record(check.record() | {"conclusion": words.describe_gauge(check)}, output_format)
    _warn(check.notes)
