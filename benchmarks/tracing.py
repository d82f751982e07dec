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
from benchmarks.scoring import (
    explained,
    header,
    hits_of,
    interval,
    mean,
    out_of,
    row,
    sure_and_wrong,
)
from lotcause.inference import discrete
from lotcause.inference.evaluation import calibration_error, forecasts, rankings_of
from lotcause.inference.mining import mine
from lotcause.inference.tracing import Tracer
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.simulate.cases import CASES, NEW_GRADE, pure_noise
from lotcause.simulate.lures import LURES
from lotcause.simulate.situations import SITUATIONS

FIRST_SEED = 2001
GROUPS = {"hard": CASES, "situations": SITUATIONS, "lures": LURES}
KINDS = CASES | SITUATIONS | LURES
FEWEST_SEEDS = 3
# Here one fault makes many defects, so three plants would hold only a handful of faults.
SEEDS = {"drift": 15, "lasting faults": 8} | dict.fromkeys(SITUATIONS | LURES, 8)
METHODS = ("hybrid", "discrete", "z-score", "forest + SHAP")


@dataclass
class Tally:
    hits: dict = field(default_factory=lambda: defaultdict(list))
    seconds: dict = field(default_factory=lambda: defaultdict(float))
    plants: int = 0
    traced: int = 0
    first: list = field(default_factory=list)
    """(probability, whether it was planted) of each defect's first cause."""
    listed: list = field(default_factory=list)

    def timed(self, method, work, *arguments):
        start = time.process_time()
        result = work(*arguments)
        self.seconds[method] += time.process_time() - start
        return result


def hybrid(history):
    tracer = Tracer(history)
    return tracer.diagnose(), tracer.network.links()


def published(history):
    found = discrete.trace(history, history.values.index, mine(history).claims, top=10)
    return {(d.batch, d.quality): [cause.name for cause in d.causes] for d in found}


def measure(case, wanted, gcm_defects, methods, first_seed):
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    tally = Tally()
    counted = tally.hits["pairs" if case == "two faults" else "hybrid"]
    for seed in count(first_seed):
        is_enough = case not in CASES or len(counted) >= wanted
        if seed >= first_seed + SEEDS.get(case, FEWEST_SEEDS) and is_enough:
            break
        simulation = KINDS[case](seed)
        history, truth = simulation.table, simulation.truth
        diagnoses, links = tally.timed("hybrid", hybrid, history)
        tally.plants += 1
        tally.traced += len(diagnoses)
        rankings = {"hybrid": (ours := rankings_of(diagnoses))}
        for method, peer in zip(
            methods[1:], (published, peers.z_score, peers.forest_shap), strict=False
        ):
            rankings[method] = tally.timed(method, peer, history)
        for method, ranking in rankings.items():
            tally.hits[method] += hits_of(ranking, truth)
        tally.hits["explained"] += hits_of(rankings_of(explained(diagnoses)), truth)
        tally.hits["unrecorded"] += hits_of(ours, truth, recorded=False)
        tally.hits["sure and wrong"] += sure_and_wrong(diagnoses, truth)
        if case == "two faults":
            pairs = (defect for defect, causes in truth.items() if len(causes) > 1)
            tally.hits["pairs"] += [truth[defect] <= set(ours[defect][:3]) for defect in pairs]
        recorded = [defect for defect, causes in truth.items() if causes != {UNEXPLAINED}]
        share = min(
            gcm_defects - len(tally.hits["gcm"]), -(-gcm_defects // FEWEST_SEEDS), len(recorded)
        )
        if share and not history.plant.qualities[0].bad:  # gcm needs a measured quality
            sample = {own: truth[own] for own in random.Random(seed).sample(recorded, share)}
            theirs = tally.timed("gcm", peers.dowhy_gcm, history, links, sample)
            tally.hits["gcm"] += hits_of(theirs, sample)
            tally.hits["hybrid on those"] += hits_of(ours, sample)
        if case == "new grade":
            diagnoses = [d for d in diagnoses if history.values["GRADE"][d.batch] == NEW_GRADE]
        tally.first += forecasts(diagnoses, truth)
        tally.listed += forecasts(diagnoses, truth, top=None)
    return tally


def brier_gain(said):
    """Over the best constant."""
    chance, right = np.array(said, float).T
    return 1 - np.mean((chance - right) ** 2) / right.var()


def print_totals(total, methods):
    header("Method", "Defects", "Hits@1", "Misses", "CPU ms a defect", "Over hybrid's time")
    ours = total.seconds["hybrid"] / total.traced
    for method in (*methods, *["gcm"] * bool(total.hits["gcm"])):
        hits = total.hits[method]
        each = total.seconds[method] / (len(hits) if method == "gcm" else total.traced)
        misses = len(hits) - sum(hits)
        row(method, len(hits), interval(hits), misses, f"{1000 * each:,.1f}", f"{each / ours:,.1f}")
    print(f"\nhybrid on gcm's defects: {out_of(total.hits['hybrid on those'])}")
    print(f"Two faults, both in the top three: {out_of(total.hits['pairs'])}")
    for what, said in (("first causes", total.first), ("listed causes", total.listed)):
        error, gain = calibration_error(said), brier_gain(said)
        print(f"{len(said)} {what}: calibration error {error:.3f}, Brier gain {gain:.0%}")
    sure = [right for chance, right in total.first if chance >= 0.9]
    print(f"First causes given 0.9 or more that were planted: {out_of(sure)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", default=["hard"], metavar="CASE", help=f"or one of {', '.join(GROUPS)}"
    )
    parser.add_argument("--defects", type=int, default=150)
    parser.add_argument("--gcm", type=int, default=0, metavar="DEFECTS")
    parser.add_argument("--alone", action="store_true", help="skip the peers, which take most time")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first; tune on others")
    asked = parser.parse_args()
    methods = METHODS[: 1 if asked.alone else None]
    cases = [case for name in asked.cases for case in GROUPS.get(name, [name])]
    header(
        *("Case", "Plants", "Defects", methods[0], "As `explained`", *methods[1:]),
        *("Unrecorded found", "Sure and wrong", "Calibration error"),
    )
    total = Tally()
    one_case = partial(
        measure, wanted=asked.defects, gcm_defects=asked.gcm, methods=methods, first_seed=asked.seed
    )
    for case, tally in zip(cases, ProcessPoolExecutor().map(one_case, cases), strict=True):
        hits = tally.hits
        row(
            *(case, tally.plants, len(hits["hybrid"]), interval(hits["hybrid"])),
            *(mean(hits[key]) for key in ("explained", *methods[1:])),
            *(out_of(hits["unrecorded"]), mean(hits["sure and wrong"])),
            f"{calibration_error(tally.first):.3f}",
        )
        for key, own in hits.items():
            total.hits[key] += own
        for method, seconds in tally.seconds.items():
            total.seconds[method] += seconds
        total.traced += tally.traced
        total.first += tally.first
        total.listed += tally.listed
    print()
    print_totals(total, methods)
    noise = (Tracer(pure_noise(asked.seed + plant).table).diagnose() for plant in range(10))
    honest = [found.causes[0].name == UNEXPLAINED for own in noise for found in own]
    print(f"Pure noise: (unexplained) first for {out_of(honest)} defects")


if __name__ == "__main__":
    main()
