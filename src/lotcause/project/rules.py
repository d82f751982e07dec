"""The commands that learn operator rules and apply them."""

from lotcause.project.base import OnStore


class Rules(OnStore):
    pass
