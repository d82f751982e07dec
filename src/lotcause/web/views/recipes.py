"""The page of recipes: search for them, adopt one, and see how the adopted ones have fared."""

from operator import methodcaller
from urllib.parse import urlencode

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lotcause.errors import InputError
from lotcause.report.recipes import advice_section, review_section
from lotcause.schema.recipes import Advice, review_rows
from lotcause.web import forms
from lotcause.web.answers import csv_answer, json_answer, notify, project
from lotcause.web.jobs import job_result, start_job

views = Blueprint("recipes", __name__)


@views.get("/recipes")
def index() -> ResponseReturnValue:
    plant, advice = project.plant(), job_result()
    if advice and forms.text("format") == "csv":
        return csv_answer(advice.rows(), "recipes")
    return render_template(
        "recipes.html",
        plant=plant,
        early=[step.name for step in plant.early_steps],
        limited=any(map(forms.named, ("fix", "bound", "hold")))
        or not forms.named("direction").keys().isdisjoint(plant.settings),
        advice=advice,
        sections=[advice_section(advice, plant)] if advice else [],
        adopted={each.recipe.name: review_section(each) for each in project.recipes()},
    )


@views.post("/recipes/search")
def search() -> ResponseReturnValue:
    directions = forms.named("direction")
    work = methodcaller(
        "optimise",
        forms.named("target"),
        minimise=[name for name, way in directions.items() if way == "minimise"],
        maximise=[name for name, way in directions.items() if way == "maximise"],
        fix=forms.named("fix"),
        bounds=forms.named("bound"),
        hold=forms.named("hold"),
        **forms.selection(),
    )
    filled = {key: text for key, text in request.form.items() if text and key != "form_key"}
    return start_job("Searching for recipes", work, then=f"/recipes?{urlencode(filled)}")


@views.post("/recipes")
def adopt() -> ResponseReturnValue:
    if not isinstance(advice := job_result(), Advice):
        raise InputError("Those recipes are no longer at hand. Search again.")
    number = forms.whole_number("number", 1) or 1
    recipe = project.adopt(advice, number, name=forms.text("name"), starts=forms.text("starts"))
    notify(f"Recipe {number} is adopted, as {recipe.name}.")
    return redirect(url_for(".index"), 303)


@views.post("/recipes/withdraw")
def withdraw() -> ResponseReturnValue:
    project.withdraw_recipe(name := forms.text("name") or "")
    notify(f"{name} is withdrawn.")
    return redirect(url_for(".index"), 303)


@views.get("/api/recipes")
def reviews() -> Response:
    return json_answer(review_rows(project.recipes()))
