"""A batch polymer reactor, with the traps that a search for recipes can fall into.

Viscosity peaks at a jacket temperature off today's, and depends on the catalyst's supplier. Wet
feed lowers it, and operators dry wet feed for longer, so drying looks harmful although it helps.
Stirrer torque follows viscosity closely and has no effect on it, and nor has stirrer speed, which
moves the torque. More catalyst leaves more volatiles.
"""

import numpy as np

from lotcause.simulate.model import Category, Column, Columns, Process, Variable

RARE = 0.004
_SUPPLIERS = ("A", "B", "C")


def polymer_reactor(variant: int = 0) -> Process:
    """Each `variant` has its own peak, suppliers, strengths of effect and noise."""
    rng = np.random.default_rng(variant)
    peak = 150 + rng.choice([-1, 1]) * rng.uniform(1.5, 4)
    peak_width = rng.uniform(8, 12)
    activity = rng.permutation([1.06, 1.0, rng.uniform(0.85, 0.95)])
    by_dose, by_water = rng.uniform(0.5, 0.9), rng.uniform(0.4, 0.7)
    unrecorded = rng.uniform(0.015, 0.03)

    def planned_hours(v: Columns, _: Columns) -> Column:
        return np.where(v["product"] == "thin", 3.0, 4.5)

    def water_left(v: Columns, _: Columns) -> Column:
        return np.abs(v["feed_moisture"]) * np.exp(-v["drying_time"] / 80)

    def chain_length(v: Columns, _: Columns) -> Column:
        catalyst = activity[np.searchsorted(_SUPPLIERS, v["supplier"])]
        catalyst = catalyst * np.abs(v["dose"] / 10) ** by_dose
        heat = 0.4 + 0.7 * np.exp(-(((v["jacket_temp"] - peak) / peak_width) ** 2))
        wet = np.exp(-by_water * (v["water_left"] - 0.47))
        return 4_000 * np.abs(v["reaction_time"]) * catalyst * heat * wet * (1 + v["luck"])

    def volatiles(v: Columns, _: Columns) -> Column:
        return np.exp(0.06 * (v["dose"] - 10) - (v["strip_time"] - 45) / 30)

    variables: list[Variable | Category] = [
        Variable("feed_moisture", "reading", lambda *_: 1.0, 0.2, RARE, "feed", "%"),
        Variable("ambient_temp", "reading", lambda *_: 18.0, 4.0, RARE, "feed", "°C"),
        Category("crew", "dry", ("early", "late", "night")),
        Variable(
            "drying_time",
            "setting",
            lambda v, _: 30 + 30 * v["feed_moisture"],
            *(6.0, RARE, "dry", "min"),
        ),
        Variable("water_left", "hidden", water_left),
        Category("supplier", "react", _SUPPLIERS),
        Variable("dose", "setting", lambda *_: 10.0, 0.7, RARE, "react", "kg"),
        Variable("jacket_temp", "setting", lambda *_: 150.0, 3.5, RARE, "react", "°C"),
        Variable("reaction_time", "setting", planned_hours, 0.18, RARE, "react", "h"),
        Variable("stir_speed", "setting", lambda *_: 60.0, 4.0, RARE, "react", "rpm"),
        Variable("luck", "hidden", lambda *_: 0.0, unrecorded),
        Variable("chain_length", "hidden", chain_length),
        Variable(
            "stir_torque",
            "reading",
            lambda v, _: v["chain_length"] / 300 * np.abs(v["stir_speed"] / 60) ** 0.3,
            *(0.4, RARE, "react", "N·m"),
        ),
        Variable("strip_time", "setting", lambda *_: 45.0, 2.5, RARE, "strip", "min"),
        Variable("viscosity", "quality", lambda v, _: v["chain_length"], 150, 0.01, unit="mPa·s"),
        Variable("volatiles", "quality", volatiles, 0.03, 0.01, unit="%"),
    ]
    return Process("simulated-reactor", {"product": {"thin": 3.0, "thick": 2.0}}, variables)
