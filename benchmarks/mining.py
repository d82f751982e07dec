"""Mining and the discrete method: accuracy, false alarms and time, beside the stock libraries.

Each FOLDER holds batches.csv, plant.toml and truth.csv. The simulated mill is always measured.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.known_causes import read_folder
from lotcause.inference import discrete
from lotcause.inference.evaluation import score, score_diagnoses
from lotcause.inference.mining import mine
from lotcause.simulate.line import random_line
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate

MILL_BATCHES = 8_000


def cpu(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def against_pgmpy(history, claims, diagnoses):
    """The largest difference between posteriors, over about ten defects."""
    largest = 0.0
    for found in diagnoses[:: max(1, len(diagnoses) // 10)]:
        exported = discrete.export_network(history, claims, found.batch, found.quality)
        peer = VariableElimination(BIFReader(string=exported.bif).get_model())
        evidence = {row["node"]: row["evidence"] for row in exported.nodes if row["evidence"]}
        nodes = {row["name"]: row["node"] for row in exported.nodes if row["posterior"]}
        for cause in found.causes:
            answer = peer.query([nodes[cause.name]], evidence, show_progress=False)
            largest = max(largest, abs(answer.values[1] - cause.probability))
    return largest


def measure(history, truth, *, peer, wide):
    def trace(claims):
        return discrete.trace(history, history.values.index, claims, top=10)

    def right(batch, quality, cause):
        return cause in truth.get((batch, quality), ())

    seconds, mined = cpu(mine, history)
    tracing, diagnoses = cpu(trace, mined.claims)
    scored = score_diagnoses(diagnoses, truth)
    agreement = discrete.published_protocol(history, mined.claims)
    explained = [d for d in diagnoses if d.verdict == "explained"]
    figures = {
        "defects with a recorded cause": scored.defects,
        "G-mean, mean of the qualities": np.mean([r.g_mean for r in mined.reports if r.g_mean]),
        "claims": len(mined.claims),
        "claims that are right": np.mean(
            [right(c.batch, c.quality, c.cause) for c in mined.claims]
        ),
        "discrete Hits@1": scored.hits_at_1,
        "discrete Hits@3": scored.hits_at_3,
        "discrete MRR": scored.mrr,
        "called explained": len(explained),
        "of those, right": np.mean(
            [right(d.batch, d.quality, d.causes[0].name) for d in explained]
        ),
        "80/20 protocol Hits@1": agreement.hits_at_1,
        "80/20 protocol MRR": agreement.mrr,
        "Hits@1 after --tune": score_diagnoses(
            trace(mine(history, tune=True).claims), truth
        ).hits_at_1,
        "largest difference from pgmpy": against_pgmpy(history, mined.claims, diagnoses),
        "mining, CPU s": seconds,
        "discrete tracing, CPU s": tracing,
    }
    if wide:
        slower, widely = cpu(mine, history, wide=True)
        figures["Hits@1 after --wide"] = score_diagnoses(trace(widely.claims), truth).hits_at_1
        figures["--wide time / mining time"] = slower / seconds
    if peer:
        stock, rankings = cpu(peers.forest_shap, history)
        figures["stock forest + shap Hits@1"] = score(rankings, truth).hits_at_1
        figures["stock time / mining time"] = stock / seconds
    return figures


def unrelated(history, rng, memory):
    """Every column becomes noise of its own, which wanders if it has a long `memory`."""
    plant, values = history.plant, history.values
    columns = [*plant.parameters, *(quality.name for quality in plant.qualities)]
    noise = pd.DataFrame(rng.normal(size=(2 * len(values), len(columns))), columns=columns)
    settled = noise.ewm(alpha=1 - memory).mean().tail(len(values))
    values = values.assign(**settled.set_axis(values.index))
    for quality in plant.qualities:
        values[quality.lower] = values[quality.name].min()
        values[quality.upper] = values[quality.name].quantile(0.9)
    return replace(history, values=values)


def false_alarms(histories):
    template = simulate(random_line(0, stations=2), 600, seed=0).table
    for memory in (0.0, 0.9, 0.99):
        reports = []
        for seed in range(histories):
            reports += mine(unrelated(template, np.random.default_rng(seed), memory)).reports
        alarms = sum(report.claims > 0 for report in reports)
        print(f"Noise with autocorrelation {memory}: {alarms} of {len(reports)} got claims.")


def growth():
    print("CPU seconds to mine, and to trace by the discrete method:")
    for process, batches in (
        (hot_strip_mill(), 10_000),
        (hot_strip_mill(), 100_000),
        (random_line(1, stations=72), 10_000),
    ):
        history = simulate(process, batches, seed=1).table
        mining, mined = cpu(mine, history)
        tracing, _ = cpu(discrete.trace, history, history.values.index, mined.claims, top=10)
        size = f"{batches:,} batches, {len(history.plant.parameters):,} parameters"
        print(f"  {size}: {mining:.1f}, {tracing:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--no-peer", action="store_true", help="skip the slow stock forest")
    parser.add_argument("--wide", action="store_true", help="also try the wide search")
    parser.add_argument("--noise", type=int, default=50, help="histories of pure noise")
    parser.add_argument("--growth", action="store_true", help="also time large histories")
    options = parser.parse_args()
    mill = simulate(hot_strip_mill(), MILL_BATCHES, seed=2)
    plants = {"simulated mill": (mill.table, mill.truth)}
    plants |= {folder.name: read_folder(folder) for folder in options.folders}
    with threadpool_limits(1):
        figures = {
            name: measure(*plant, peer=not options.no_peer, wide=options.wide)
            for name, plant in plants.items()
        }
    print(pd.DataFrame(figures).to_string(float_format="{:.3g}".format))
    false_alarms(options.noise)
    if options.growth:
        growth()


if __name__ == "__main__":
    main()
