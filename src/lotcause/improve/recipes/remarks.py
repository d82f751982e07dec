"""What a search for recipes says in words: its answer, and what to know before acting on it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lotcause.improve.recipes.inputs import Inputs
from lotcause.improve.recipes.merit import SLIP
from lotcause.improve.recipes.product import Product
from lotcause.improve.recipes.response import FEWEST_RESULTS
from lotcause.improve.recipes.space import Space
from lotcause.schema.drivers import Driver
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.recipes import Advice, Recipe

WORTH_A_TRY = 0.25  # with less of a chance, a recipe that is not even expected on target is none
_NOTABLE = 0.1  # a difference in chance that is worth a remark


def too_few(count: int, what: str) -> str:
    return (
        f"There is too little history for a recipe: this product has {counted(count, what)}, "
        f"and at least {FEWEST_RESULTS} are needed."
    )


def no_response(inputs: Inputs, quality: str) -> str:
    if (count := int(inputs.batches.column(quality)[inputs.own].count())) < FEWEST_RESULTS:
        return too_few(count, f"{quoted(quality)} result")
    return never_varied(quality)


def never_varied(name: str) -> str:
    return f"There is no recipe: every batch has had the same {quoted(name)}."


def unpredictable(shares: Mapping[str, float]) -> str:
    return (
        f"The settings do not predict {listing(list(shares))}, so there is no recipe. In batches "
        f"held out from learning they account for {max(shares.values()):.0%} of the variation, "
        "which is too little to act on. What matters is unrecorded, is not a setting, or has not "
        "been varied enough: a designed trial would tell."
    )


def outside_the_data(reasons: Sequence[str] = ()) -> str:
    why = "; ".join(reasons) or "too few batches were made with such a combination"
    return f"What is fixed or bounded cannot be reached within the data: {why}. There is no recipe."


def too_sparse(settings: Sequence[str]) -> str:
    return (
        f"No combination of {listing(settings)} has been run often enough to recommend, so there "
        "is no recipe. Leave out of `settings` in plant.toml whatever only names a job."
    )


def out_of_reach(missed: Sequence[str], best: Recipe) -> str:
    nearest = " with ".join(f"{name} at {best.outcome(name):.12g}" for name in missed)
    chance = f"{best.chance:.0%}" if best.chance else "under 1%"
    return (
        "The target cannot be reached with settings like those of past batches. The nearest is "
        f"{nearest}, whose chance of meeting it is {chance}."
    )


def summary(advice: Advice) -> str:
    goals, best = advice.goals, advice.recipes[0]
    if len(goals.directions) > 1 and len(advice.recipes) > 1:
        return (
            f"The goals conflict. Each of these {len(advice.recipes)} recipes is on the Pareto "
            "front: none betters another in every goal."
        )
    parts = [
        f"has {name} at {best.outcome(name):.12g}, against {advice.today[name]:g} today"
        for name in goals.directions
        if name in advice.today
    ]
    if best.chance is not None:
        today = "" if advice.chance_today is None else f", against {advice.chance_today:.0%} today"
        parts.append(f"has a chance of {best.chance:.0%} of meeting the target{today}")
    is_unmoved = all(best.settings.get(name) == advice.today.get(name) for name in advice.matter)
    if is_unmoved and not goals.directions:
        return f"No other aims do better than today's. Held steady at them, recipe 1 {parts[0]}."
    return f"Recipe 1 {', and '.join(parts)}."


def on_product(product: Product) -> list[str]:
    if not product.chosen:
        return []
    chosen = ", ".join(f"{kind}={product.conditions[kind]}" for kind in product.chosen)
    return [f"Products differ too much for one recipe, so this is for {chosen}. --where chooses."]


def on_recipes(
    advice: Advice, inputs: Inputs, space: Space, stuck: Mapping[str, float]
) -> Iterator[str]:
    if stuck:
        yield f"The settings do not predict {listing(list(stuck))}: no recipe does better there."
    yield from _on_chances(advice)
    yield from _on_specifications(advice, inputs)
    goals, roles = advice.goals, inputs.roles
    if controlled := [name for name in space.names if name in roles.controlled]:
        yield (
            f"A controller or an operator moves {listing(controlled, 3)} within the batch "
            f"({quoted(controlled[0])} follows {quoted(roles.controlled[controlled[0]])}). Leave "
            "those corrections as they are: a recipe counts on them, and gives set points alone."
        )
    for name, reading in roles.adjusted.items():
        if name in space.names and reading not in goals.fixed:
            yield (
                f"{quoted(name)} has been adjusted to {quoted(reading)}, and the recipe holds it "
                f"steady. For a recipe that suits the material, give --fix {reading}=VALUE."
            )
    dials = [lever for lever in space.levers if lever.is_dial and lever.name not in goals.bounds]
    best = advice.recipes[0].settings
    if edge := [d.name for d in dials if d.today != best[d.name] in (d.low, d.high)]:
        yield (
            f"Recipe 1 takes {listing(edge)} to the edge of past practice. Use --fix or --bound "
            "for whatever is not free to move."
        )


def on_drivers(drivers: Sequence[Driver]) -> Iterator[str]:
    for driver in drivers:
        if driver.rank:
            yield (
                f"{driver.rate:.0%} of batches fail {quoted(driver.quality)} where {driver.rule}. "
                "The chances and windows allow for that."
            )


def _on_chances(advice: Advice) -> Iterator[str]:
    best, goals = advice.recipes[0], advice.goals
    if best.chance is None or best.chance_at_todays_scatter is None:
        return
    least = min(recipe.chance or 0 for recipe in advice.recipes)
    if goals.directions and least < goals.chance - 0.015:
        yield f"The chance of {goals.chance:.0%} cannot be reached, so a recipe has {least:.0%}."
    elif best.chance < WORTH_A_TRY:
        yield "The target cannot be reached reliably: results scatter too widely for its window."
    elif best.chance < 0.5:
        yield "Even the best recipe misses the target in most batches."
    if not goals.directions and best.chance <= (advice.chance_today or 0) + 0.02:
        yield "No recipe is clearly better than today's practice."
    elif best.chance - best.chance_at_todays_scatter >= _NOTABLE:
        yield (
            "The chance rests on keeping to the windows. If the settings scatter as widely as "
            f"they do today, that of recipe 1 is {best.chance_at_todays_scatter:.0%}."
        )


def _on_specifications(advice: Advice, inputs: Inputs) -> Iterator[str]:
    today = advice.others_in_spec_today or 0
    for number, recipe in enumerate(advice.recipes, 1):
        if recipe.others_in_spec is not None and recipe.others_in_spec < today - SLIP:
            yield (
                f"With recipe {number} the other qualities will not stay in specification: "
                f"{recipe.others_in_spec:.0%} of batches will, against {today:.0%} today."
            )
    for quality in inputs.batches.plant.qualities:
        if (name := quality.name) in advice.goals.names and not quality.bad:
            limits = inputs.batches.results(quality).iloc[inputs.recent]
            expected = np.array([recipe.outcome(name) for recipe in advice.recipes])
            outside = (expected < limits["lower"].min()) | (expected > limits["upper"].max())
            if numbers := (np.flatnonzero(outside) + 1).tolist():
                yield f"{quoted(name)} leaves its own specification with recipe {listing(numbers)}."
