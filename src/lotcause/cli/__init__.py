"""The command line: a thin face over Project. A command's module loads only when it is used."""

from collections import UserDict
from importlib import import_module
from typing import Any

import click

from lotcause import __version__

# Each command's name, its place in this package, and its line in `--help`.
_SECTIONS = {
    "Load": {
        "demo": ("demo.demo", "Simulate a hot strip mill, and run everything on it."),
        "init": ("drafting.init", "Draft plant.toml from a plant's files."),
        "ingest": ("commands.ingest", "Load batches, lab results, historian exports and limits."),
        "run": ("commands.run", "Load files, find the drivers and trace every defect."),
    },
    "Explain": {
        "trace": ("commands.trace", "Rank the causes of defects."),
        "drivers": ("drivers.drivers", "List what separates bad batches from good."),
        "what-if": ("inquiry.what_if", "Predict a batch, had a parameter been different."),
        "related": ("inquiry.related", "List similar good batches, and those to contain."),
        "changes": ("inquiry.changes", "Show what changed in a period."),
        "claims": ("claims.claims", "Record and review what the plant's people know."),
        "mine": ("mining.mine", "Mine claims from SHAP values."),
        "network": ("mining.network", "Write the discrete network of a defect."),
        "evaluate": ("commands.evaluate", "Score a method against known causes."),
    },
    "Show": {
        "report": ("reporting.report", "Write a period, or one batch, as an .html file."),
        "serve": ("serving.serve", "Serve the web app."),
        "query": ("commands.query", "Ask the graph a question in Cypher."),
    },
    "Monitor": {
        "chart": ("charts.chart", "Draw a control chart, and list its signals."),
        "capability": ("charts.capability", "Give Cp, Cpk, Pp and Ppk."),
        "gauge": ("charts.gauge", "Compare a gauge with its reference."),
        "watch": ("watching.watch", "Follow a folder, and raise alerts."),
        "alerts": ("watching.alerts", "List the alerts that were raised."),
    },
    "Improve": {
        "model": ("models.model", "Compare quality models, and keep the best."),
        "predict": ("models.predict", "Predict qualities, with intervals."),
        "optimise": ("recipes.optimise", "Find settings that put qualities on target."),
        "recipes": ("recipes.recipes", "Review the adopted recipes."),
        "rules": ("rules.rules", "Learn when operators change a setting."),
        "advise": ("rules.advise", "Apply those rules to a state or a stream."),
    },
    "Keep": {
        "export": ("exchange.export", "Write the graph as tables, as RDF or as a backup."),
        "import": ("exchange.import_", "Restore a backup."),
        "check": ("exchange.check", "Name whatever in the store breaks the ontology."),
    },
}


class _LoadedOnUse(UserDict[str, Any]):
    def __getitem__(self, name: str) -> click.Command:
        module, command = self.data[name].split(".")
        return getattr(import_module(f"{__name__}.{module}"), command)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from lotcause.cli.failures import failing_plainly
        from lotcause.cli.messages import reporting

        with failing_plainly(), reporting():
            return super().invoke(ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", line) for name, (_, line) in commands.items()])


@click.group(
    cls=_Commands,
    commands=_LoadedOnUse(
        {name: place for section in _SECTIONS.values() for name, (place, _) in section.items()}
    ),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="lotcause")
def main() -> None:
    """Find out why a batch went out of specification.

    New here? `lotcause demo` simulates a plant and traces its defects.
    """
