"""Adopting a recipe, and comparing the batches made since with those before."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import count
from typing import Any

import pandas as pd

from lotcause.errors import InputError
from lotcause.improve.recipes.product import aimed_at, latest, meets, part, share, under
from lotcause.inference.arrays import Mask
from lotcause.inference.derivation import in_order_of_time
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.plant import Quality
from lotcause.schema.recipes import Adopted, Advice, Comparison, Period, Review
from lotcause.schema.selection import span
from lotcause.spc.capability import Capability, CapabilityError, assess, compare

_FEWEST_LATER = 10
_MOST_BEFORE = 1000  # the latest, so that old practice does not stand for "before"
_GRACE = 0.25  # of a window's width, at each end: by design, one batch in twenty is just outside
_HELD = 0.02
_FOLLOWED = 0.5


def adopted(
    advice: Advice,
    number: int,
    history: BatchTable,
    name: str | None,
    taken: Collection[str],
    starts: str | date | None,
    now: datetime,
) -> Adopted:
    if not 1 <= number <= len(advice.recipes):
        found = counted(len(advice.recipes), "recipe")
        raise InputError(f"Recipe {number} cannot be adopted: the search found {found}.")
    name = (name or "").strip() or next(f"R{n}" for n in count(1) if f"R{n}" not in taken)
    if name in taken:
        raise InputError(f"A recipe {quoted(name)} is adopted already. Choose another name.")
    plant, recipe, starts_at = history.plant, advice.recipes[number - 1], None
    if starts and not plant.time:
        raise InputError("A recipe cannot start on a date: plant.toml names no `time`.")
    if starts:
        starts_at = span(starts, plant.timezone)[0].to_pydatetime()
    elif plant.time and pd.notna(last := history.column(plant.time).max()):
        starts_at = last.to_pydatetime() + timedelta(microseconds=1)
    aims = (quality.name for quality in plant.qualities if quality.name in advice.goals.names)
    targets = {quality: advice.goals.targets.get(quality) for quality in aims}
    settings = {name: recipe.settings[name] for name in advice.matter if name in recipe.settings}
    when = now, starts_at, len(history)
    return Adopted(name, *when, advice.product, targets, settings, recipe.windows, recipe.chance)


def review_all(recipes: Sequence[Adopted], history: BatchTable) -> list[Review]:
    """A recipe's batches end where those of a later one for the same product begin."""
    ordered = in_order_of_time(history)

    def since(recipe: Adopted) -> Mask:
        if recipe.starts_at and history.plant.time:
            return (ordered.column(history.plant.time) >= recipe.starts_at).to_numpy()
        return history.values.index.get_indexer(ordered.values.index) >= recipe.batches_before

    starts = list(map(since, recipes))
    reviews = []
    for recipe, started in zip(recipes, starts, strict=True):
        own = under(ordered, recipe.conditions)
        later = own & started
        for other, next_started in zip(recipes, starts, strict=True):
            if other.conditions == recipe.conditions and next_started.sum() < started.sum():
                later &= ~next_started
        before = part(ordered, latest(own & ~started, _MOST_BEFORE))
        reviews.append(_review(recipe, before, part(ordered, later)))
    return reviews


def _review(recipe: Adopted, before: BatchTable, after: BatchTable) -> Review:
    kept = pd.DataFrame({name: _kept_to(recipe, name, after) for name in recipe.settings})
    kept = kept.reindex(after.values.index)
    following = part(after, (kept.ne(0).all(axis=1) & kept.notna().any(axis=1)).to_numpy())
    comparisons, changes = [], {}
    for quality in aimed_at(before.plant, recipe.targets):
        (earlier, old), (since, _), (followed, new) = (
            _period(batches, quality) for batches in (before, after, following)
        )
        comparisons.append(Comparison(quality.name, earlier, since, followed))
        if old and new:
            changes[quality.name] = compare(old, new).verdict
    kept_to = {str(name): some for name in kept if (some := share(kept[name])) is not None}
    old_met, met = (share(meets(each, recipe.targets)) for each in (before, after))
    review = Review(
        recipe, "too early", "", len(after), len(following), kept_to, old_met, met, comparisons
    )
    return replace(review, **_verdict(review, changes))


def _verdict(review: Review, changes: dict[str, str]) -> dict[str, Any]:
    since = f"{counted(review.later, 'batch')} since it took effect"
    if review.later < _FEWEST_LATER:
        return {"verdict": "too early", "statement": f"With {since}, it is too early to judge."}
    text = f"Of {since}, {review.followed:,} followed it."
    if review.followed < _FOLLOWED * review.later:
        strayed = sorted(review.kept_to, key=review.kept_to.__getitem__)[:1]
        text += f" They strayed most in {listing(strayed)}." * len(strayed)
    if review.followed < _FEWEST_LATER:
        verdict = "not followed" if review.followed < _FOLLOWED * review.later else "too early"
        return {"verdict": verdict, "statement": f"{text} That is too few to judge it by."}
    for name, change in changes.items():
        told = "shows no clear change" if change == "no clear change" else f"is {change}"
        text += f" In those that followed it, the capability of {name} {told}."
    verdict = next((v for v in ("worse", "better") if v in changes.values()), "no clear change")
    return {"verdict": verdict if changes else "no capability", "statement": text}


def _kept_to(recipe: Adopted, name: str, batches: BatchTable) -> pd.Series:
    """1 or 0 for each batch, or a blank if the setting was not recorded."""
    column, aim = batches.column(name), recipe.settings[name]
    if isinstance(aim, str) or value_type(column) == "text":
        return column.eq(aim).astype(float).where(column.notna())
    low, high = recipe.windows.get(name, (aim, aim))
    # What was fixed has no window, so it gets the ordinary scatter of a setting that is held.
    grace = _GRACE * (high - low) or _HELD * abs(aim)
    return column.between(low - grace, high + grace).astype(float).where(column.notna())


def _period(batches: BatchTable, quality: Quality) -> tuple[Period, Capability | None]:
    results = batches.results(quality)
    judged = results["state"].eq("ok").where(results["state"].notna()).astype(float)
    mean = float(results["value"].mean()) if results["value"].count() else None
    period = Period(int(batches.column(quality.name).count()), share(judged), mean)
    try:
        limits = results["lower"], results["upper"]
        found = assess(results["value"], *limits, censored=batches.censored(quality.name))
    except CapabilityError:  # a verdict, no limits, or next to no values
        return period, None
    return replace(period, cpk=found.cpk and found.cpk.value, ppk=found.ppk.value), found
