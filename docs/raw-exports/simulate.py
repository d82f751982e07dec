"""Writes four exports of a simulated resin plant into the current folder.

They are as untidy as real ones. Two faults are planted, and nothing in the files marks them: a cold
jacket in a few batches, and a few wet lots of monomer.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

BATCHES = 300
COLD_JACKET = (57, 140, 231)
WET_LOTS = (18, 45)
ZONE = "Europe/Berlin"

random = np.random.default_rng(5)
numbers = np.arange(1, BATCHES + 1)
ids = [f"{number:04}" for number in numbers]
grades = np.where(numbers // 10 % 2, "R40", "R20")
# Six hours apart, through the night when the clocks go back.
starts = pd.date_range("2026-09-01 05:30", periods=BATCHES, freq="6h", tz="UTC")
ends = starts + pd.to_timedelta(random.integers(175, 186, BATCHES), "min")
lots = (numbers - 1) // 4 + 1
moisture = random.normal(0.20, 0.02, lots.max())
moisture[np.array(WET_LOTS) - 1] = 0.42
catalyst = random.normal(12, 0.15, BATCHES)
jacket = random.normal(160, 0.8, BATCHES)
jacket[np.array(COLD_JACKET) - 1] = 151
target = np.where(grades == "R40", 4000, 2000)
viscosity = target + random.normal(0, 12, BATCHES)
viscosity += 35 * (jacket - 160) + 90 * (catalyst - 12) - 1400 * (moisture[lots - 1] - 0.2)


def local(times, spelling):
    return times.tz_convert(ZONE).strftime(spelling)


def write_batches():
    header = ["Batch No", "Grade", "Monomer lot", "Catalyst", "React start", "React end"]
    header += ["Viscosity min", "Viscosity max"]
    times = (local(moments, "%d.%m.%Y %H:%M") for moments in (starts, ends))
    made = (ids, grades, [f"M{lot:03}" for lot in lots], catalyst.round(2), *times)
    rows = zip(*made, target - 170, target + 170, strict=True)
    with xlsxwriter.Workbook("batches.xlsx") as book:
        sheet = book.add_worksheet("Production")
        top = [["Reactor 2, production report (simulated)"], [], header, ["", "", "", "kg"]]
        for number, row in enumerate([*top, *rows]):
            sheet.write_row(number, 0, row)


def write_lots():
    purity = random.normal(99.5, 0.1, len(moisture))
    rows = [
        f"M{lot:03};{water:.3f};{pure:.2f}".replace(".", ",")
        for lot, (water, pure) in enumerate(zip(moisture, purity, strict=True), 1)
    ]
    Path("lots.csv").write_text("\n".join(["Monomer lot;Moisture;Purity", *rows]), "utf-16")


def write_lab():
    lines = ["Sample,Lot,Test,Result,Unit,Tested"]
    tested, retested = (local(ends + pd.Timedelta(hours=h), "%d%b%Y:%H:%M:%S") for h in (1, 2))
    for place, batch in enumerate(ids):
        value, sample, at = viscosity[place], f"S{batch}", tested[place].upper()
        if place % 50 == 20:  # a spoilt sample, tested again
            lines.append(f"{sample},{batch},Viscosity,{value / 2:.0f},mPa.s,{at}")
            sample, at = f"{sample}R", retested[place].upper()
        result = f"{value / 1000:.3f},Pa.s" if place % 7 == 3 else f"{value:.0f},mPa.s"
        lines.append(f"{sample},{batch},Viscosity,{result},{at}")
        left = random.normal(0.012, 0.004)
        residue = "<0.01" if left < 0.01 else f"{left:.3f}"
        lines.append(f"{sample},{batch},Residue,{residue},%,{at}")
    Path("lab.csv").write_text("\n".join(lines), "utf-8")


def write_historian():
    times = pd.date_range(starts[0], ends[-1], freq="5min")
    batch = starts.searchsorted(times, "right") - 1
    running = times < ends[batch]
    levels = {
        "TI201": (np.where(running, jacket[batch], 60), 0.3),
        "SI202": (np.where(running, random.normal(58, 1, BATCHES)[batch], 0), 0.2),
    }
    parts = []
    for tag, (level, noise) in levels.items():
        bad = random.random(len(times)) < 0.005
        values = np.where(bad, -9999, level + random.normal(0, noise, len(times))).round(2)
        columns = {"Tag": tag, "Timestamp": local(times, "%Y-%m-%d %H:%M:%S"), "Value": values}
        parts.append(pd.DataFrame({**columns, "Status": np.where(bad, "Bad", "Good")}))
    pd.concat(parts).to_csv("historian.csv", index=False)


write_batches()
write_lots()
write_lab()
write_historian()
