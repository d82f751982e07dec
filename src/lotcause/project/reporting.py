"""The command that writes the report."""

from lotcause.project.base import OnStore


class Reporting(OnStore):
    pass
