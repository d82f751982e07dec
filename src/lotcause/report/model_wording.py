"""Quality models as sentences, tables and records."""

from dataclasses import asdict
from typing import Any

from lotcause.report.wording import number, percent
from lotcause.schema.models import STACKING, Blend, Interval, QualityModel, Score
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows

MOST_FACTORS = 12
OUTDATED = "The data has changed since this model was chosen. Run `lotcause model` to choose anew."
_TESTED = {
    "time order": "in time order, each period by models of the batches before it",
    "stretches of the file": "in stretches of the file (neighbours give each other away)",
    "random": "in random folds",
}


def caution(model: QualityModel) -> str:
    """What must be said wherever the model is used; nothing for a model that predicts."""
    if model.verdict == "uncertain":
        return "The model looks better than the mean, but by a margin that may be luck."
    if model.verdict == "products only":
        kept = "" if model.blend else ", so that is what is predicted"
        return (
            f"No model beats the mean of each product{kept}. The R² comes only from telling "
            "products apart, and explains nothing within one."
        )
    return "" if model.blend else "No model beats the mean, so that is what is predicted."


def findings(model: QualityModel) -> list[str]:
    """How it was tested, and what its figures do and do not mean."""
    batches = counted(model.batches, "batch")
    if model.distinct_settings < model.batches:
        settings = counted(model.distinct_settings, "distinct setting")
        batches = f"The {batches} have {settings}, and were"
    else:
        batches = f"The {batches} were"
    found = [
        f"{batches} tested {_TESTED[model.validation]}"
        f"{', with repeats kept together' if model.repeats_kept_together else ''}. "
        f"R² is {r2_text(model.score.r2)}; shuffled folds would claim {r2_text(model.shuffled_r2)}."
    ]
    if model.blend and (by_products := model.compared[0].score.r2) > 0.01:
        found.append(f"Telling products apart gives R² {r2_text(by_products)} by itself.")
    if model.blend and model.r2_within_products is not None:
        found.append(f"Within a product, R² is {r2_text(model.r2_within_products)}.")
    if model.pass_fail:
        auc = f" The area under its ROC curve is {model.auc:.2f}." if model.auc else ""
        found.append(f"It predicts the chance of failing, so MSE is the Brier score.{auc}")
    if model.best == STACKING:
        shares = (f"{percent(weight)} {each.family}" for each, weight in model.blend)
        found.append(f"The stack is {', '.join(shares)}.")
    if any(factor.role == "reading" for factor in model.factors[:3]):
        found.append("A reading may predict the quality without causing it.")
    return found


def r2_text(value: float) -> str:
    """Rounding never makes a model perfect."""
    return f"{min(value, 0.999):.3f}" if value >= 0.995 else f"{round(value, 2) + 0.0:.2f}"


def figures(score: Score) -> list[tuple[str, str, str]]:
    """The name, value and interval of each."""

    def error_text(value: float) -> str:
        return number(value, 3)

    return [
        (name, text(value), " to ".join(map(text, ends)) if ends else "no interval")
        for name, text, value, ends in (
            ("R²", r2_text, score.r2, score.r2_interval),
            ("MAE", error_text, score.mae, score.mae_interval),
            ("MSE", error_text, score.mse, score.mse_interval),
        )
    ]


def comparison_rows(model: QualityModel, space: str = " ") -> Rows:
    rows = []
    for each in model.compared:
        cells = [f"{value} ({ends})".replace(" ", space) for _, value, ends in figures(each.score)]
        seen = max((member.most_rows for member, _ in each.blend), default=model.batches)
        remarks = {
            "kept": each.family == model.best,
            "tuned further": each.tuned_further,
            f"on {seen:,} batches": seen < model.batches,
        }
        remark = ", ".join(text for text, holds in remarks.items() if holds)
        rows.append([each.family, *cells, r2_text(each.training_r2), each.tried, remark])
    return Rows(["Model", "R²", "MAE", "MSE", "Training R²", "Tried", ""], rows)


def factor_rows(model: QualityModel) -> Rows:
    def short(value: float | None) -> str:
        return "" if value is None else f"{round(value, 2) + 0.0:.2f}"

    def ends(interval: Interval) -> str:
        return f" ({' to '.join(map(short, interval))})" if interval else ""

    rows = [
        [
            each.name,
            each.role,
            short(each.importance) + ends(each.interval),
            short(each.correlation),
        ]
        for each in model.factors[:MOST_FACTORS]
    ]
    return Rows(["Factor", "Role", "Importance", "Correlation"], rows)


def summary(model: QualityModel) -> dict[str, Any]:
    """What fits in one row."""
    return {
        "quality": model.quality,
        "best": model.best,
        **asdict(model.score),
        "beats_mean": model.verdict == "predictive",
        "verdict": model.verdict,
        "shuffled_r2": model.shuffled_r2,
        "r2_within_products": model.r2_within_products,
        "auc": model.auc,
        "validation": model.validation,
        "batches": model.batches,
        "distinct_settings": model.distinct_settings,
        "outdated": model.outdated,
    }


def record(model: QualityModel) -> dict[str, Any]:
    compared = [
        {
            "model": each.family,
            **asdict(each.score),
            "training_r2": each.training_r2,
            "tried": each.tried,
            "tuned_further": each.tuned_further,
            "settings": _settings(each.blend),
        }
        for each in model.compared
    ]
    return summary(model) | {
        "notes": [*filter(None, [caution(model)]), *findings(model), *model.notes],
        "settings": _settings(model.blend),
        "models": compared,
        "inputs": model.inputs,
        "screened_out": model.screened_out,
        "factors": list(map(asdict, model.factors)),
        "effects": list(map(asdict, model.effects)),
        "effects_for": model.effects_for or None,
        "held_out": vars(model.held_out),
    }


def _settings(blend: Blend) -> list[dict[str, Any]]:
    return [{**asdict(candidate), "weight": weight} for candidate, weight in blend]
