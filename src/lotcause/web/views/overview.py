"""The period at a glance, and the report."""

from flask import Blueprint, Response, render_template

from lotcause.web import forms
from lotcause.web.answers import attempt, download, project

views = Blueprint("overview", __name__)


@views.get("/")
def index() -> str:
    sections = attempt(lambda: project.overview_sections(**forms.selection()))
    return render_template("overview.html", sections=sections)


@views.get("/report")
def report() -> Response:
    batch = forms.exact("batch")
    page = project.report_html(batch=batch, **forms.selection())
    return download(page.encode(), f"{batch or project.plant().name} report.html")
