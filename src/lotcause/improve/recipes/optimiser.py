"""From a history and some goals to a few recipes, or to the reason why there is none."""

import logging
import math
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lotcause.improve.recipes import remarks
from lotcause.improve.recipes.hazards import Hazards
from lotcause.improve.recipes.inputs import Inputs, gather_inputs
from lotcause.improve.recipes.levers import usual_value
from lotcause.improve.recipes.merit import Merit
from lotcause.improve.recipes.product import choose_product, meets, share
from lotcause.improve.recipes.record import borne_out
from lotcause.improve.recipes.response import FEWEST_RESULTS, Response, fit_response
from lotcause.improve.recipes.search import best_recipes, pareto_front, undominated
from lotcause.improve.recipes.space import Space
from lotcause.improve.recipes.trial import Trial
from lotcause.improve.recipes.windows import affordable_scatter, window
from lotcause.inference.arrays import Floats
from lotcause.inference.derivation import in_order_of_time
from lotcause.inference.drivers.features import Features
from lotcause.inference.screening import without_hindsight
from lotcause.learn.arrays import sample
from lotcause.learn.support import unseen_values
from lotcause.schema.batches import BatchTable
from lotcause.schema.recipes import Advice, Forecast, Goals, Recipe, Value

RECIPES, ON_A_FRONT = 3, 10
_SCENARIOS_TO_SEARCH, _SCENARIOS_TO_JUDGE = 64, 1000
_AS_GOOD = 0.05
_MOST_DRAWN = 600

log = logging.getLogger(__name__)


def optimise(
    history: BatchTable, goals: Goals, top: int | None = None, features: Features | None = None
) -> Advice:
    """`features` holds the drivers of the plant, which recipes keep out of."""
    # The matrices are small, and one thread adds them up in the same order on any machine.
    with threadpool_limits(1):
        screened = without_hindsight(history)
        product = choose_product(in_order_of_time(screened.history), goals)
        advice = Advice("too little history", "", goals, product.conditions)
        if (count := int(product.own.sum())) < FEWEST_RESULTS:
            return replace(advice, statement=remarks.too_few(count, "batch"))
        log.info("Telling incoming material from what follows the settings")
        inputs = gather_inputs(product, goals.fixed)
        advice = replace(advice, notes=[*screened.notes, *remarks.on_product(product)])
        return _advise(_with_today(advice, inputs), inputs, Hazards(features, inputs), top)


def _advise(advice: Advice, inputs: Inputs, hazards: Hazards, top: int | None) -> Advice:
    goals, batches = advice.goals, inputs.batches
    responses: dict[str, Response] = {}
    for quality in batches.plant.qualities:
        if quality.name in goals.names or quality.name in _others(inputs, goals):
            log.info("Learning how %s responds", quality.name)
            if response := fit_response(inputs, quality, hazards.inside(quality.name)):
                responses[quality.name] = response
            elif quality.name in goals.names:
                return replace(advice, statement=remarks.no_response(inputs, quality.name))
    if still := [name for name in goals.directions if name not in (*responses, *inputs.values)]:
        return replace(advice, statement=remarks.never_varied(still[0]))
    wanted = [name for name in responses if name in goals.names]
    movable = {name for name in wanted if name in goals.targets and hazards.settings(name)}
    stuck = {n: responses[n].share for n in wanted if not (responses[n].trust or n in movable)}
    if stuck and (stuck.keys() >= set(wanted) or stuck.keys() & goals.directions.keys()):
        return replace(advice, verdict="not predictable", statement=remarks.unpredictable(stuck))
    advice = replace(advice, verdict="out of reach")
    if unseen := _unseen(inputs, advice):
        return replace(advice, statement=remarks.outside_the_data(unseen))

    matter = {*goals.directions, *(name for each in responses.values() for name in each.inputs)}
    matter.update(*map(hazards.settings, responses))
    space = Space(inputs, goals, matter)
    log.info("Searching the settings")
    found = _search(inputs, responses, space, hazards, advice, top)
    if not found:
        is_forced = bool(goals.bounds or goals.fixed.keys() - advice.product.keys())
        statement = remarks.outside_the_data() if is_forced else remarks.too_sparse(space.names)
        return replace(advice, statement=statement)
    # A window on a setting that a controller moves, at today's set point, would only pin it.
    alone = {
        name
        for name in inputs.roles.controlled.keys() - {*goals.fixed, *goals.names}
        if all(recipe.settings.get(name) == advice.today.get(name) for recipe in found)
    }
    found = [
        replace(r, windows={n: w for n, w in r.windows.items() if n not in alone}) for r in found
    ]
    prescribed = [n for n in batches.plant.settings if n in {*space.names, *goals.fixed} - alone]
    drawn = batches.values.iloc[sample(inputs.recent, _MOST_DRAWN)]
    past = {name: drawn[name].tolist() for name in (*responses, *prescribed) if name in drawn}
    advice = replace(advice, matter=prescribed, past=past)
    best = found[0]
    if (missed := _missed(goals, best)) and (best.chance or 0) < remarks.WORTH_A_TRY:
        nearest = _nearest(inputs, responses, space, hazards, advice, missed[0], best)
        return replace(advice, statement=remarks.out_of_reach(missed, nearest))
    advice = replace(advice, verdict="found", recipes=found)
    notes = [*advice.notes, *remarks.on_recipes(advice, inputs, space, stuck)]
    notes += remarks.on_drivers(
        [own.driver for own in hazards.findings if own.driver.quality in responses]
    )
    return replace(advice, statement=remarks.summary(advice), notes=notes)


def _search(
    inputs: Inputs,
    responses: dict[str, Response],
    space: Space,
    hazards: Hazards,
    advice: Advice,
    top: int | None,
) -> list[Recipe]:
    goals = advice.goals
    units = {n: float(inputs.batches.column(n)[inputs.own].std()) or 1.0 for n in goals.directions}
    trial = Trial(inputs, responses, goals, space, hazards, _SCENARIOS_TO_SEARCH)
    merit = Merit(trial, units, advice.others_in_spec_today)
    # Fresh scenarios, since the search has favoured whatever did well in its own.
    judge = Trial(inputs, responses, goals, space, hazards, _SCENARIOS_TO_JUDGE)

    def gains(recipe: Recipe) -> list[float]:
        raised = [sign * recipe.outcome(name) for name, sign in goals.directions.items()]
        return raised or [recipe.chance or 0.0]

    if len(goals.directions) > 1:
        points = pareto_front(merit, len(goals.directions), top or ON_A_FRONT)
        front = [_recipe(point, judge, inputs, advice) for point in points]
        kept: list[int] = undominated(np.array(list(map(gains, front)))).tolist() if front else []
        return sorted((front[at] for at in kept), key=gains, reverse=True)
    found = [(_recipe(p, judge, inputs, advice), w) for p, w in best_recipes(merit, top or RECIPES)]
    # One that looks better than the best has paid for that in other qualities, or in change.
    fair = (r for r, w in found if w > found[0][1] - _AS_GOOD or gains(r) <= gains(found[0][0]))
    return sorted(fair, key=gains, reverse=True)


def _nearest(
    inputs: Inputs,
    responses: dict[str, Response],
    space: Space,
    hazards: Hazards,
    advice: Advice,
    missed: str,
    best: Recipe,
) -> Recipe:
    """Far from a target all chances are alike, so the quality itself is pushed towards it."""
    goals, window = advice.goals, advice.goals.targets[missed]
    assert window
    side = 1 if best.outcome(missed) < np.clip(best.outcome(missed), *window) else -1
    towards = replace(goals, targets={}, directions={missed: side}, chance=0.01)
    trial = Trial(inputs, responses, towards, space, hazards, _SCENARIOS_TO_SEARCH)
    unit = float(inputs.batches.column(missed)[inputs.own].std()) or 1.0
    if not (found := best_recipes(Merit(trial, {missed: unit}, None), 1)):
        return best
    pushed, aimed = (
        _recipe(
            found[0][0],
            Trial(inputs, responses, own, space, hazards, _SCENARIOS_TO_JUDGE),
            inputs,
            replace(advice, goals=own),
        )
        for own in (towards, goals)
    )
    return replace(pushed, chance=aimed.chance)


def _recipe(point: Floats, trial: Trial, inputs: Inputs, advice: Advice) -> Recipe:
    goals, space = advice.goals, trial.space
    scatter = affordable_scatter(trial, point)
    outlook = trial.run(point[None], scatter)
    loose = trial.run_at_todays_scatter(point[None], scatter)
    exact = trial.run(point[None], 0 * scatter)
    near = space.near(point)
    met = meets(inputs.batches, goals.targets)
    kept = borne_out(trial, inputs, met, near) if goals.targets else 1.0
    chance, if_loose, if_exact = (
        _chance(kept * each.chance) if goals.targets else None for each in (outlook, loose, exact)
    )
    settings, windows = _unmoved(inputs, advice), {}
    for lever, aim, deviation in zip(space.levers, point, scatter, strict=True):
        if lever.name in settings:
            settings[lever.name] = inputs.decoded(lever.name, aim)
        if lever.is_dial:
            windows[lever.name] = window(lever, aim, deviation, goals.bounds.get(lever.name))
    measured = [q.name for q in inputs.batches.plant.qualities if not q.bad]
    return Recipe(
        settings,
        windows,
        chance,
        if_loose,
        if_exact,
        _chance(outlook.others_in_spec) if trial.responses.keys() - goals.names else None,
        {n: _tidy(trial.forecast(n, outlook)) for n in trial.responses if n in measured},
        len(near),
        share(met.iloc[near]),
    )


def _with_today(advice: Advice, inputs: Inputs) -> Advice:
    goals, plant = advice.goals, inputs.batches.plant
    recent = replace(inputs.batches, values=inputs.batches.values.iloc[inputs.recent])
    today: dict[str, Value] = {}
    for name in (*plant.settings, *(q.name for q in plant.qualities if not q.bad)):
        if name in inputs.values and recent.column(name).count():
            today[name] = inputs.decoded(name, usual_value(inputs, name))
        elif len(seen := recent.column(name).dropna().sort_values().tolist()):
            today[name] = seen[len(seen) // 2]
    others = dict.fromkeys(_others(inputs, goals))
    return replace(
        advice,
        today=today,
        chance_today=share(meets(recent, goals.targets)),
        others_in_spec_today=share(meets(recent, others)),
    )


def _others(inputs: Inputs, goals: Goals) -> list[str]:
    """The qualities that have no goal, but a specification to stay in."""
    return [
        quality.name
        for quality in inputs.batches.plant.qualities
        if quality.name not in goals.names
        and inputs.batches.results(quality)["state"].iloc[inputs.recent].count()
    ]


def _unmoved(inputs: Inputs, advice: Advice) -> dict[str, Value]:
    """Today's settings, as far as what is fixed and the bounds allow."""
    goals, settings = advice.goals, {}
    for name in filter(advice.today.__contains__, inputs.batches.plant.settings):
        value = goals.fixed.get(name, advice.today[name])
        if name in goals.bounds and not isinstance(value, str):
            value = float(np.clip(value, *goals.bounds[name]))
        settings[name] = value
    return settings


def _unseen(inputs: Inputs, advice: Advice) -> list[str]:
    """What is fixed, or forced by bounds, where this product has never been."""
    forced = {n: v for n, v in _unmoved(inputs, advice).items() if v != advice.today[n]}
    row = pd.DataFrame([forced | dict(advice.goals.fixed)])
    past = inputs.batches.values[inputs.own].filter(row.columns)
    return [reason for _, reason in unseen_values(past, row)]


def _missed(goals: Goals, recipe: Recipe) -> list[str]:
    """The targets that even the expected result misses."""
    return [
        name
        for name, ends in goals.targets.items()
        if ends and recipe.outcome(name) != np.clip(recipe.outcome(name), *ends)
    ]


def _chance(chance: Floats) -> float:
    return round(min(float(chance[0]), 0.99), 2)  # no history shows more than that


def _tidy(forecast: Forecast) -> Forecast:
    """To the digits that its range warrants."""
    digits = 2 - math.floor(math.log10(forecast.high - forecast.low or 1))
    return Forecast(*(round(v, digits) for v in (forecast.expected, forecast.low, forecast.high)))
