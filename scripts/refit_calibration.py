"""Refits every weight in src/lotcause/inference/calibration.json on simulated plants.

It then reports the calibration error on kinds of plant that a fit has not seen, and what each
feature is worth there. Run it after any change to the tracer. It takes about 20 minutes.
"""

import argparse
import json
import logging
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from lotcause.inference import calibration
from lotcause.inference.attribution import SUREST, parts_of
from lotcause.inference.calibration import WEIGHTS
from lotcause.inference.contributions import Contributions
from lotcause.inference.defect_kinds import defect_kinds
from lotcause.inference.evaluation import calibration_error, forecasts
from lotcause.inference.signs import Signs, signs_of
from lotcause.inference.tracing import Tracer
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.simulate.cases import CASES, as_verdicts, pure_noise
from lotcause.simulate.lures import LURES
from lotcause.simulate.situations import SITUATIONS, staged


def faint_cliff(shop):
    """Too faint to be established every time, so that some leads are true."""
    heat = shop.number("heat", "react", "readings")
    shop.harm((heat > 1.3) & shop.rarely(150 / shop.size), "heat")


# "new grade" keeps the truth of only a few of its defects.
KINDS = {name: make for name, make in (CASES | SITUATIONS | LURES).items() if name != "new grade"}
KINDS |= {
    "pure noise": pure_noise,
    "faint cliff": lambda seed: staged(faint_cliff, seed),
    "line, pass or fail": lambda seed: as_verdicts(CASES["line"](seed)),
    "two faults, pass or fail": lambda seed: as_verdicts(CASES["two faults"](seed)),
}
FOLDS = 4
CANDIDATES = 7  # variables of each defect, the strongest first
MOST_DEFECTS = 150  # of each plant
RIDGE = 0.01
RATES = np.array([0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.85, 0.92, 0.96, 0.98, 0.99])


@dataclass
class Sample:
    """Defects whose probabilities come from the signs alone, and the causes that were planted."""

    signs: Signs
    planted: np.ndarray


class Plant:
    def __init__(self, kind, seed):
        simulation = KINDS[kind](seed)
        self.kind, self.truth, self.tracer = kind, simulation.truth, Tracer(simulation.table)
        batches = np.unique([found.batch for found in self.tracer.diagnose()])
        chosen = np.random.default_rng(0).permutation(batches)[:MOST_DEFECTS]
        self.batches = self.tracer.history.values.index.intersection(chosen)
        self.samples = list(self._samples())

    def diagnose(self):
        return self.tracer.diagnose(self.batches)

    def _samples(self):
        history, network = self.tracer.history, self.tracer.network
        final = {(found.batch, found.quality): found.causes for found in self.diagnose()}
        for quality in history.plant.qualities:
            kinds = defect_kinds(history, quality, history.results(quality)["state"])
            for kind, failed in kinds.items() if quality.name in network.outcomes else ():
                rows = np.flatnonzero(failed & history.values.index.isin(self.batches))
                for part in parts_of(network, rows):
                    yield self._sample(quality.name, kind, part, final)

    def _sample(self, quality, kind, rows, final):
        network = self.tracer.network
        names = np.array([*(variable.name for variable in network.variables), UNEXPLAINED])
        outcome, sides = network.outcomes[quality].of_kind(kind), -1.0 if kind == "low" else 1.0
        parts = Contributions(network, outcome, rows)
        signs = signs_of(
            outcome, parts, np.full(len(rows), sides), np.zeros((len(names), len(rows)))
        )
        defects = [(batch, quality) for batch in self.tracer.history.values.index[rows]]
        given = np.array([np.isin(names, [c.name for c in final[d]]) for d in defects], float).T
        for column, defect in zip(given.T, defects, strict=True):
            listed = {cause.name: cause.probability for cause in final[defect]}
            column[column > 0] = [listed[name] for name in names[column > 0]]
        is_final = np.abs(SUREST * parts.now.averaged(signs.chances().probability) - given) < 0.1
        columns = np.flatnonzero(is_final.all(axis=0))
        planted = np.array([np.isin(names, [*self.truth.get(d, ())]) for d in defects]).T[
            :, columns
        ]
        columns *= parts.now.copies
        strength = np.abs(signs.sudden) + np.abs(signs.slow)
        strength *= np.maximum(signs.disturbed, signs.shifted) + 0.1
        strength[-1] = -1
        kept = np.argsort(-strength[:, columns], axis=0)[[*range(CANDIDATES), -1]]
        matrices = (signs.disturbed, signs.shifted, signs.sudden, signs.slow, signs.drift)
        pruned = (np.take_along_axis(own[:, columns], kept, 0) for own in matrices)
        return Sample(
            type(signs)(*pruned, signs.accounted[columns]), np.take_along_axis(planted, kept, 0)
        )


def log_loss(chance, planted):
    return -np.log(np.where(planted, chance, 1 - chance).clip(0.002))


def signs_loss(plants):
    """A function that gives the log loss under the weights of the moment."""
    by_type = {}
    for sample in (sample for plant in plants for sample in plant.samples):
        by_type.setdefault(type(sample.signs), []).append(sample)
    pooled = [
        Sample(
            kind(*(np.hstack([getattr(s.signs, f.name) for s in own]) for f in fields(Signs))),
            np.hstack([sample.planted for sample in own]),
        )
        for kind, own in by_type.items()
    ]
    return lambda: sum(
        log_loss(SUREST * own.signs.chances().probability, own.planted).sum() for own in pooled
    )


def features():
    return [(model, name) for model, own in WEIGHTS.items() if len(own) > 1 for name in own]


def fit_features(plants, without=None):
    loss, free = signs_loss(plants), [key for key in features() if key != without]

    def penalised(values):
        for (model, name), value in zip(free, values, strict=True):
            WEIGHTS[model][name] = float(value)
        return loss() + RIDGE * values @ values

    if without:
        WEIGHTS[without[0]][without[1]] = 0.0
        free = [key for key in free if key[0] == without[0]]
    start = [WEIGHTS[model][name] for model, name in free]
    penalised(minimize(penalised, start, method="BFGS", options={"gtol": 0.3, "eps": 1e-5}).x)


def rate_losses(plants, model):
    """Plants by RATES: the log loss of whole diagnoses, for a model that has no features."""
    weights, losses = WEIGHTS[model], np.zeros((len(plants), len(RATES)))
    kept = weights["intercept"]

    def loss(plant, rate):
        weights["intercept"] = float(np.log(rate / (1 - rate)))
        diagnoses = plant.diagnose()
        missed = sum(
            len(plant.truth.get((d.batch, d.quality), set()) - {c.name for c in d.causes})
            for d in diagnoses
        )
        listed = forecasts(diagnoses, plant.truth, top=None)
        return log_loss(*np.array(listed).T).sum() + missed * log_loss(0, True) if listed else 0

    for plant, row in zip(plants, losses, strict=True):
        if abs(loss(plant, RATES[0]) - loss(plant, RATES[-1])) > 0.5:
            row[:] = [loss(plant, rate) for rate in RATES]
    weights["intercept"] = kept
    return losses


def fit_rates(losses, chosen):
    for model, own in losses.items():
        if own[chosen].any():
            rate = RATES[own[chosen].sum(axis=0).argmin()]
            WEIGHTS[model]["intercept"] = float(np.log(rate / (1 - rate)))


def restore(weights):
    for model, own in json.loads(weights).items():
        WEIGHTS[model].update(own)


def report(plants, losses):
    fitted, worth = json.dumps(WEIGHTS), dict.fromkeys(features(), 0.0)
    print("| Kind, left out of the fit | First causes | Calibration error |\n|---|---|---|")
    for fold in range(FOLDS):
        kinds = list(KINDS)[fold::FOLDS]
        seen = np.array([plant.kind not in kinds for plant in plants])
        training, left_out = (np.array(plants)[own].tolist() for own in (seen, ~seen))
        fit_features(training)
        fit_rates(losses, seen)
        for kind in kinds:
            own = (plant for plant in left_out if plant.kind == kind)
            first = [row for plant in own for row in forecasts(plant.diagnose(), plant.truth)]
            print(f"| {kind} | {len(first)} | {calibration_error(first):.3f} |", flush=True)
        whole, loss = json.dumps(WEIGHTS), signs_loss(left_out)
        for key in (key for key in worth if key[1] != "intercept"):
            worth[key] -= loss()
            fit_features(training, without=key)
            worth[key] += loss()
            restore(whole)
        restore(fitted)
    print("\n| Model | Feature | Weight | Log loss saved on kinds left out |\n|---|---|---|---|")
    for (model, name), saved in worth.items():
        if name != "intercept":
            print(f"| {model} | {name} | {WEIGHTS[model][name]:.2f} | {saved:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6, help="plants of each kind")
    seeds = range(parser.parse_args().seeds)
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    plants = [Plant(kind, seed) for kind in KINDS for seed in seeds]
    fit_features(plants)
    losses = {model: rate_losses(plants, model) for model, own in WEIGHTS.items() if len(own) == 1}
    fit_rates(losses, slice(None))
    rounded = {model: {n: round(w, 2) for n, w in own.items()} for model, own in WEIGHTS.items()}
    target = Path(calibration.__file__).with_suffix(".json")
    target.write_text(json.dumps(rounded, indent=2) + "\n", encoding="utf-8")
    report(plants, losses)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
