"""The commands that find, adopt and review recipes."""

from lotcause.project.base import OnStore


class Recipes(OnStore):
    pass
