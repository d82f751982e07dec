"""Logs of simulated people who work by thresholds: at a gearbox, and at a reversing cold mill."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from random import Random

import pandas as pd

_RPM_PER_KMH = (120.0, 72.0, 50.0, 38.0, 30.0)
_PASSES = 5
_HARDNESS = {"DC01": 1.0, "DC04": 0.9, "HC340": 1.2}


@dataclass
class Operator:
    """Sees a need, takes `delay` samples to react, and then leaves the change to take effect."""

    delay: tuple[int, int] = (0, 0)
    patience: int = 0
    events: int = 0
    _pending: int = field(default=0, repr=False)
    _countdown: int = field(default=0, repr=False)

    def act(self, need: int, random: Random) -> int:
        """`need` and the result are 1 to raise the setting, -1 to lower it, or 0."""
        if self._countdown:
            self._countdown -= 1
        elif need:
            self._pending, self._countdown = need, random.randint(*self.delay)
        if self._countdown or not (move := self._pending):
            return 0
        self._pending, self._countdown = 0, self.patience
        self.events += 1
        return move


def gearbox(
    seed: int,
    samples: int = 20_000,
    *,
    up: float = 3_100,
    down: float = 1_450,
    driver: Operator | None = None,
) -> pd.DataFrame:
    """A car, twice a second. Its driver shifts up above `up` rpm, and down below `down`."""
    random, driver = Random(seed), driver or Operator()
    speed, wanted, gear, slope, coolant, rows = 15.0, 60.0, 1, 0.0, 85.0, []
    for sample in range(samples):
        if random.random() < 0.015:
            wanted = random.uniform(8, 135)
        slope += random.gauss(-0.01 * slope, 0.3)
        pedal = max(-1.0, min(1.0, (wanted - speed) / 15 + random.gauss(0, 0.1)))
        speed = max(5.0, speed + pedal * (2.4 / gear**0.5 if pedal > 0 else 1.5) - 0.04 * slope)
        rpm = round(speed * _RPM_PER_KMH[gear - 1] + random.gauss(0, 15))
        coolant += random.gauss(0.01 * (80 + rpm / 300 - coolant), 0.05)
        rows.append((sample / 2, gear, rpm, speed, 100 * max(pedal, 0), slope, coolant))
        need = (rpm > up and gear < len(_RPM_PER_KMH)) - (rpm < down and gear > 1)
        gear += driver.act(need, random)
    columns = ["seconds", "gear", "rpm", "speed", "throttle", "slope", "coolant"]
    return pd.DataFrame(rows, columns=columns).round(2)


def cold_mill(
    seed: int,
    samples: int = 20_000,
    *,
    thick: float = 12,
    thin: float = -9,
    threading: float = 150,
    roller: Operator | None = None,
) -> pd.DataFrame:
    """A reversing mill, each second. Every pass starts from its own preset of the roll gap.

    Above the `threading` speed, the roller closes the gap when the strip is more than `thick`
    micrometres over its aim, and opens it below `thin`. A move takes up to three samples.
    """
    roller = roller or Operator(patience=4)
    rows = islice(_rolling(Random(seed), roller, thick, thin, threading), samples)
    columns = ["coil", "grade", "pass", "direction", "roll_gap"]
    log = pd.DataFrame(rows, columns=[*columns, "thickness_error", "speed", "force", "tension"])
    log.insert(0, "time", pd.date_range("2026-03-02 06:00", periods=samples, freq="s"))
    return log


def _rolling(
    random: Random, roller: Operator, thick: float, thin: float, threading: float
) -> Iterator[tuple[object, ...]]:
    for coil in count(1):
        grade = random.choice(list(_HARDNESS))
        for number in range(1, _PASSES + 1):
            preset = 2.2 * 0.75**number / _HARDNESS[grade] ** 0.5
            gap, drift, error = preset, 0.0, random.gauss(0, 4)
            length, top, ramp = random.randint(150, 300), random.uniform(350, 700), [0.0]
            for second in range(length):
                speed = top * min(1, (second + 1) / 50, (length - second) / 50) ** 2
                gap += ramp.pop() if ramp else 0
                drift += random.gauss(-0.1 * drift, 0.3)
                error += drift
                deviation = round(error + 600 * (gap - preset) + random.gauss(0, 0.2), 1)
                force = 6_000 * _HARDNESS[grade] + 9_000 * (preset - gap) + random.gauss(0, 40)
                names = (f"C{coil:04}", grade, number, ("reverse", "forward")[number % 2])
                readings = (deviation, round(speed), round(force), round(random.gauss(80, 3), 1))
                yield *names, round(gap + random.gauss(0, 0.0004), 4), *readings
                need = (speed > threading) * ((deviation < thin) - (deviation > thick))
                if move := roller.act(need, random):
                    steps = random.randint(1, 3)
                    ramp = [move * random.uniform(0.016, 0.024) / steps] * steps
