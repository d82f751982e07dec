"""The commands that fit quality models and predict with them."""

import click

COMMANDS: list[click.Command] = []
