"""The commands that learn operator rules and apply them."""

import click

COMMANDS: list[click.Command] = []
