"""What a view has to hand, and the forms that its answer takes."""

import csv
import io
import logging
from collections.abc import Callable, Iterable, Iterator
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
from lotcause.web.uploads import safe_name, without_folders

T = TypeVar("T")

project = cast(Project, LocalProxy(lambda: current_app.extensions["project"]))
"""It lives as long as the app, and remembers what it has worked out."""

_LONGEST_NOTICE = 400  # notices travel in a cookie


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if has_request_context():
            g.setdefault("notes", []).append(without_folders(record.getMessage()))


NOTES = _Notes(logging.WARNING)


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
    return download(_csv_parts([rows]), f"{name}.csv")


def rows_answer(parts: Iterable[Rows], name: str) -> Response:
    """A table as JSON, or with `format=csv` as a download. It is sent one part at a time."""
    match request.args.get("format", "json").lower():
        case "json":
            return Response(_json_parts(parts), mimetype="application/json")
        case "csv":
            return download(_csv_parts(parts), f"{name}.csv")
    raise InputError("`format` is json or csv.")


def download(content: bytes | Iterable[bytes], name: str) -> Response:
    # send_file knows how to put any name into a header.
    response = send_file(
        io.BytesIO(),
        as_attachment=True,
        download_name=safe_name(name.replace("/", "_")),
        conditional=False,
    )
    del response.headers["Content-Length"]
    return Response(content, headers=response.headers)


def pass_on_notes(app: Flask) -> None:
    """Bring Project's warnings to the page, or after a redirect to the next one."""
    log.addHandler(NOTES)

    @app.after_request
    def tell(response: Response) -> Response:
        if response.location:
            for note in g.get("notes", [])[:3]:
                notify(note, "note")
        elif "problem" in g and response.status_code == 200:
            response.status_code = 400
        return response


def _json(value: Any) -> str:
    plain = list(value) if isinstance(value, Rows) else value
    return pydantic_core.to_json(plain, inf_nan_mode="null", fallback=lambda v: v.tolist()).decode()


def _json_parts(parts: Iterable[Rows]) -> Iterator[bytes]:
    yield b"["
    for number, rows in enumerate(filter(len, parts)):
        yield (("," if number else "") + _json(rows)[1:-1]).encode()
    yield b"]"


def _csv_parts(parts: Iterable[Rows]) -> Iterator[bytes]:
    for number, rows in enumerate(parts):
        text = io.StringIO()
        lines = rows.values if number else (rows.columns, *rows.values)
        csv.writer(text).writerows(map(_csv_cell, line) for line in lines)
        yield text.getvalue().encode("utf-8" if number else "utf-8-sig")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_text(value)
    return _json(value) if isinstance(value, list | tuple | dict) else value
