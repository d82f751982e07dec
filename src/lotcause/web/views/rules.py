"""The page of rules."""

from flask import Blueprint, render_template

views = Blueprint("rules", __name__)


@views.get("/rules")
def index() -> str:
    return render_template("rules.html", sections=[])
