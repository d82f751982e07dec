"""The pages of control charts, capability and gauge checks."""

from typing import Any

from flask import Blueprint, Response, redirect, render_template
from flask.typing import ResponseReturnValue

from lotcause.errors import InputError
from lotcause.report.capability import study_section, table_section
from lotcause.report.charts import chart_section
from lotcause.report.gauge import gauge_section
from lotcause.report.page import Section
from lotcause.report.spc_wording import kind_name
from lotcause.schema.charts import KINDS, RULES
from lotcause.spc.column_chart import ColumnChart
from lotcause.spc.gauge import GaugeCheck
from lotcause.spc.studies import Study
from lotcause.web import forms
from lotcause.web.answers import attempt, csv_answer, json_answer, notify, project

views = Blueprint("charts", __name__)

_RULE_SETS = {"1": (1,), "1, 2": (1, 2), "1, 2, 5, 6": (1, 2, 5, 6), "All eight": tuple(RULES)}


@views.get("/charts")
def index() -> str:
    chart = attempt(_chart)
    return _page("charts.html", chart_section(chart) if chart else None, chart=chart)


@views.post("/charts")
def freeze() -> ResponseReturnValue:
    if attempt(lambda: project.chart(_column(), freeze=True, **_charting())) is None:
        return _page("charts.html", None, chart=None)
    notify("The limits are frozen.")
    return redirect(forms.address(baseline=None, clean=None), 303)


@views.get("/charts/capability")
def capability() -> str:
    study = attempt(_study)
    return _page("charts_capability.html", study_section(study) if study else None)


@views.get("/charts/table")
def table() -> str:
    rows = attempt(lambda: project.capability_table(**forms.selection()))
    return _page("charts_table.html", table_section(rows) if rows else None)


@views.get("/charts/gauge")
def gauge() -> str:
    check = attempt(_check) if forms.text("reference") else None
    return _page("charts_gauge.html", gauge_section(check) if check else None)


@views.get("/api/chart")
def chart_data() -> Response:
    if forms.text("format") == "csv":
        return csv_answer(_chart().point_rows(), "chart")
    return json_answer(_chart().record(points=bool(forms.text("points"))))


@views.get("/api/capability")
def capability_data() -> Response:
    if forms.text("column"):
        return json_answer(_study().record())
    rows = project.capability_table(**forms.selection())
    return csv_answer(rows, "capability") if forms.text("format") == "csv" else json_answer(rows)


@views.get("/api/gauge")
def gauge_data() -> Response:
    return json_answer(_check().record())


def _page(template: str, section: Section | None, **context: Any) -> str:
    plant = project.plant()
    return render_template(
        template,
        columns=[*(quality.name for quality in plant.qualities), *plant.parameters],
        timed=bool(plant.time),
        kinds={kind: kind_name(kind) for kind in KINDS},
        rule_sets=list(_RULE_SETS),
        sections=[section] if section else [],
        **context,
    )


def _column() -> str:
    plant = project.plant()
    names = [forms.exact("column"), *(quality.name for quality in plant.qualities), *plant.measured]
    if not (column := next(filter(None, names), None)):
        raise InputError("The plant has no quality or parameter to chart.")
    return column


def _charting() -> dict[str, Any]:
    return {
        "kind": forms.text("kind"),
        "subgroup": forms.text("subgroup"),
        "baseline": forms.whole_number("baseline", 2),
        "clean": bool(forms.text("clean")),
        "rules": _RULE_SETS.get(forms.text("rules") or "", ()),
        **forms.selection(),
    }


def _chart() -> ColumnChart:
    """Looking never freezes."""
    charting = _charting()
    trial = charting["baseline"] or charting["clean"]
    return project.chart(_column(), freeze=False if trial else None, **charting)


def _study() -> Study:
    return project.capability(
        _column(),
        subgroup=forms.text("subgroup"),
        split=forms.text("split"),
        lower=forms.number("lower"),
        upper=forms.number("upper"),
        **forms.selection(),
    )


def _check() -> GaugeCheck:
    reference, tolerance = forms.exact("reference") or "", forms.number("tolerance")
    return project.gauge(_column(), reference, tolerance=tolerance, **forms.selection())
