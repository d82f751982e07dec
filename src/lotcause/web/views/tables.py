"""The star schema over HTTP, for BI tools."""

from flask import Blueprint, Response, abort, render_template, url_for

from lotcause.report.register import plain_rows
from lotcause.schema.names import did_you_mean, quoted
from lotcause.web import forms
from lotcause.web.answers import json_answer, project, rows_answer

views = Blueprint("tables", __name__)

_CELLS_AT_A_TIME = 100_000


@views.get("/tables")
def index() -> str:
    return render_template("tables.html", tables=project.tables())


@views.get("/api/tables")
def listed() -> Response:
    return json_answer(
        [
            {"table": k, "rows": len(v), "columns": list(v), "path": url_for(".data", name=k)}
            for k, v in project.tables().items()
        ]
    )


@views.get("/api/tables/<name>")
def data(name: str) -> Response:
    tables, window = project.tables(), forms.window()
    if name not in tables:
        abort(404, f"There is no table {quoted(name)}.{did_you_mean(name, tables)}")
    table = tables[name].iloc[window["offset"] :].iloc[: window["limit"]]
    step = _CELLS_AT_A_TIME // table.shape[1]
    parts = (table.iloc[start : start + step] for start in range(0, max(len(table), 1), step))
    return rows_answer(map(plain_rows, parts), name)
