"""The commands that find, adopt and review recipes."""

from collections.abc import Callable
from typing import Any

import click

from lotcause.cli import options
from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_rows, table_lines
from lotcause.project import Project
from lotcause.report.recipe_tables import comparison_table, recipe_table, settings_table
from lotcause.schema.recipes import NEEDED_CHANCE, review_rows


def _targets(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    """A name alone stands for the quality's specification."""
    windows = options.pairs(context, option, tuple(text for text in given if "=" in text))
    return dict.fromkeys(text for text in given if "=" not in text) | windows


def _pairs(*names: str, metavar: str, help: str) -> Callable[[options.Command], options.Command]:
    return click.option(*names, multiple=True, metavar=metavar, callback=options.pairs, help=help)


@click.command()
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="QUALITY=LOW..HIGH",
    callback=_targets,
    help="A window to hit: 10..12, 10.., ..12 or 11+-5%. A name alone means its specification.",
)
@click.option(
    "--maximise", "--maximize", multiple=True, metavar="NAME", help="A quality or setting to raise."
)
@click.option(
    "--minimise", "--minimize", multiple=True, metavar="NAME", help="A quality or setting to lower."
)
@_pairs("--fix", metavar="NAME=VALUE", help="A setting to keep, or the incoming material.")
@_pairs("--bound", "bounds", metavar="SETTING=LOW..HIGH", help="How far a setting may go.")
@_pairs("--hold", metavar="SETTING=AMOUNT", help="It can be held to plus or minus this much.")
@click.option(
    "--chance",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=NEEDED_CHANCE,
    show_default=True,
    help="The chance of meeting the targets that minimising or maximising must leave.",
)
@click.option(
    "--top", type=click.IntRange(1, 50), help="The most recipes: by default 3, or 10 on a front."
)
@options.selection
@click.option("--adopt", type=click.IntRange(min=1), metavar="N", help="Store recipe N.")
@click.option("--name", metavar="NAME", help="What to call the adopted recipe.")
@click.option("--starts", metavar="DATE", help="When it takes effect; by default, the next batch.")
@options.plot
@options.store
@options.output_format
def optimise(
    adopt: int | None,
    name: str | None,
    starts: str | None,
    store: str,
    output_format: str,
    **asked: Any,
) -> None:
    """Find settings that put qualities on target.

    With no goal, the goal is to have every quality in specification. Two or more things to
    minimise or maximise give a Pareto front. Most options may be repeated.
    """
    if (name or starts) and not adopt:
        raise click.UsageError("--name and --starts go with --adopt.")
    project = Project(store)
    advice = project.optimise(**asked)
    if output_format == "table":
        table = ["", *table_lines(recipe_table(advice))] if advice.recipes else []
        print_lines([printable(advice.statement), *table])
    else:
        say(advice.statement)
        print_rows(advice.rows(), output_format)
    if adopt:
        project.adopt(advice, adopt, name=name, starts=starts)


@click.command()
@click.argument("name", required=False)
@click.option("--withdraw", is_flag=True, help="Remove the named recipe.")
@options.store
@options.output_format
def recipes(name: str | None, withdraw: bool, store: str, output_format: str) -> None:
    """Compare the batches made since each adopted recipe with those before it."""
    if withdraw:
        if not name:
            raise click.UsageError("Name the recipe to withdraw.")
        Project(store).withdraw_recipe(name)
        return
    if not (reviews := Project(store).recipes(name)):
        say("No recipe is adopted yet. `lotcause optimise --adopt 1` stores one.")
    if output_format != "table":
        print_rows(review_rows(reviews), output_format)
        return
    for review in reviews:
        title = f"{review.recipe.name}, adopted on {review.recipe.adopted_at:%Y-%m-%d}"
        print_lines([printable(title), printable(review.statement), ""])
        for table in filter(None, (settings_table(review), comparison_table(review))):
            print_lines([*table_lines(table), ""])
