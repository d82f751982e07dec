"""What a view has to hand, and the forms that its answer takes."""

import csv
import io
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import pydantic_core
from flask import Flask, Response, current_app, flash, g, has_request_context, request, send_file
from werkzeug.local import LocalProxy

from lotcause.errors import InputError, QueryError, StoreError
from lotcause.project import Project
from lotcause.project.base import log
from lotcause.report.wording import spreadsheet_text
from lotcause.schema.browsing import Contents
from lotcause.schema.rows import Rows
from lotcause.web.uploads import without_folders

T = TypeVar("T")

project = cast(Project, LocalProxy(lambda: current_app.extensions["project"]))
"""It lives as long as the app, and remembers what it has worked out."""

_LONGEST_NOTICE = 400  # notices travel in a cookie


def contents() -> Contents | None:
    """For the frame of a page, which is shown whatever state the store is in."""
    if "contents" not in g:
        try:
            g.contents = project.contents() if g.get("admitted") else None
        except StoreError:
            g.contents = None
    return g.contents


def for_a_tool() -> bool:
    return request.path.startswith("/api/")


def attempt(work: Callable[[], T]) -> T | None:
    """What `work` gives. If it refuses its input: None, and the page shows why above its form."""
    try:
        return work()
    except (InputError, QueryError) as error:
        g.problem = without_folders(str(error))
        return None


def notify(text: str, kind: str = "done") -> None:
    """Say something at the top of the next page."""
    flash(text if len(text) <= _LONGEST_NOTICE else text[:_LONGEST_NOTICE] + "…", kind)


def json_answer(value: Any, status: int = 200) -> Response:
    """Rows become a list of objects, a dataclass an object, and NaN null."""
    return Response(_json(value), status, mimetype="application/json")


def csv_answer(rows: Rows, name: str) -> Response:
    """A download that a spreadsheet reads as UTF-8, and in which it finds no formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in (rows.columns, *rows.values))
    return download(text.getvalue().encode("utf-8-sig"), f"{name}.csv")


def download(content: bytes, name: str) -> Response:
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return send_file(io.BytesIO(content), as_attachment=True, download_name=printable)


def pass_on_notes(app: Flask) -> None:
    """Bring Project's warnings to the page, or after a redirect to the next one."""
    log.addFilter(_keep_for_the_page)

    @app.after_request
    def tell(response: Response) -> Response:
        if response.location:
            for note in g.get("notes", [])[:3]:
                notify(note, "note")
        elif "problem" in g and response.status_code == 200:
            response.status_code = 400
        return response


def _keep_for_the_page(record: logging.LogRecord) -> bool:
    """A warning is for whoever asked, and not for the server's terminal."""
    if has_request_context() and record.levelno >= logging.WARNING:
        g.setdefault("notes", []).append(without_folders(record.getMessage()))
    return not has_request_context()


def _json(value: Any) -> str:
    plain = list(value) if isinstance(value, Rows) else value
    return pydantic_core.to_json(plain, inf_nan_mode="null", fallback=lambda v: v.tolist()).decode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_text(value)
    return _json(value) if isinstance(value, list | tuple | dict) else value
