"""Which factors a model leans on, and how its prediction moves with each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lotcause.learn.arrays import Floats, Indices, sample
from lotcause.learn.bootstrap import interval
from lotcause.learn.budget import Budget
from lotcause.learn.preparation import Column, Prepared
from lotcause.learn.training import Training
from lotcause.learn.validation import Trial
from lotcause.schema.models import Blend, Effect, Factor

_MOST_SWAPS = 20
_EFFECTS, _STEPS, _AVERAGED = 6, 21, 60


def rank_factors(
    trial: Trial, final: Training, blend: Blend, groups: Indices, budget: Budget
) -> list[Factor]:
    """By the held-out error that comes of giving batches the factor's value in other batches."""
    examples = final.examples
    if not (names := [name for name in final.inputs(blend) if name not in final.prepare.products]):
        return []
    most = budget.swapped_rows(len(names))
    rng, rises, scored = np.random.default_rng(0), [], []
    for fold, (training, test) in enumerate(zip(trial.trainings, trial.tests, strict=True)):
        rows = np.repeat(np.arange(len(test.x)), _MOST_SWAPS)
        rows = rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
        places = np.flatnonzero(trial.folds == fold)[rows]
        others = rng.choice(training.prepare.training.x, len(rows))
        swapped = [
            np.where([c.source == name for c in training.prepare.columns], others, test.x[rows])
            for name in names
        ]
        batches = Prepared(np.vstack(swapped), np.tile(test.usual[rows], len(names)))
        predicted = training.predict(blend, batches).reshape(len(names), -1)
        rises.append((predicted - trial.actual[places]) ** 2 - trial.errors(blend)[places])
        scored.append(places)
    places = np.concatenate(scored)
    # A value from another batch is twice as wrong, in the square, as knowing none.
    before = np.full(len(places), 2 * trial.errors([]).mean())
    roles = dict.fromkeys(examples.settings, "setting")
    roles |= dict.fromkeys(examples.conditions, "condition")
    factors = [
        Factor(
            name,
            roles.get(name, "reading"),
            float(rise.sum() / before.sum()),
            interval(np.divide, np.column_stack([rise, before]), groups[places]),
            _correlation(final, name),
        )
        for name, rise in zip(names, np.hstack(rises), strict=True)
    ]
    return sorted(factors, key=lambda factor: -factor.importance)


def effects(final: Training, blend: Blend, factors: Sequence[Factor]) -> tuple[list[Effect], str]:
    """Partial dependence on the leading factors, and the product that it holds for.

    One product is taken, since another's values would carry its batches far outside the data.
    """
    inputs, products, product = final.examples.inputs, final.examples.products, ""
    if final.prepare.products:
        inputs = inputs[products == np.bincount(products).argmax()]
        product = ", ".join(
            f"{n} {inputs[n].fillna('blank').iloc[0]}" for n in final.prepare.products
        )
    found = []
    for factor in factors[:_EFFECTS]:
        if factor.importance > 0 and len(values := _steps(inputs[factor.name].dropna())) > 1:
            rows = sample(np.arange(len(inputs)), _AVERAGED)
            moved = inputs.iloc[np.tile(rows, len(values))].copy()
            moved[factor.name] = np.repeat(values, len(rows))
            predicted = final.predict(blend, final.prepare(moved)).reshape(len(values), -1)
            if np.ptp(means := predicted.mean(axis=1)):  # else only its being blank counts
                found.append(Effect(factor.name, values.tolist(), means.tolist()))
    return found, product


def _steps(cells: pd.Series) -> Floats:
    if cells.empty or not pd.api.types.is_numeric_dtype(cells):
        return np.sort(cells.value_counts().index[:_STEPS].to_numpy(dtype=str))
    if cells.nunique() <= _STEPS:
        return np.unique(cells)
    return np.unique(
        np.linspace(cells.quantile(0.01, "higher"), cells.quantile(0.99, "lower"), _STEPS)
    )


def _correlation(final: Training, name: str) -> float | None:
    if Column(name) not in final.prepare.columns:
        return None
    x, usual = final.prepare.training
    column = x[:, final.prepare.columns.index(Column(name))]
    return float(np.corrcoef(column, final.examples.actual - usual)[0, 1])
