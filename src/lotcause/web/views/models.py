"""The page of models: compare them, see the kept one, and predict a file with it."""

from operator import methodcaller

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lotcause.report.model_wording import record
from lotcause.report.models import model_section
from lotcause.report.predictions import prediction_sections
from lotcause.schema.models import COVERAGE, Prediction
from lotcause.schema.rows import Rows
from lotcause.web import forms
from lotcause.web.answers import csv_answer, json_answer, project
from lotcause.web.jobs import job_result, start_job
from lotcause.web.uploads import uploaded

views = Blueprint("models", __name__)


@views.get("/models")
def index() -> str:
    plant, kept = project.plant(), project.models()
    wanted = forms.text("quality")
    shown = next((model for model in kept if model.quality == wanted), kept[0] if kept else None)
    sections = [model_section(shown, plant)] if shown else []
    return render_template("models.html", plant=plant, kept=kept, shown=shown, sections=sections)


@views.post("/models")
def compare() -> ResponseReturnValue:
    quality = forms.text("quality")
    work = methodcaller(
        "model",
        quality or (),
        settings_only=bool(forms.text("settings_only")),
        budget=forms.number("budget"),
        **forms.selection(),
    )
    return start_job("Comparing models", work, then=url_for(".index", quality=quality))


@views.post("/models/predictions")
def predict() -> ResponseReturnValue:
    percent = forms.number("coverage")
    coverage = COVERAGE if percent is None else percent / 100
    work = methodcaller(
        "predict", uploaded("file")[0], forms.text("quality") or (), coverage=coverage
    )
    return start_job("Predicting", work, then=url_for(".predictions"), back=url_for(".index"))


@views.get("/models/predictions")
def predictions() -> ResponseReturnValue:
    found = job_result()
    if not (isinstance(found, list) and found and isinstance(found[0], Prediction)):
        return redirect(url_for(".index"))
    if "csv" in request.args:
        return csv_answer(Rows.of(Prediction, found), "predictions")
    sections = prediction_sections(found, project.plant())
    return render_template("models_predictions.html", sections=sections)


@views.get("/api/models")
def kept_models() -> Response:
    return json_answer(list(map(record, project.models())))
