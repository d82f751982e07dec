"""The command that serves the web app."""

import click

COMMANDS: list[click.Command] = []
