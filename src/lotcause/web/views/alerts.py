"""The page of alerts."""

from flask import Blueprint, Response, render_template

from lotcause.report.alerts import alert_sections
from lotcause.schema.alerts import alert_rows
from lotcause.web import forms
from lotcause.web.answers import attempt, project, rows_answer

views = Blueprint("alerts", __name__)

_IN_FULL = 10


@views.get("/alerts")
def index() -> str:
    incidents = attempt(lambda: project.incidents(**forms.selection()))
    sections = [] if incidents is None else alert_sections(incidents, _IN_FULL)
    return render_template("alerts.html", sections=sections)


@views.get("/api/alerts")
def data() -> Response:
    return rows_answer([alert_rows(project.alerts(**forms.selection()))], "alerts")
