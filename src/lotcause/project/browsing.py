"""What the web app asks of the graph, besides the commands."""

from lotcause.project.base import OnStore


class Browsing(OnStore):
    pass
