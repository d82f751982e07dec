"""The command that serves the web app."""

import signal
import webbrowser

import click

from lotcause.cli import options
from lotcause.web import LOOPBACK, MAX_UPLOAD_MEGABYTES


@click.command()
@click.option(
    "--host",
    default=LOOPBACK,
    show_default=True,
    help="The address to listen on. Any but a loopback address needs a token.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=8050,
    show_default=True,
    help="The port to listen on; 0 takes any that is free.",
)
@click.option(
    "--token",
    envvar="LOTCAUSE_TOKEN",
    show_envvar=True,
    help="What people and tools must give. Other users can read a command line: set the variable.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="Another host name that people reach the app by. May be repeated.",
)
@click.option(
    "--max-upload",
    type=click.IntRange(min=1),
    default=MAX_UPLOAD_MEGABYTES,
    show_default=True,
    metavar="MB",
    help="The most that one upload may hold.",
)
@click.option("--open", "opening", is_flag=True, help="Open the app in a browser.")
@options.store
def serve(
    host: str,
    port: int,
    token: str | None,
    names: tuple[str, ...],
    max_upload: int,
    opening: bool,
    store: str,
) -> None:
    """Serve the web app: load files, look at causes, review claims and ask questions."""
    from lotcause.web.security import Access
    from lotcause.web.server import listening

    with listening(store, Access(host, names, token), port, max_upload) as (url, answer):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.echo(f"lotcause is at {url} (Ctrl-C stops it)")
        if opening:
            webbrowser.open(url)
        answer()
