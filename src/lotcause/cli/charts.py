"""The commands that chart a process and judge its capability and its gauges."""

import click

COMMANDS: list[click.Command] = []
