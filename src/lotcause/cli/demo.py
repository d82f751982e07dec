"""The demo command."""

import click


@click.command()
def demo() -> None:
    """Simulate a hot strip mill, and trace its defects."""
    raise click.ClickException("The simulator is not built yet.")
