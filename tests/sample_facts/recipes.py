"""For the sample plant: adopted recipes."""

from datetime import datetime

from lotcause.kg.recipes import write_recipe
from lotcause.schema.recipes import Adopted


def add(graph):
    heat, day = "heat (°C)", datetime(2026, 3, 2)
    settings, windows = {heat: 90.0, "Batch": "@home"}, {heat: (88.0, 92.5)}
    targets = {"thickness": (1.2, None), "surface": None}
    write_recipe(
        graph, Adopted("=slow <mix>", day, day, 2, {"grade": "C"}, targets, settings, windows, 0.8)
    )
