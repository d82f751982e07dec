"""The page of models."""

from flask import Blueprint, render_template

views = Blueprint("models", __name__)


@views.get("/models")
def index() -> str:
    return render_template("models.html", sections=[])
