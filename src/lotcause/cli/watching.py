"""The commands that follow a folder, and list the alerts that it raised."""

import csv
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.failures import handling
from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_record, print_rows
from lotcause.project import Project
from lotcause.project.watching import INTERVAL_SECONDS, SETTLE_SECONDS
from lotcause.report.wording import spreadsheet_text
from lotcause.schema.alerts import Alert, alert_rows
from lotcause.schema.names import counted

_A_DAY = 86_400


@click.command()
@click.argument("folder", type=options.FILE)
@click.option("--plant", type=options.FILE, help="plant.toml. By default, the one the store holds.")
@click.option("--once", is_flag=True, help="Take the files that are there, and stop.")
@click.option(
    "--interval",
    type=click.FloatRange(0, _A_DAY, min_open=True),
    default=INTERVAL_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How often to look.",
)
@click.option(
    "--settle",
    type=click.FloatRange(0, _A_DAY),
    default=SETTLE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long a file must stand still before it is taken.",
)
@click.option(
    "--webhook",
    envvar="LOTCAUSE_WEBHOOK",
    show_envvar=True,
    metavar="URL",
    help="Also post each alert here, as JSON.",
)
@options.store
@options.output_format
def watch(folder: Path, once: bool, store: str, output_format: str, **settings: Any) -> None:
    """Follow a folder: load arriving files, trace their defects, chart them and raise alerts.

    Each alert is printed as it is raised, and kept in the graph. Ctrl-C stops it.
    """
    with _stopping_on_signals() as stop, _printing(output_format, once) as show:
        raised = Project(store).watch(folder, once=once, on_alert=show, stop=stop, **settings)
    say(f"{'Done' if once else 'Stopped'}: {counted(len(raised), 'new alert')}.")


@click.command()
@options.selection
@options.plot
@options.store
@options.output_format
def alerts(store: str, output_format: str, **choices: Any) -> None:
    """List the alerts that `watch` has raised, oldest first."""
    found = Project(store).alerts(**choices)
    if not found:
        say("No alerts.")
    if output_format != "table":
        print_rows(alert_rows(found), output_format)
    elif found:
        from lotcause.report.alerts import alert_table

        print_rows(alert_table(found), output_format)


@contextmanager
def _stopping_on_signals() -> Iterator[threading.Event]:
    """The first signal lets the step in hand finish, and a second abandons it."""
    stop, asked = threading.Event(), list[int]()

    def ask_to_stop(number: int, _: object) -> None:
        if asked:
            raise KeyboardInterrupt
        asked.append(number)
        # This thread may hold the event's lock, since it waits on it.
        threading.Thread(target=stop.set).start()

    with handling(signal.SIGINT, ask_to_stop), handling(signal.SIGTERM, ask_to_stop):
        yield stop


@contextmanager
def _printing(output_format: str, once: bool) -> Iterator[Callable[[Alert], None]]:
    """JSON is one array with --once, and otherwise a line for each alert, as it has no end."""
    shown: list[str] = []
    is_array = once and output_format == "json"
    writer = csv.writer(sys.stdout, lineterminator="\n")
    if output_format == "csv":
        print_rows(alert_rows([]), output_format)

    def show(alert: Alert) -> None:
        if is_array:
            click.echo("," if shown else "[", nl=not shown)
        if output_format == "json":
            print_record(alert.record(), output_format)
        elif output_format == "csv":
            cells = alert.record().values()
            writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)
            sys.stdout.flush()
        else:
            print_lines(_lines(alert))
        shown.append(alert.id)

    yield show
    if is_array:
        click.echo("]" if shown else "[]")


def _lines(alert: Alert) -> list[str]:
    what = f"{alert.parameter}, {alert.rule}" if alert.parameter else alert.rule
    heading = f"{alert.raised_at.astimezone():%Y-%m-%d %H:%M:%S} Alert {alert.id}: {what}"
    body = (f"  {printable(line)}" for line in alert.message.split("\n"))
    return [click.style(printable(heading), bold=True), *body]
