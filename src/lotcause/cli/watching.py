"""The command that follows a folder and raises alerts."""

import click

COMMANDS: list[click.Command] = []
