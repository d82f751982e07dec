"""The page of alerts."""

from flask import Blueprint, render_template

views = Blueprint("alerts", __name__)


@views.get("/alerts")
def index() -> str:
    return render_template("alerts.html", sections=[])
