"""Compares the families on one quality, and says what the winner is worth."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from lotcause.learn import explanation
from lotcause.learn.arrays import Indices
from lotcause.learn.budget import LEAST_SECONDS, Budget
from lotcause.learn.choice import Choice
from lotcause.learn.examples import Examples
from lotcause.learn.families import ALL, FAMILIES, FOREST, SCREENED, WEIGHTED_FOREST
from lotcause.learn.folds import FOLDS, grouped_folds
from lotcause.learn.scores import Yardstick, cautious_r2, gain, r2, score
from lotcause.learn.training import Training, repeatable
from lotcause.learn.validation import Trial, memoriser, resampled_groups, trial_for
from lotcause.schema.models import (
    MEAN,
    PRODUCT_MEANS,
    Blend,
    Candidate,
    Compared,
    HeldOut,
    QualityModel,
    Request,
    Validation,
)

log = logging.getLogger("lotcause")

_FEW_SETTINGS = 30
_OVERFITTED = 0.8  # held-out R² over training R², under which a family is tuned further


def compare(examples: Examples, request: Request) -> QualityModel:
    absent = {name: why for name, family in FAMILIES.items() if (why := family.absence())}
    with repeatable():  # after those imports, so that their threads are limited too
        return _compare(examples, request, absent)


def _compare(examples: Examples, request: Request, absent: dict[str, str]) -> QualityModel:
    budget, everything = Budget(request.budget), np.arange(len(examples))
    log.info("%s: preparing the folds", request.quality)
    validation, trial = trial_for(examples, budget)
    groups = resampled_groups(examples)[trial.rows]
    choice, tuned = _search(trial, budget, groups, absent, request.quality)

    log.info("%s: explaining the best model", request.quality)
    final, predicted = Training(examples, everything, budget), choice.winners_held_out()
    yardstick = Yardstick(trial, examples.products, groups)
    mean = PRODUCT_MEANS if final.prepare.products else MEAN
    compared = [_compared(mean, trial, None, groups, tuned)]
    compared += [_compared(family, trial, choice, groups, tuned) for family in choice.families]
    best = choice.winner(choice.all)
    blend = choice.blend(best, choice.all)
    if not (verdict := yardstick.verdict(predicted)):
        best, blend, predicted = mean, [], trial.usual
        by_products = final.prepare.products and compared[0].score.r2 > 0
        verdict = "products only" if by_products else "no better than the mean"

    together = bool(examples.groups.max() + 1 < len(examples))
    shuffled = trial
    if together or validation != "random":
        shuffled = Trial(examples, grouped_folds(everything), budget)
    claims = (r2(shuffled.actual, shuffled.predict(each)) for each in (blend, memoriser(budget)))
    factors = explanation.rank_factors(trial, final, blend, groups, budget)
    effects, product = explanation.effects(final, blend, factors)
    inputs = final.inputs(blend)
    ranked = examples.pass_fail and blend and np.ptp(trial.actual)
    figures, notes = (
        score(trial.actual, predicted, groups),
        [*_notes(examples, budget, validation, absent)],
    )
    if blend and (distinct := int(examples.groups.max()) + 1) < _FEW_SETTINGS:
        notes.append(
            f"{distinct} settings are few to test on, so R² is what to expect on new ones "
            f"within their range. Those held out gave {figures.r2:.2f}."
        )
        figures = replace(figures, r2=cautious_r2(trial.actual, predicted, groups))
    return QualityModel(
        request,
        best,
        blend,
        verdict,
        figures,
        shuffled_r2=max(claims),
        r2_within_products=yardstick.r2_within(predicted),
        auc=float(roc_auc_score(trial.actual, predicted)) if ranked else None,
        pass_fail=examples.pass_fail,
        validation=validation,
        batches=len(examples),
        distinct_settings=int(examples.repeats.max()) + 1,
        repeats_kept_together=together,
        compared=compared,
        inputs=inputs,
        screened_out=[name for name in examples.inputs.columns if name not in inputs],
        factors=factors,
        effects=effects,
        effects_for=product,
        held_out=HeldOut(
            examples.inputs.index[trial.rows].tolist(), trial.actual.tolist(), predicted.tolist()
        ),
        notes=notes,
        fingerprint=examples.fingerprint(),
    )


def _search(
    trial: Trial, budget: Budget, groups: Indices, absent: Iterable[str], quality: str
) -> tuple[Choice, set[str]]:
    """The grid search, and then tamer settings for the families that overfit, best first."""
    rows = max(len(training.examples) for training in trial.trainings)
    widths = {
        SCREENED: max(training.prepare.telling for training in trial.trainings),
        ALL: max(len(training.prepare.columns) for training in trial.trainings),
    }
    families = [family for name, family in FAMILIES.items() if name not in absent]
    candidates = budget.search(families, rows, widths)
    for done, candidate in enumerate(candidates):
        log.info("%s: %s (%d of %d)", quality, candidate.family, done + 1, len(candidates))
        trial.predict([(candidate, 1)])

    choice, left, tuned = Choice(trial, candidates, groups), budget.tuning_seconds, set()
    leaders = (choice.blend(family.name, choice.all) for family in families)
    for blend in sorted(leaders, key=lambda blend: trial.errors(blend).sum()):
        family, most = FAMILIES[blend[0][0].family], blend[0][0].most_rows
        cost = FOLDS * family.seconds(family.tamer, widths, min(rows, most))
        if cost <= left and _overfits(trial, blend):
            log.info("%s: tuning %s further", quality, family.name)
            candidates += family.candidates(family.tamer, most)
            left -= cost
            tuned |= {family.name, WEIGHTED_FOREST} if family.name == FOREST else {family.name}
    return Choice(trial, list(_with_weighted_forests(candidates)), groups), tuned


def _overfits(trial: Trial, blend: Blend) -> bool:
    """Judged within products, whose differences would lift both figures towards 1."""
    actual, predicted, usual = trial.on_training(blend)
    on_training = gain((predicted - actual) ** 2, (usual - actual) ** 2)
    return gain(trial.errors(blend), trial.errors([])) < _OVERFITTED * on_training


def _with_weighted_forests(candidates: list[Candidate]) -> Iterator[Candidate]:
    for candidate in candidates:
        yield candidate
        if candidate.family == FOREST:
            yield replace(candidate, family=WEIGHTED_FOREST)


def _compared(
    family: str, trial: Trial, choice: Choice | None, groups: Indices, tuned: set[str]
) -> Compared:
    blend = choice.blend(family, choice.all) if choice else []
    predicted = choice.held_out(family, choice.all) if choice else trial.usual
    tried = len(choice.grids.get(family, ())) if choice else 0
    on_training = r2(*trial.on_training(blend)[:2])
    figures = score(trial.actual, predicted, groups)
    return Compared(family, figures, on_training, blend, max(tried, 1), family in tuned)


def _notes(
    examples: Examples, budget: Budget, validation: Validation, absent: dict[str, str]
) -> Iterator[str]:
    for name, why in absent.items():
        yield f"The family {name} was left out: {why}."
    if budget.seconds < LEAST_SECONDS:
        yield f"The smallest search was run, and takes about {LEAST_SECONDS:g} s for each quality."
    if examples.times is not None and validation != "time order":
        yield "The batches have too few different times or settings to be tested in time order."
    if (distinct := examples.repeats.max() + 1) < FOLDS:
        yield (
            f"There are too few distinct settings to hold any out ({distinct}). The figures hold "
            "for repeats of those, and say nothing about other settings."
        )
