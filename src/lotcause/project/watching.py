"""The command that follows a folder and raises alerts."""

from lotcause.project.base import OnStore


class Watching(OnStore):
    pass
