"""The commands that fit quality models and predict with them."""

from lotcause.project.base import OnStore


class Models(OnStore):
    pass
