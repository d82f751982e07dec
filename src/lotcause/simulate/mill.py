"""A seven-stand hot strip mill.

Each stand is a spring: the strip leaves at the roll gap plus the stand's stretch under load. Cold
or carbon-rich steel is harder, so it stretches the stands more and comes out thick. Gauge control
closes the next gap when a force is high. The strip's true thickness and temperature between the
stands are not recorded.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lotcause.simulate.model import Category, Column, Columns, Formula, Harm, Process, Variable

STANDS = 7
BAR_MM = 38.0
STAND_STIFFNESS = 6_000.0  # kN per mm of stretch
GAUGE_CONTROL = 0.45  # the part of a stand's extra stretch that the next one takes back
RARE = 0.003

_CARBON = {"DC01": 0.05, "S235": 0.12, "S355": 0.18, "X60": 0.09}
_STRENGTH = {"DC01": 0.92, "S235": 1.0, "S355": 1.08, "X60": 1.16}
_EXIT_MM = {"2.5 mm": 2.5, "4 mm": 4.0, "6 mm": 6.0}
_OIL_LOT = 25  # coils
_ENTRY_C = {"normal": 1010.0, "hot": 1040.0}


def hot_strip_mill() -> Process:
    variables: list[Variable | Category] = [*_entry()]
    for stand in range(1, STANDS + 1):
        variables += _stand(stand)
    variables += _qualities(lambda v, _: v["h7"], lambda v, _: v["t7"])
    conditions = {
        "THICKNESS_CLASS": {"2.5 mm": 3.0, "4 mm": 5.0, "6 mm": 2.0},
        "TEMP_CLASS": {"normal": 3.0, "hot": 1.0},
        "GRADE": {"DC01": 8.0, "S235": 6.0, "S355": 4.0, "X60": 1.0},
    }
    return Process("simulated-mill", conditions, variables)


def troubled_mill(batches: int) -> Process:
    """The mill, with a region and a bad lot beside its faults.

    Much water on a slow last stand chills the strip, though neither does alone. One lot of rolling
    oil leaves the strip thick.
    """
    mill, lots = hot_strip_mill(), tuple(f"OL-{101 + n}" for n in range(batches // _OIL_LOT + 1))

    def quenched(v: Columns, perfect: Columns) -> Column:
        return -32.0 * ((v["WATER_FLOW_7"] > 131) & (v["SPEED_7"] < perfect["SPEED_7"] - 0.25))

    def poor_oil(v: Columns, _: Columns) -> Column:
        return 0.11 * (v["OIL_LOT"] == lots[2 * len(lots) // 3])

    return replace(
        mill,
        variables=[
            Category("OIL_LOT", "entry", lots, lot_size=_OIL_LOT),
            *mill.variables[:-2],
            Harm("quench", quenched, ("SPEED_7", "WATER_FLOW_7")),
            Harm("poor oil", poor_oil, ("OIL_LOT",)),
            *_qualities(lambda v, _: v["h7"] + v["poor oil"], lambda v, _: v["t7"] + v["quench"]),
        ],
    )


def _qualities(thickness: Formula, temperature: Formula) -> list[Variable]:
    return [
        Variable("EXIT_THICKNESS", "quality", thickness, 0.008, 0.006, unit="mm"),
        Variable("EXIT_TEMP", "quality", temperature, 1.6, 0.006, unit="°C"),
    ]


def _by(column: Column, table: Mapping[str, float]) -> Column:
    return np.select([column == key for key in table], list(table.values()))


def _entry() -> list[Variable | Category]:
    def strip_temperature(v: Columns, _: Columns) -> Column:
        # The standby furnace leaves a cold core that the pyrometer does not see.
        return np.where(v["FURNACE"] == "standby", v["ENTRY_TEMP"] - 28, v["ENTRY_TEMP"])

    def strength(v: Columns, perfect: Columns) -> Column:
        return np.asarray(
            _by(v["GRADE"], _STRENGTH) * (1 + 2.2 * (v["CARBON"] - perfect["CARBON"]))
        )

    return [
        Category("CREW", "entry", ("A", "B", "C", "D")),
        Category("FURNACE", "entry", ("north", "south"), "standby", RARE),
        Variable(
            "ENTRY_TEMP",
            "setting",
            lambda v, _: _by(v["TEMP_CLASS"], _ENTRY_C),
            *(3.5, 2 * RARE, "entry", "°C"),
        ),
        Variable(
            "CARBON", "reading", lambda v, _: _by(v["GRADE"], _CARBON), 0.004, RARE, "entry", "%"
        ),
        Variable("WIDTH", "reading", lambda v, _: 1250.0, 3.0, RARE, "entry", "mm"),
        Variable("BAR_THICKNESS", "reading", lambda v, _: BAR_MM, 0.2, RARE, "entry", "mm"),
        Variable("t0", "hidden", strip_temperature),
        Variable("h0", "hidden", lambda v, _: v["BAR_THICKNESS"]),
        Variable("strength", "hidden", strength),
        Variable("exit_mm", "hidden", lambda v, _: _by(v["THICKNESS_CLASS"], _EXIT_MM)),
    ]


def _stand(n: int) -> list[Variable]:
    gap, speed, water = f"SCREW_DOWN_{n}", f"SPEED_{n}", f"WATER_FLOW_{n}"
    force, torque, hardness = f"FORCE_{n}", f"TORQUE_{n}", f"hardness{n}"
    h_in, t_in = f"h{n - 1}", f"t{n - 1}"

    def planned_mm(v: Columns, stand: int) -> Column:
        done = 1 - (1 - stand / STANDS) ** 1.5  # the early stands take the heavy drafts
        return BAR_MM * (v["exit_mm"] / BAR_MM) ** done

    def draft(v: Columns) -> Column:
        return planned_mm(v, n - 1) - planned_mm(v, n)

    def plastic_modulus(v: Columns, perfect: Columns) -> Column:
        cold = np.exp((1000 - v[t_in]) / 330)
        fast = np.abs(v[speed] / perfect[speed]) ** 0.12
        return 4.4 * v["WIDTH"] * v["strength"] * cold * fast / np.sqrt(draft(v))

    def set_gap(v: Columns, perfect: Columns) -> Column:
        planned = planned_mm(v, n) - perfect[hardness] * draft(v) / STAND_STIFFNESS
        before = f"FORCE_{n - 1}"
        stretch = (v[before] - perfect[before]) / STAND_STIFFNESS if n > 1 else 0
        return planned - GAUGE_CONTROL * stretch

    def roll_force(v: Columns, _: Columns) -> Column:
        in_series = v[hardness] * STAND_STIFFNESS / (v[hardness] + STAND_STIFFNESS)
        return in_series * (v[h_in] - v[gap])

    def cooled(v: Columns, perfect: Columns) -> Column:
        exposure = np.abs(perfect[speed] / v[speed])
        return v[t_in] - (0.008 * v[t_in] + 0.095 * v[water]) * exposure

    step, speed_noise = f"F{n}", 0.028 * n
    return [
        Variable(
            speed, "setting", lambda v, _: 28 / planned_mm(v, n), speed_noise, RARE, step, "m/s"
        ),
        Variable(water, "setting", lambda v, _: 115.0, 6.0 + n, RARE, step, "m³/h"),
        Variable(hardness, "hidden", plastic_modulus),
        Variable(gap, "setting", set_gap, 0.045 - 0.004 * n, RARE, step, "mm"),
        Variable(force, "reading", roll_force, 110.0 - 8 * n, RARE, step, "kN"),
        Variable(
            torque,
            "reading",
            lambda v, _: 0.017 * v[force] * np.sqrt(draft(v)),
            *(9.0 / n, RARE, step, "kN·m"),
        ),
        Variable(
            f"BEARING_TEMP_{n}",
            "reading",
            lambda v, _: 48 + v[force] / 1500 + v[speed],
            *(1.0, 2 * RARE, step, "°C"),
        ),
        Variable(f"h{n}", "hidden", lambda v, _: v[gap] + v[force] / STAND_STIFFNESS),
        Variable(f"t{n}", "hidden", cooled),
    ]
