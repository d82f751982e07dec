"""The command that writes the report."""

import click

COMMANDS: list[click.Command] = []
