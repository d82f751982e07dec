"""The page of overview."""

from flask import Blueprint, render_template

views = Blueprint("overview", __name__)


@views.get("/")
def index() -> str:
    return render_template("overview.html", sections=[])
