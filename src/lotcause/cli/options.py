"""Options that mean the same on every command."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from lotcause.project import DEFAULT_STORE, METHODS

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, readable=False)


def pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in given:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"{pair!r} should look like {option.metavar}.")
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{name!r} is given twice.")
    return found


def _typed_pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, Any]:
    def typed(text: str) -> Any:
        try:
            return json.loads(text, parse_constant=str)
        except (ValueError, RecursionError):
            return text

    return {name: typed(text) for name, text in pairs(context, option, given).items()}


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


store = click.option(
    "--store",
    default=DEFAULT_STORE,
    envvar="LOTCAUSE_STORE",
    show_default=True,
    show_envvar=True,
    metavar="STORE",
    help="The folder that holds the graph, or a neo4j:// URL.",
)
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the results.",
)
plot = click.option(
    "--plot", type=FILE, metavar="PAGE", help="Draw it in this .html file, which opens offline."
)
method = click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    show_default=True,
    help="The network to trace with.",
)
parameters = click.option(
    "--param",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_typed_pairs,
    help='The value of $NAME: JSON such as 3, true or "12", or else text.',
)
loading = _together(
    click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE..."),
    click.option("--plant", type=FILE, help="plant.toml. By default, the one the store holds."),
)
selection = _together(
    click.option(
        "--where",
        multiple=True,
        metavar="COLUMN=VALUE",
        callback=pairs,
        help="Only batches with this value. May be repeated.",
    ),
    click.option("--since", metavar="DATE", help="Only batches made at or after this time."),
    click.option("--until", metavar="DATE", help="Only batches made up to this time or day."),
)
tracing = _together(
    method,
    click.option(
        "--top",
        type=click.IntRange(min=1),
        default=10,
        show_default=True,
        help="The most causes to keep for a defect.",
    ),
    click.option(
        "--relearn", is_flag=True, help="Learn the links anew, even if the stored ones still fit."
    ),
    selection,
)
