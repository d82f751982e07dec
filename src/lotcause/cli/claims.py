"""The commands for what the plant's people know."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from lotcause.cli import options
from lotcause.cli.messages import say
from lotcause.cli.output import print_rows
from lotcause.project import Project
from lotcause.schema.claims import Claim, Stance, Status, claim_rows
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows

_aliases = click.option(
    "--plant", type=options.FILE, help="Take the aliases from this plant.toml, not the stored one."
)
_replace = click.option(
    "--replace",
    "replacing",
    is_flag=True,
    help="Withdraw the unreviewed claims that files of these names no longer make.",
)


@click.group()
def claims() -> None:
    """Record and review what the plant's people know."""


@claims.command("import")
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@click.option("--author", metavar="NAME", help="The source of rows that name no author.")
@_replace
@_aliases
@options.store
@options.output_format
def import_(files: tuple[Path, ...], store: str, output_format: str, **how: Any) -> None:
    """Load claims from CSV, Excel or Turtle files, as confirmed.

    A row needs a cause and a quality. It may give state, conditions, batch, stance, author, date
    and document. If any cell is bad, nothing is loaded.
    """
    project = Project(store)
    imported = project.import_claims(files, **how)
    _print_claims(project, imported, output_format)
    say(f"Imported {counted(len(imported), 'claim')}.")


@claims.command()
@click.argument("notes", nargs=-1, required=True, type=options.FILE, metavar="NOTES...")
@click.option("--author", metavar="NAME", help="The source of the claims. By default, the file.")
@_replace
@_aliases
@options.store
@options.output_format
def read(notes: tuple[Path, ...], store: str, output_format: str, **how: Any) -> None:
    """Propose claims from minutes and reports.

    Reads text, Markdown, Word and PDF, in English and Chinese. A proposal counts for nothing until
    it is confirmed.
    """
    project = Project(store)
    found = project.read_claims(notes, **how)
    _print_claims(project, found, output_format)
    if waiting := sum(claim.status == "proposed" for claim in found):
        say(f"{counted(waiting, 'proposal')} to review: `claims confirm ID`, or `reject`.")


@claims.command("list")
@click.option("--status", type=click.Choice(get_args(Status)), help="Only claims of this status.")
@click.option("--stance", type=click.Choice(get_args(Stance)), help="Only claims of this stance.")
@click.option("--source", metavar="NAME", help="Only the claims of this author, file or `shap`.")
@click.option("--cause", metavar="NAME", help="Only claims about this cause.")
@click.option("--quality", metavar="NAME", help="Only claims about this quality.")
@click.option("--batch", metavar="ID", help="Only claims about this batch.")
@options.store
@options.output_format
def list_(store: str, output_format: str, **tests: Any) -> None:
    """List claims, each with its source and that source's credibility."""
    project = Project(store)
    _print_claims(project, project.claims(**tests), output_format)


def _review_command(verb: str, review: Callable[..., list[Claim]]) -> None:
    @claims.command(verb, help=f"{verb.title()} claims by their ids, or one cause of one batch.")
    @click.argument("ids", nargs=-1, metavar="[ID]...")
    @click.option("--batch", metavar="ID", help="The batch whose cause it is.")
    @click.option("--cause", metavar="NAME", help="The parameter, or `(unexplained)`.")
    @click.option("--quality", metavar="NAME", help="Which defect, if the batch has several.")
    @click.option("--author", metavar="NAME", help="Who says so.")
    @click.option("--comment", metavar="TEXT", help="Why.")
    @options.store
    @options.output_format
    def command(ids: tuple[str, ...], store: str, output_format: str, **verdict: Any) -> None:
        if not (ids or (verdict["batch"] and verdict["cause"])):
            raise click.UsageError("Give the ids of claims, or --batch and --cause.")
        project = Project(store)
        _print_claims(project, review(project, ids, **verdict), output_format)


_review_command("confirm", Project.confirm)
_review_command("reject", Project.reject)


def _print_claims(project: Project, found: Sequence[Claim], output_format: str) -> None:
    rows = claim_rows(found, project.credibility())
    if output_format == "table":
        # To fit a terminal, it has only what tells claims apart, and the long quote comes last.
        filled = {name for row in rows for name, value in row.items() if value is not None}
        filled -= {"model", "document"}
        names = [name for name in rows.columns if name in filled] or list(rows.columns[:7])
        names.sort(key=lambda name: name == "quote")
        rows = Rows(names, [[row[name] for name in names] for row in rows])
    print_rows(rows, output_format)
