"""The commands that chart a process and judge its capability and its gauges."""

from lotcause.project.base import OnStore


class Charts(OnStore):
    pass
