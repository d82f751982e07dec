"""The command line: a thin face over Project."""

from typing import Any

import click

from lotcause import __version__
from lotcause.cli import (
    charts,
    claims,
    commands,
    demo,
    drafting,
    exchange,
    inquiry,
    mining,
    models,
    recipes,
    rules,
    serving,
    watching,
)
from lotcause.cli import reporting as reports
from lotcause.cli.failures import failing_plainly
from lotcause.cli.messages import reporting


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with failing_plainly(), reporting():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[
        demo.demo,
        drafting.init,
        commands.ingest,
        mining.mine,
        commands.trace,
        commands.run,
        inquiry.what_if,
        inquiry.related,
        inquiry.changes,
        commands.query,
        claims.claims,
        commands.evaluate,
        mining.network,
        *reports.COMMANDS,
        *serving.COMMANDS,
        *charts.COMMANDS,
        *watching.COMMANDS,
        *models.COMMANDS,
        *recipes.COMMANDS,
        *rules.COMMANDS,
        exchange.export,
        exchange.import_,
        exchange.check,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="lotcause")
def main() -> None:
    """Find out why a batch went out of specification.

    New here? `lotcause demo` simulates a plant and traces its defects.
    """
