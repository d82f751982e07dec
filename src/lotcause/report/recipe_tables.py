"""Recipes and their reviews as tables for people, in the terminal and on pages."""

from collections.abc import Callable, Mapping

from lotcause.report.wording import number, percent
from lotcause.schema.recipes import Advice, Recipe, Review, Value
from lotcause.schema.rows import Rows


def recipe_table(advice: Advice) -> Rows:
    """A column for each recipe, beside today's practice. A front has a row for each."""
    recipes, today = advice.recipes, advice.today
    rows: list[list[str]] = []

    def add(label: str, usual: str, cell: Callable[[Recipe], str]) -> None:
        if any(cells := list(map(cell, recipes))):
            rows.append([label, usual, *cells])

    def setting(name: str) -> None:
        add(
            name, _shown(today.get(name)), lambda r: _aim(r.settings.get(name), r.windows.get(name))
        )

    def quality(name: str) -> None:
        def cell(recipe: Recipe) -> str:
            forecast = recipe.forecasts[name]
            return _aim(forecast.expected, (forecast.low, forecast.high))

        add(name, _shown(today.get(name), 5), cell)

    for name in advice.matter:
        setting(name)
    for name in recipes[0].forecasts:
        quality(name)
    add("Chance", _share(advice.chance_today), lambda r: _share(r.chance))
    add("Chance at today's scatter", "", lambda r: _share(r.chance_at_todays_scatter))
    add("Chance if held exactly", "", lambda r: _share(r.chance_held_exactly))
    add("Others in spec", _share(advice.others_in_spec_today), lambda r: _share(r.others_in_spec))
    add("Past batches near", "", lambda r: f"{r.batches_near:,}")
    add("Of those, on target", "", lambda r: _share(r.met_near))
    table = [["", "Today", *(f"Recipe {n}" for n in range(1, len(recipes) + 1))], *rows]
    if len(advice.goals.directions) > 1:
        table = list(map(list, zip(*table, strict=True)))
    return Rows(table[0], table[1:])


def settings_table(review: Review) -> Rows:
    recipe = review.recipe
    rows = [
        [name, _aim(value, recipe.windows.get(name)), _share(review.kept_to.get(name))]
        for name, value in recipe.settings.items()
    ]
    return Rows(["Setting", "Recipe", "Later batches that kept to it"], rows)


def comparison_table(review: Review) -> Rows:
    rows = [
        [
            each.quality,
            *(label, f"{period.batches:,}", _share(period.met)),
            *(_shown(period.mean, 5), _index(period.cpk), _index(period.ppk)),
        ]
        for each in review.comparisons
        for label, period in (
            ("before", each.before),
            ("since", each.after),
            ("since, following it", each.following),
        )
        if period.batches
    ]
    return Rows(["Quality", "Made", "Batches", "On target", "Mean", "Cpk", "Ppk"], rows)


def describe_given(given: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {_shown(value)}" for name, value in given.items())


def _aim(value: Value | None, window: tuple[float, float] | None) -> str:
    wide = window and window[0] < window[1]
    return _shown(value) + (
        f" ({_shown(window[0])}..{_shown(window[1])})" if window and wide else ""
    )


def _shown(value: Value | None, digits: int = 7) -> str:
    return "" if value is None else value if isinstance(value, str) else number(value, digits)


def _share(share: float | None) -> str:
    return "" if share is None else percent(share)


def _index(index: float | None) -> str:
    return "" if index is None else f"{index:.2f}"
