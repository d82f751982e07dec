"""Accuracy, calibration and time of the tracer and its peers, on the same simulated defects.

Seeds from 2001 on are kept for this benchmark, and nothing is tuned on them. DoWhy is compared
on --gcm defects of each case, if it is installed: it takes seconds to minutes for one.
"""

import argparse
import logging
import random
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from benchmarks import peers
from lotcause.inference import discrete
from lotcause.inference.mining import mine
from lotcause.inference.tracing import Tracer
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.simulate.cases import CASES, NEW_GRADE, pure_noise

FIRST_SEED = 2001
FEWEST_SEEDS = 3
# Here one fault makes many defects, so three plants would hold only a handful of faults.
SEEDS = {"drift": 15, "lasting faults": 8}
METHODS = ("hybrid", "discrete", "z-score", "forest + SHAP")


@dataclass
class Tally:
    hits: dict = field(default_factory=lambda: defaultdict(list))
    seconds: dict = field(default_factory=lambda: defaultdict(float))
    plants: int = 0
    traced: int = 0
    faults: set = field(default_factory=set)
    first: list = field(default_factory=list)
    """(probability, whether it was planted) of each defect's first cause."""
    listed: list = field(default_factory=list)

    def timed(self, method, work, *arguments):
        start = time.process_time()
        result = work(*arguments)
        self.seconds[method] += time.process_time() - start
        return result


def names(diagnoses):
    return {(d.batch, d.quality): [cause.name for cause in d.causes] for d in diagnoses}


def hybrid(history):
    tracer = Tracer(history)
    return tracer.diagnose(), tracer.network.links()


def published(history):
    return names(discrete.trace(history, history.values.index, mine(history).claims, top=10))


def measure(case, wanted, gcm_defects, methods):
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    tally = Tally()
    counted = tally.hits["pairs" if case == "two faults" else "hybrid"]
    for seed in count(FIRST_SEED):
        if seed >= FIRST_SEED + SEEDS.get(case, FEWEST_SEEDS) and len(counted) >= wanted:
            break
        simulation = CASES[case](seed)
        history, truth = simulation.table, simulation.truth
        diagnoses, links = tally.timed("hybrid", hybrid, history)
        tally.plants += 1
        tally.traced += len(diagnoses)
        rankings = {"hybrid": names(diagnoses)}
        for method, peer in zip(
            methods[1:], (published, peers.z_score, peers.forest_shap), strict=False
        ):
            rankings[method] = tally.timed(method, peer, history)
        recorded = [defect for defect, causes in truth.items() if causes != {UNEXPLAINED}]
        tally.faults |= {cause for defect in recorded for cause in truth[defect]}
        for defect, causes in truth.items():
            for method, ranking in rankings.items():
                hit = bool(causes & set(ranking.get(defect, [])[:1]))
                tally.hits[method if defect in recorded else f"{method}, unrecorded"].append(hit)
            if len(causes) > 1:
                tally.hits["pairs"].append(causes <= set(rankings["hybrid"][defect][:3]))
        # gcm needs a measured quality.
        share = min(
            gcm_defects - len(tally.hits["gcm"]), -(-gcm_defects // FEWEST_SEEDS), len(recorded)
        )
        if share and not history.plant.qualities[0].bad:
            sample = random.Random(seed).sample(recorded, share)
            for defect, ranking in tally.timed(
                "gcm", peers.dowhy_gcm, history, links, sample
            ).items():
                tally.hits["gcm"].append(ranking[0] in truth[defect])
                tally.hits["hybrid on those"].append(rankings["hybrid"][defect][0] in truth[defect])
        for found in diagnoses:
            if case != "new grade" or history.values["GRADE"][found.batch] == NEW_GRADE:
                planted = truth.get((found.batch, found.quality), ())
                rows = [(cause.probability, cause.name in planted) for cause in found.causes]
                tally.first.append(rows[0])
                tally.listed += rows
    return tally


def interval(hits):
    """With Wilson's 95% interval."""
    if not hits:
        return "-"
    total, rate, z = len(hits), np.mean(hits), 1.96
    middle = (rate + z**2 / (2 * total)) / (1 + z**2 / total)
    reach = z * np.sqrt(rate * (1 - rate) / total + z**2 / (4 * total**2)) / (1 + z**2 / total)
    return f"{rate:.3f} ({middle - reach:.2f}-{middle + reach:.2f})"


def calibration(rows):
    """The expected calibration error over ten equal bins, and the Brier score's gain."""
    chance, right = np.array(rows, float).T
    bins = np.minimum((chance * 10).astype(int), 9)
    error = np.abs(np.bincount(bins, chance - right)).sum() / len(rows)
    return error, 1 - np.mean((chance - right) ** 2) / right.var()


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE")
    parser.add_argument("--defects", type=int, default=150)
    parser.add_argument("--gcm", type=int, default=0, metavar="DEFECTS")
    parser.add_argument("--alone", action="store_true", help="skip the peers, which take most time")
    asked = parser.parse_args()
    methods = METHODS[: 1 if asked.alone else None]

    row("Case", "Plants", "Defects", "Causes", *methods, "Unrecorded found", "Calibration error")
    row(*["---"] * (6 + len(methods)))
    total = Tally()
    one_case = partial(measure, wanted=asked.defects, gcm_defects=asked.gcm, methods=methods)
    for case, tally in zip(
        asked.cases, ProcessPoolExecutor().map(one_case, asked.cases), strict=True
    ):
        rates = [interval(tally.hits[method]) for method in methods]
        unrecorded = tally.hits["hybrid, unrecorded"]
        found, error = f"{sum(unrecorded)} of {len(unrecorded)}", calibration(tally.first)[0]
        row(
            case,
            tally.plants,
            len(tally.hits["hybrid"]),
            len(tally.faults),
            *rates,
            found,
            f"{error:.3f}",
        )
        for key, hits in tally.hits.items():
            total.hits[key] += hits if key != "pairs" or case == "two faults" else []
        for method, seconds in tally.seconds.items():
            total.seconds[method] += seconds
        total.traced += tally.traced
        total.first += tally.first
        total.listed += tally.listed
    print()
    row("Method", "Defects", "Hits@1", "Misses", "CPU ms a defect", "Over hybrid's time")
    row(*["---"] * 6)
    ours = total.seconds["hybrid"] / total.traced
    for method in (*methods, *["gcm"] * bool(total.hits["gcm"])):
        hits = total.hits[method]
        each = total.seconds[method] / (len(hits) if method == "gcm" else total.traced)
        misses = len(hits) - sum(hits)
        row(method, len(hits), interval(hits), misses, f"{1000 * each:,.1f}", f"{each / ours:,.1f}")
    print(f"\nhybrid on gcm's defects: {interval(total.hits['hybrid on those'])}")
    pairs = total.hits["pairs"]
    print(f"Two faults, both in the top three: {interval(pairs)} of {len(pairs)}")
    for what, rows in (("first causes", total.first), ("listed causes", total.listed)):
        error, gain = calibration(rows)
        print(f"{len(rows)} {what}: calibration error {error:.3f}, Brier gain {gain:.0%}")
    sure = [right for chance, right in total.first if chance >= 0.9]
    print(f"First causes given 0.9 or more that were planted: {interval(sure)} of {len(sure)}")
    noise = [
        d for seed in range(10) for d in Tracer(pure_noise(FIRST_SEED + seed).table).diagnose()
    ]
    honest = sum(found.causes[0].name == UNEXPLAINED for found in noise)
    print(f"Pure noise: (unexplained) first for {honest} of {len(noise)} defects")


if __name__ == "__main__":
    main()
