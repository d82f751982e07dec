"""Times `ingest` on a long, simulated historian export, against pandas doing less with it.

    python -m benchmarks.historian [--rows 20000000] [--spelling local]

The peer reads the file with `pandas.read_csv`, parses its times and takes plain means over the same
windows. It checks nothing, weights nothing by time and stores nothing. Each side runs in a process
of its own. Linux and macOS only, since memory is read with `os.wait4`.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

TAGS = [f"TI{number:03}" for number in range(20)]
SPELLINGS = {"iso": "%Y-%m-%d %H:%M:%S", "local": "%d.%m.%Y %H:%M:%S"}
START = pd.Timestamp("2026-08-01", tz="UTC")
INTERVAL = pd.Timedelta(seconds=10)
ZONE = "Europe/Berlin"
PLANT = f"""name = "simulated"
batch = "batch"
timezone = "{ZONE}"
[historian]
status = "status"
gap = "1min"
[[steps]]
name = "run"
tags = {TAGS}
"""


def write_files(folder, rows, spelling):
    """One tag after another, as most historians export, so no time repeats within a block."""
    random = np.random.default_rng(0)
    moments = pd.date_range(START, periods=rows // len(TAGS), freq=INTERVAL)
    times = pa.array(moments.tz_convert(ZONE).tz_localize(None).strftime(SPELLINGS[spelling]))
    with (folder / "historian.csv").open("wb") as file:
        file.write(b"tag,time,value,status\n")
        for tag in TAGS:
            values = (100 + random.normal(0, 0.05, len(times)).cumsum()).round(3)
            status = np.where(random.random(len(times)) < 0.01, "Bad", "Good")
            table = pa.table([[tag] * len(times), times, values, status], list("abcd"))
            csv.write_csv(table, file, csv.WriteOptions(include_header=False, quoting_style="none"))
    starts = pd.date_range(START, moments[-1] - pd.Timedelta(hours=1), freq="h")
    windows = {"run_start": starts, "run_end": starts + pd.Timedelta(minutes=50)}
    pd.DataFrame(windows).to_csv(folder / "batches.csv", index_label="batch")
    (folder / "plant.toml").write_text(PLANT)
    return len(starts)


def peer(folder, spelling):
    samples = pd.read_csv(folder / "historian.csv").query("status == 'Good'")
    times = pd.to_datetime(samples["time"], format=SPELLINGS[spelling])
    samples, times = samples[times.dt.minute < 50], times[times.dt.minute < 50]
    samples.groupby(["tag", times.dt.floor("h")])["value"].agg(["mean", "min", "max", "last"])


def measure(*arguments):
    """Seconds of wall clock and of processor, and the most memory in GB."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--spelling", choices=SPELLINGS, default="iso")
    parser.add_argument("--peer-on", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer_on:
        peer(options.peer_on, options.spelling)
        return
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        batches = write_files(folder, options.rows, options.spelling)
        size = (folder / "historian.csv").stat().st_size
        files = [folder / "batches.csv", folder / "historian.csv"]
        places = ["--plant", folder / "plant.toml", "--store", folder / "store"]
        ours = measure("lotcause", "ingest", *files, *places)
        theirs = measure(__spec__.name, "--peer-on", folder, "--spelling", options.spelling)
    print(f"\n{options.rows:,} rows, {size / 1e6:.0f} MB, {len(TAGS)} tags, {batches:,} batches")
    figures = pd.DataFrame({"lotcause": ours, "pandas": theirs}, ["wall s", "cpu s", "peak GB"])
    print(figures.assign(ratio=figures["lotcause"] / figures["pandas"]).round(2))


if __name__ == "__main__":
    main()
