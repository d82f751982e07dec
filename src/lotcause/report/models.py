"""The card of a quality model: its figures, its rivals, its factors and their effects."""

import numpy as np

from lotcause.learn.arrays import sample
from lotcause.report import model_wording as wording
from lotcause.report.figures import BLUE, GREY, ORANGE, Figure, Spec, axis, named_axis, shortened
from lotcause.report.page import Headline, Section, Tone
from lotcause.schema.models import Effect, QualityModel
from lotcause.schema.plant import Plant

CHANCE = "Chance of failing"
_MOST_POINTS = 1_000
_BINS = 10


def model_section(model: QualityModel, plant: Plant) -> Section:
    tone: Tone = "good" if model.verdict == "predictive" else "warning"
    headlines = [Headline("Kept", model.best, model.verdict, tone)]
    headlines += [
        Headline(name, value, f"95%: {ends}") for name, value, ends in wording.figures(model.score)
    ]
    if (within := model.r2_within_products) is not None:
        headlines.insert(2, Headline("R² within a product", wording.r2_text(within)))
    unit = plant.units.get(model.quality)
    context = {
        "model": model,
        "headlines": headlines,
        "warnings": [*filter(None, [model.outdated and wording.OUTDATED, wording.caution(model)])],
        "findings": [*wording.findings(model), *model.notes],
        "fit": _reliability(model) if model.pass_fail else _against_actual(model, unit),
        "ranking": _ranking(model) if model.factors else None,
        "effects": [_effect(effect, model, plant) for effect in model.effects],
        "comparison": wording.comparison_rows(model, space="\N{NO-BREAK SPACE}"),
    }
    return Section(f"Model of {model.quality}", "model.html", context)


def _diagonal(low: float, high: float) -> Spec:
    line = {"color": GREY, "width": 1, "dash": "dash"}
    return {"type": "line", "x0": low, "y0": low, "x1": high, "y1": high, "line": line}


def _against_actual(model: QualityModel, unit: str | None) -> Figure:
    held = model.held_out
    shown = sample(np.arange(len(held.actual)), _MOST_POINTS)
    actual, predicted = np.array(held.actual)[shown], np.array(held.predicted)[shown]
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": actual,
        "y": predicted,
        "text": [held.batches[place] for place in shown],
        "marker": {"color": BLUE, "size": 5, "opacity": 0.55},
        "hovertemplate": "%{text}<br>actual %{x:.5g}, predicted %{y:.5g}<extra></extra>",
    }
    layout = {
        "xaxis": axis("Actual", unit),
        "yaxis": axis("Predicted", unit),
        "shapes": [_diagonal(actual.min(), actual.max())],
    }
    some = f"{len(shown):,} of " if len(shown) < len(held.actual) else ""
    title = f"Predicted against actual, for {some}{len(held.actual):,} held-out batches"
    return Figure(
        f"{title}. R² is {wording.r2_text(model.score.r2)}.", [points], layout, title, 330
    )


def _reliability(model: QualityModel) -> Figure:
    """Points at 0 and 1 would show nothing, so batches with like predictions are pooled."""
    failed, chances = np.array(model.held_out.actual), np.array(model.held_out.predicted)
    edges = np.quantile(chances, np.linspace(0, 1, _BINS, endpoint=False))
    bins = np.unique(np.digitize(chances, edges), return_inverse=True)[1]
    counts = np.bincount(bins)
    x, y = np.bincount(bins, chances) / counts, np.bincount(bins, failed) / counts
    points = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x,
        "y": y,
        "customdata": counts,
        "line": {"color": BLUE},
        "hovertemplate": "%{customdata} batches: %{y:.1%} failed<extra></extra>",
    }
    layout = {
        "xaxis": axis("Predicted chance of failing", tickformat=".0%"),
        "yaxis": axis("Share that failed", tickformat=".0%"),
        "shapes": [_diagonal(0, max(x.max(), y.max()))],
    }
    title = f"Predicted against actual, for {len(failed):,} held-out batches"
    return Figure(f"{title}, in groups of like chance.", [points], layout, title, 330)


def _ranking(model: QualityModel) -> Figure:
    factors, bars = model.factors[: wording.MOST_FACTORS], []
    for role, colour in (("setting", BLUE), ("reading", ORANGE), ("condition", GREY)):
        if places := [place for place, factor in enumerate(factors) if factor.role == role]:
            own = [factors[place] for place in places]
            values = np.array([factor.importance for factor in own])
            low, high = np.array([each.interval or (np.nan, np.nan) for each in own]).T
            whiskers = {"array": high - values, "arrayminus": values - low, "symmetric": False}
            bars.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": role,
                    "x": values,
                    "y": places,
                    "width": 0.7,
                    "customdata": [factor.name for factor in own],
                    "marker": {"color": colour},
                    "error_x": {**whiskers, "thickness": 1, "width": 2},
                    "hovertemplate": "%{customdata}: %{x:.3f}<extra></extra>",
                }
            )
    layout = {
        "xaxis": axis("Error that it removes, over the error of the mean"),
        "yaxis": named_axis([factor.name for factor in factors], autorange="reversed"),
        "barmode": "overlay",
        "showlegend": True,
    }
    description = f"The factors of {model.quality}, led by {factors[0].name}."
    return Figure(description, bars, layout, "What the model leans on", 330)


def _effect(effect: Effect, model: QualityModel, plant: Plant) -> Figure:
    """All effects share one scale, so that a small one looks small."""
    every = np.concatenate([each.predicted for each in model.effects])
    span = np.array([every.min(), every.max()]) + np.array([-0.08, 0.08]) * np.ptp(every)
    across = axis(shortened(effect.name, 44), plant.units.get(effect.name))
    line: Spec = {"type": "scatter", "x": effect.values, "y": effect.predicted, "mode": "lines"}
    if levels := [value for value in effect.values if isinstance(value, str)]:
        across |= named_axis(levels, range=[-0.5, len(levels) - 0.5])
        line |= {"x": range(len(levels)), "mode": "markers", "marker": {"size": 9, "color": BLUE}}
    line |= {"line": {"color": BLUE}, "hovertemplate": "%{y:.5g}<extra></extra>"}
    up = axis("Predicted", plant.units.get(model.quality), range=span)
    if model.pass_fail:
        up = axis(CHANCE, range=span, tickformat=".0%")
    description = f"The predicted {model.quality} as {effect.name} is moved."
    return Figure(description, [line], {"xaxis": across, "yaxis": up}, height=210)
