"""The commands that learn operator rules and apply them."""

import sys
from dataclasses import asdict, astuple
from itertools import chain
from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_record, print_rows, table_lines
from lotcause.project import DEFAULT_STORE, Project
from lotcause.report import rules as report
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows


@click.command()
@click.argument("log", type=options.FILE)
@click.option("--setting", required=True, metavar="COLUMN", help="What operators change.")
@click.option(
    "--time", metavar="COLUMN", help="Dates, or a number such as seconds. By default, found."
)
@click.option(
    "--product",
    "products",
    multiple=True,
    metavar="COLUMN",
    help="When this changes, a move is a set-up and no event. By default, recognised.",
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Keep this out of the rules.")
@click.option(
    "--gap",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="SAMPLES",
    help="Moves one way that are at most this far apart are one event.",
)
@click.option(
    "--noise",
    type=click.FloatRange(min=0),
    metavar="SIZE",
    help="Changes of up to this size are no events. By default, estimated.",
)
@options.plot
@click.option(
    "--store",
    envvar="LOTCAUSE_STORE",
    show_envvar=True,
    metavar="STORE",
    help="Keep the rules in this folder or neo4j:// URL, for `advise`.",
)
@options.output_format
def rules(store: str | None, output_format: str, **learning: Any) -> None:
    """Learn from a time-stamped log when operators change a setting."""
    learned = Project(store or DEFAULT_STORE).rules(**learning, keep=bool(store))
    about = [report.describe_events(learned), *learned.notes]
    if output_format == "json":
        print_record(report.rules_record(learned), output_format)
    elif output_format == "csv":
        print_rows(report.rule_records(learned), output_format)
    else:
        lines = list(map(printable, about))
        for rows in filter(None, (report.rule_rows(learned), report.score_rows(learned))):
            lines += ["", *table_lines(rows)]
        print_lines([*lines, *report.describe_scoring(learned), *filter(None, [learned.refusal])])
    if learned.refusal and output_format != "table":
        say(learned.refusal)
    if store:
        kept = f"Kept {counted(len(learned.rules), 'rule')} in {store}."
        say(kept if learned.rules else "Nothing was kept, and any earlier rules stay.")
    elif learned.rules:
        say("To keep these rules for `advise`, name a store with --store.")


@click.command()
@click.argument("state", nargs=-1, metavar="[NAME=VALUE... | FILE | -]")
@click.option("--setting", metavar="NAME", help="Advise only on this setting.")
@options.store
@options.output_format
def advise(state: tuple[str, ...], setting: str | None, store: str, output_format: str) -> None:
    """Apply the stored operator rules to a state, to a file of states, or to a stream.

    With no state, each line of standard input is answered as it comes: CSV under a header, a JSON
    object, or NAME=VALUE pairs. JSON is then one object a line.
    """
    streaming, context = state in ((), ("-",)), click.get_current_context()
    states: Any
    if not state and sys.stdin.isatty():
        raise click.UsageError("Give a state as NAME=VALUE, a file, or lines on standard input.")
    if streaming:
        states = click.open_file("-", encoding="utf-8", errors="replace")
    elif len(state) == 1 and ("=" not in state[0] or Path(state[0]).suffix[1:2].isalpha()):
        states = state[0]
    else:
        states = options.pairs(context, click.Option(["--state"], metavar="NAME=VALUE"), state)
    advice = Project(store).advise(states, setting=setting)
    if output_format == "table":
        for one in advice:
            row = "" if isinstance(states, dict) else f"Row {one.row}: "
            click.echo(printable(row + report.describe_advice(one)))
    elif not streaming:
        print_rows(report.advice_rows(advice), output_format)
    elif output_format == "json":
        for one in advice:
            print_record(asdict(one), output_format)
    else:
        for cells in chain([report.advice_rows(()).columns], map(astuple, advice)):
            print_rows(Rows(cells, ()), output_format)
            sys.stdout.flush()
