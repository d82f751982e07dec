"""The page of what separates bad batches from good."""

from flask import Blueprint, Response, render_template

from lotcause.report.drivers import driver_sections
from lotcause.schema.drivers import Driver, driver_rows
from lotcause.web import forms
from lotcause.web.answers import attempt, project, rows_answer

views = Blueprint("drivers", __name__)

_DRAWN = 30


@views.get("/drivers")
def index() -> str:
    is_unsearched, found = project.stored_drivers() is None, attempt(_asked_for)
    sections = [] if found is None else driver_sections(found, _DRAWN)
    return render_template("drivers.html", sections=sections, is_unsearched=is_unsearched)


@views.get("/api/drivers")
def data() -> Response:
    return rows_answer([driver_rows(_asked_for() or [])], "drivers")


def _asked_for() -> list[Driver] | None:
    """Only a selection's are searched for here, since looking at a page writes nothing."""
    selection, quality = forms.selection(), forms.exact("quality")
    if any(selection.values()):
        return project.drivers(quality, **selection)
    stored = project.stored_drivers()
    return stored and [driver for driver in stored if quality in (None, driver.quality)]
