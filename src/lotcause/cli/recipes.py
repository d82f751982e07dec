"""The commands that find, adopt and review recipes."""

import click

COMMANDS: list[click.Command] = []
