"""Recipes in closed loop: learn from a simulated reactor, then make batches afresh with the advice.

Each run has its own variant of the reactor, history and target. The peer is a stock forest on
all parameters, asked for the settings whose prediction is nearest the target's middle, with the
readings at their medians. With --large, it times a plant of 100,000 batches and 100 settings.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks.scoring import row
from lotcause.improve.recipes.levers import WINDOW_SPREADS
from lotcause.improve.recipes.optimiser import optimise
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Plant
from lotcause.schema.recipes import Goals
from lotcause.simulate.process import simulate
from lotcause.simulate.reactor import polymer_reactor

FRESH = 2000


def made_afresh(process, product, seed, aims=None, scatter=None):
    process = process.holding(aims or {}, scatter or {})
    made = simulate(process, FRESH, seed=seed).table.values
    return made[made["product"] == product]


def followed(advice, recipe):
    """The aims of a recipe, and the scatter that its windows allow."""
    aims = {name: recipe.settings[name] for name in advice.matter}
    return aims, {n: (high - low) / 2 / WINDOW_SPREADS for n, (low, high) in recipe.windows.items()}


def forest_recipe(history, product, middle):
    plant, rng = history.plant, np.random.default_rng(0)
    own = history.values[history.values["product"] == product]
    inputs = pd.get_dummies(own[list(plant.parameters)])
    forest = RandomForestRegressor(random_state=0).fit(inputs, own["viscosity"])
    tried = pd.DataFrame({name: rng.choice(own[name].dropna(), 3000) for name in plant.settings})
    asked = pd.get_dummies(tried).reindex(columns=inputs.columns).fillna(inputs.median())
    return tried.iloc[np.abs(forest.predict(asked) - middle).argmin()].to_dict()


def closed_loop(seed, batches):
    rng, process = np.random.default_rng(seed), polymer_reactor(seed)
    history = simulate(process, batches, seed=seed, blanks=0.01).table
    product = rng.choice(list(process.conditions["product"]))
    before = made_afresh(process, product, seed + 1)
    middle = before["viscosity"].median() * rng.uniform(0.85, 1.2)
    window = 0.95 * middle, 1.05 * middle

    def hits(*held):
        return made_afresh(process, product, seed + 2, *held)["viscosity"].between(*window).mean()

    started = time.process_time()
    advice = optimise(history, Goals({"viscosity": window}, fixed={"product": product}))
    found = {"seconds": time.process_time() - started, "before": hits()}
    if advice.recipes:
        aims, scatter = followed(advice, best := advice.recipes[0])
        peer = forest_recipe(history, product, middle)
        found |= {"predicted": best.chance, "observed": hits(aims, scatter)}
        found |= {"predicted loose": best.chance_at_todays_scatter, "loose": hits(aims)}
        found |= {"peer": hits(peer, scatter), "idle": bool({"crew", "stir_speed"} & set(aims))}
    return found


def plain_history(settings, results):
    values = pd.DataFrame(settings).add_prefix("x")
    step = {"name": "make", "settings": list(values)}
    plant = Plant(name="plain", batch="id", steps=[step], qualities=[{"name": "y"}])
    return BatchTable(plant, values.assign(y=results))


def false_recipes(seeds, drifting):
    """Ten settings that have no effect. They and the quality are noise, or wander at random."""
    found = 0
    for seed in seeds:
        noise = np.random.default_rng(seed).normal(size=(300, 12))
        series = noise.cumsum(axis=0) if drifting else noise
        history = plain_history(series[:, :10], results := series[:, 10] + noise[:, 11])
        found += bool(optimise(history, Goals({"y": (np.median(results), None)})).recipes)
    return found


def large_plant(batches=100_000, settings=100):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(batches, settings))

    def make(x):
        signal = 100 + x[:, :12] @ np.linspace(4, 1, 12) - 2 * x[:, 12] ** 2 + x[:, 0] * x[:, 1]
        return signal + rng.normal(0, 2, len(x))

    history = plain_history(values, make(values))
    started = time.process_time()
    advice = optimise(history, Goals({"y": (106, 114)}))
    seconds, (aims, scatter) = time.process_time() - started, followed(advice, advice.recipes[0])
    again = history.values[:FRESH].assign(
        **{n: rng.normal(aims[n], scatter[n], FRESH) for n in aims}
    )
    observed = pd.Series(make(again.to_numpy())).between(106, 114).mean()
    print(f"{seconds:.1f} CPU-seconds. {len(aims)} settings are prescribed, and 13 matter.")
    print(f"{advice.statement} Observed: {observed:.0%}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--first-seed", type=int, default=8000)
    parser.add_argument("--large", action="store_true")
    asked = parser.parse_args()
    if asked.large:
        large_plant()
        return
    headings = ["History", "With a recipe", "Hits before", "Predicted", "Observed", "Mean miss"]
    headings += ["Doubled", "At today's scatter: predicted", "observed", "Forest"]
    row(*headings, "Idle settings named", "CPU-seconds")
    row(*["---"] * (len(headings) + 2))
    for batches in (150, 1200):
        seeds = range(asked.first_seed, asked.first_seed + 10 * asked.runs, 10)
        runs = pd.DataFrame([closed_loop(seed + batches, batches) for seed in seeds]).dropna()
        runs["miss"] = (runs["predicted"] - runs["observed"]).abs()
        gains = runs["observed"] / runs["before"]
        shares = runs.drop(columns="idle").mean().map("{:.0%}".format)
        row(
            *(batches, f"{len(runs)} of {asked.runs}"),
            *shares[["before", "predicted", "observed", "miss"]],
            f"in {(gains >= 2).sum()}; least {gains.min():.1f} times",
            *shares[["predicted loose", "loose", "peer"]],
            *(f"in {runs['idle'].sum()}", f"{runs['seconds'].mean():.1f}"),
        )
    seeds = range(asked.first_seed, asked.first_seed + 30)
    for kind, drifting in (("noise", False), ("drift", True)):
        print(f"Recipes from {kind} alone: {false_recipes(seeds, drifting)} of {len(seeds)}")


if __name__ == "__main__":
    main()
