"""Operator rules on simulated logs with planted thresholds, beside a naive decision tree.

Seeds from 3001 on are kept for this benchmark, and nothing is tuned on them. Each seed plants other
thresholds. The naive tree is scikit-learn's, with up to 16 leaves, in five blocks of time:
it takes every change for an event, and learns from the sample before it.
"""

import argparse
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from benchmarks.scoring import row
from lotcause import Project
from lotcause.simulate.operators import Operator, cold_mill, gearbox

FIRST_SEED = 3001


def drive(seed, delay=(0, 0), samples=20_000):
    random, driver = Random(seed), Operator(delay)
    planted = {"raise": random.uniform(2_800, 3_600), "lower": random.uniform(1_200, 1_500)}
    log = gearbox(seed, samples, up=planted["raise"], down=planted["lower"], driver=driver)
    return log, "gear", "rpm", planted, driver.events


def roll(seed, delay=(0, 0), samples=10_000):
    random, roller = Random(seed), Operator(delay, patience=4 + delay[1])
    planted = {"raise": -random.uniform(7, 14), "lower": random.uniform(7, 14)}
    log = cold_mill(seed, samples, thick=planted["lower"], thin=planted["raise"], roller=roller)
    return log, "roll_gap", "thickness_error", planted, roller.events


def untidy(seed):
    """Shuffled rows, 2% blanks in every column and noise on the gear."""
    (log, *rest), random = drive(seed), np.random.default_rng(seed)
    log["gear"] += random.normal(0, 0.02, len(log))
    return log.mask(random.random(log.shape) < 0.02).sample(frac=1, random_state=seed), *rest


def unrelated(seed):
    """The gears of one drive, beside the readings of another."""
    log, setting, column, _, events = drive(seed, samples=6_000)
    return gearbox(-seed - 10**6, len(log)).assign(gear=log["gear"]), setting, column, {}, events


CASES = {
    "gearbox": drive,
    "gearbox, untidy log": untidy,
    "gearbox, reacting in 3 samples": lambda seed: drive(seed, (3, 3)),
    "gearbox, reacting in 0 to 4": lambda seed: drive(seed, (0, 4)),
    "cold mill": roll,
    "cold mill, reacting in 1 to 3": lambda seed: roll(seed, (1, 3)),
    "no rule to find": unrelated,
}


def naive_f1(log, setting):
    log = log.sort_values(log.columns[0]).iloc[:, 1:].select_dtypes("number").ffill().bfill()
    moves = np.sign(np.diff(log[setting]))
    tree = DecisionTreeClassifier(max_leaf_nodes=16, random_state=0)
    advice = cross_val_predict(tree, log[:-1], moves, cv=KFold(5))
    return f1_score(moves, advice, labels=[-1, 1], average="micro")


def threshold_error(learned, column, planted):
    """Of the best supported rule for each action; 1 if there is none."""
    rules = sorted(learned.rules, key=lambda rule: rule.support)
    found = {r.action: c.value for r in rules for c in r.conditions if c.column == column}
    return max(abs(found.get(action, 0) / value - 1) for action, value in planted.items())


def accuracy(path, seeds):
    row("Log", "Events found", "F1: mean (worst)", "Worst threshold", "Rules", "Naive tree's F1")
    row(*["---"] * 6)
    for name, case in CASES.items():
        runs = []
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            log, setting, column, planted, events = case(seed)
            log.to_csv(path, index=False)
            learned = Project().rules(path, setting)
            off = threshold_error(learned, column, planted) if planted else np.nan
            found = (learned.events, events, learned.f1, off, len(learned.rules))
            runs.append((*found, naive_f1(log, setting)))
        found, events, f1, off, rules, naive = np.array(runs, float).T
        row(
            name,
            f"{found.sum():,.0f} of {events.sum():,.0f}",
            f"{f1.mean():.3f} ({f1.min():.3f})",
            "-" if np.isnan(off).all() else f"{off.max():.1%} off",
            f"{rules.mean():.1f}",
            f"{naive.mean():.3f}",
        )


def speed(path, samples):
    log, setting, *_ = drive(FIRST_SEED, samples=samples)
    log.to_csv(path, index=False)
    start = time.process_time()
    f1 = Project().rules(path, setting).f1
    middle = time.process_time()
    naive = naive_f1(pd.read_csv(path), setting)
    row("Samples", "rules: CPU s (F1)", "Naive tree, with no search: CPU s (F1)")
    row(*["---"] * 3)
    rest = time.process_time() - middle
    row(f"{samples:,}", f"{middle - start:.1f} ({f1:.3f})", f"{rest:.1f} ({naive:.3f})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--speed", type=int, metavar="SAMPLES", help="Time one log of this length.")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        speed(path, given.speed) if given.speed else accuracy(path, given.seeds)


if __name__ == "__main__":
    main()
