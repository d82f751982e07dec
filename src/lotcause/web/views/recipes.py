"""The page of recipes."""

from flask import Blueprint, render_template

views = Blueprint("recipes", __name__)


@views.get("/recipes")
def index() -> str:
    return render_template("recipes.html", sections=[])
