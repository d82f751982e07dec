"""`model` and `predict` on batches that they never saw, beside a stock scikit-learn grid search.

FOLDER holds concrete/Concrete_Data.xls and welds/ebw_data.csv. The other plants are simulated.
"""

import argparse
import logging
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from benchmarks.scoring import header, row
from lotcause.ingestion.plain_table import PlainTable
from lotcause.learn.comparison import compare
from lotcause.learn.examples import Examples
from lotcause.learn.folds import repeats
from lotcause.learn.prediction import Predictor
from lotcause.schema.models import COVERAGE, Request

FIRST_SEED = 7200
STOCK_GRID = [
    {"model": [Ridge()], "model__alpha": [0.1, 10]},
    {"model": [RandomForestRegressor(random_state=0)]},
    {"model": [HistGradientBoostingRegressor(random_state=0)], "model__max_leaf_nodes": [8, 31]},
    {"model": [SVR()], "model__C": [1, 100]},
]


def fit(x, y):
    examples = Examples(x.rename(index=str), y.to_numpy(), [], list(x))
    return compare(examples, Request("y")), examples


def contest(x, y, train, test):
    """A row for each tested batch, with both methods' predictions, claims and CPU times."""
    started = time.process_time()
    model, examples = fit(x.iloc[train], y.iloc[train])
    between = time.process_time()
    pipeline = Pipeline([("scale", StandardScaler()), ("model", Ridge())])
    peer = GridSearchCV(pipeline, STOCK_GRID, cv=KFold(shuffle=True, random_state=0))
    peer.fit(x.iloc[train], y.iloc[train])
    ratio = (between - started) / (time.process_time() - between)
    found = Predictor(model, examples).predict(x.iloc[test], [None] * len(test), COVERAGE)
    return pd.DataFrame(map(vars, found)).assign(
        actual=y.iloc[test].to_numpy(),
        claimed=model.score.r2,
        peer=peer.predict(x.iloc[test]),
        peer_claimed=peer.best_score_,
        ratio=ratio,
    )


def held_out(path, quality, inputs, seed, folds):
    """Whole settings are held out, a fifth at a time."""
    table = PlainTable(path, [])
    frame = table.read(numbers=table.names)
    x, y = frame.iloc[:, :inputs], frame.iloc[:, quality]
    splits = list(GroupKFold(shuffle=True, random_state=seed).split(x, groups=repeats(x)))
    return pd.concat(contest(x, y, *split) for split in splits[:folds])


def simulated(seed, noise_of):
    """A slope, a peak and a pair that act together, among twelve settings."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(3600, 12))).add_prefix("x")
    law = 2 * x.x0 + 4 * np.exp(-(x.x1**2)) + x.x2 * np.tanh(x.x3)
    spread, shape = noise_of(x, law, rng)
    found = contest(x, law + spread * shape, np.arange(600), np.arange(600, len(x)))
    return found.assign(noisy=(spread > spread.median()).to_numpy()[600:])


def noise_with_a_setting(x, law, rng):
    return 0.6 * np.exp(0.7 * x.x4), rng.normal(size=len(x))


def skewed_noise_with_the_level(x, law, rng):
    return 0.6 * np.exp(0.2 * (law - 2)), rng.exponential(size=len(x)) - 1


def report(name, runs):
    every = pd.concat(runs, ignore_index=True)
    covered = every.actual.between(every.lower, every.upper)
    halves = covered.groupby(every.noisy).mean() if "noisy" in every else ()
    figures = [every.claimed.mean(), np.mean([r2_score(r.actual, r.predicted) for r in runs])]
    inside = every[every.outside == 0]
    figures.append(1 - ((inside.predicted - inside.actual) ** 2).mean() / every.actual.var())
    figures += [every.peer_claimed.mean(), np.mean([r2_score(r.actual, r.peer) for r in runs])]
    row(
        name,
        *(f"{figure:.3f}" for figure in figures),
        f"{covered.mean():.1%}",
        ", ".join(f"{half:.1%}" for half in halves),
        f"{every.outside.mean():.1%}",
        f"{every.ratio.mean():.2f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=1)
    asked, runs, fooled = parser.parse_args(), defaultdict(list), []
    logging.disable(logging.WARNING)
    for seed in range(FIRST_SEED, FIRST_SEED + asked.seeds):
        if asked.folder:
            concrete = asked.folder / "concrete" / "Concrete_Data.xls"
            runs["concrete"].append(held_out(concrete, 8, 8, seed, folds=1))
            runs["welds, depth"].append(
                held_out(asked.folder / "welds" / "ebw_data.csv", 4, 4, seed, 5)
            )
        for noise_of in (noise_with_a_setting, skewed_noise_with_the_level):
            runs[noise_of.__name__.replace("_", " ")].append(simulated(seed, noise_of))
        for shape in ((30, 5), (60, 300), (200, 20)):
            x = pd.DataFrame(np.random.default_rng(seed).normal(size=shape)).add_prefix("x")
            fooled.append(bool(fit(x.drop(columns="x0"), x.x0)[0].blend))
    headings = ["Data", "R² claimed", "R² on new", "Unflagged", "Peer claimed", "Peer on new"]
    headings.append("Covered")
    header(*headings, "Quiet half, noisy half", "Flagged", "CPU time over peer's")
    for name, results in runs.items():
        report(name, results)
    print(f"\nA model was kept for {sum(fooled)} of {len(fooled)} plants of pure noise.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
