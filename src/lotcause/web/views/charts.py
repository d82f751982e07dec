"""The page of charts."""

from flask import Blueprint, render_template

views = Blueprint("charts", __name__)


@views.get("/charts")
def index() -> str:
    return render_template("charts.html", sections=[])
