"""Recipes and their reviews as sections of a page."""

from collections.abc import Iterator

from lotcause.report.figures import BLUE, GREEN, GREY, Figure, Spec, axis, level
from lotcause.report.page import Headline, Note, Section
from lotcause.report.recipe_tables import (
    comparison_table,
    describe_given,
    recipe_table,
    settings_table,
)
from lotcause.report.wording import percent
from lotcause.schema.plant import Plant
from lotcause.schema.recipes import Advice, Review

_KEY = (
    "Brackets give a setting's operating window, and the range of nine results in ten. "
    "Settings that are not listed stay as they are today."
)
_MOST_FIGURES = 4


def advice_section(advice: Advice, plant: Plant, *, with_notes: bool = False) -> Section:
    title = f"Recipes for {given}" if (given := describe_given(advice.given())) else "Recipes"
    notes = [Note(note, "warning") for note in advice.notes if with_notes]
    if not advice.recipes:
        return Section.of(title, Note(advice.statement, "bad"), *notes)
    figures = _fronts if len(advice.goals.directions) > 1 else _outlooks
    drawn = list(figures(advice, plant))[:_MOST_FIGURES]
    return Section.of(title, advice.statement, *notes, *drawn, recipe_table(advice), _KEY)


def review_section(review: Review) -> Section:
    recipe = review.recipe
    given = describe_given(recipe.conditions)
    shares = (
        ("Predicted chance", recipe.chance),
        ("On target before", review.met_before),
        ("On target since", review.met_after),
        ("Followed it", review.followed / review.later if review.later else None),
    )
    return Section.of(
        f"Recipe {recipe.name}" + (f", for {given}" if given else ""),
        [Headline(label, percent(share)) for label, share in shares if share is not None],
        f"Adopted on {recipe.adopted_at:%Y-%m-%d}. {review.statement}",
        settings_table(review),
        comparison_table(review),
    )


def _outlooks(advice: Advice, plant: Plant) -> Iterator[Figure]:
    """Each recipe's range of results, above the results of recent batches."""
    for name in (name for name in advice.goals.names if name in advice.recipes[0].forecasts):
        labels = [f"Recipe {number}" for number in range(1, len(advice.recipes) + 1)]
        past = {"type": "histogram", "x": advice.past[name], "marker": {"color": GREY}}
        ranges = {
            **_placed(advice, name, "x"),
            **{"type": "scatter", "mode": "markers", "y": labels, "yaxis": "y2"},
            "marker": {"color": BLUE, "size": 9},
            "hovertemplate": "%{y}: %{x}<extra></extra>",
        }
        ends = [end for end in advice.goals.targets.get(name) or () if end is not None]
        lines = [level(end, "Target", GREEN, upright=True) | {"yref": "paper"} for end in ends]
        layout = {
            "xaxis": axis(name, plant.units.get(name)),
            "yaxis": axis("Recent batches", domain=[0, 0.62]),
            "yaxis2": {"domain": [0.68, 1], "range": [len(labels) - 0.5, -0.5]},
            "shapes": lines,
            "showlegend": False,
            "margin": {"t": 24},
        }
        about = f"The expected range of {name} with each recipe, and its recent results."
        yield Figure(about, [past | {"hoverinfo": "x+y"}, ranges], layout, height=320)


def _fronts(advice: Advice, plant: Plant) -> Iterator[Figure]:
    """The first goal against each of the others."""
    first, *others = advice.goals.directions
    for other in others:
        past: Spec = {"x": advice.past[other], "y": advice.past[first], "name": "Recent batches"}
        past |= {"mode": "markers", "marker": {"color": GREY, "size": 5}, "hoverinfo": "x+y"}
        front = {
            **_placed(advice, other, "x"),
            **_placed(advice, first, "y"),
            "name": "Pareto front",
            "mode": "markers+text" + ("+lines" if len(others) == 1 else ""),
            "text": [f"{number} " for number in range(1, len(advice.recipes) + 1)],
            "textposition": "top left",
            "marker": {"color": BLUE, "size": 9},
            "hovertemplate": "Recipe %{text}<br>%{x}, %{y}<extra></extra>",
        }
        layout = {
            f"{on}axis": axis(n, plant.units.get(n)) for on, n in (("x", other), ("y", first))
        }
        traces = [{"type": "scatter", **trace} for trace in (past, front)]
        yield Figure(f"The Pareto front of {first} against {other}.", traces, layout, height=420)


def _placed(advice: Advice, name: str, on: str) -> Spec:
    """Where the recipes lie on one axis, with bars for the range of a quality."""
    placed: Spec = {on: [recipe.outcome(name) for recipe in advice.recipes]}
    if forecasts := [r.forecasts[name] for r in advice.recipes if name in r.forecasts]:
        placed[f"error_{on}"] = {
            "array": [each.high - each.expected for each in forecasts],
            "arrayminus": [each.expected - each.low for each in forecasts],
            **{"color": BLUE, "thickness": 1.2, "width": 4},
        }
    return placed
