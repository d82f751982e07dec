"""What a person or a tool is told when a request cannot be answered."""

from flask import Flask, Response, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from lotcause.errors import LotcauseError, StoreBusyError, StoreError
from lotcause.web.answers import for_a_tool, json_answer, project
from lotcause.web.uploads import without_folders

_FAULT = "This is a fault in lotcause. The terminal that runs `lotcause serve` has the details."


def explain(app: Flask) -> None:
    app.register_error_handler(LotcauseError, _refused)
    app.register_error_handler(HTTPException, _unanswered)


def _refused(error: LotcauseError) -> Response:
    message = without_folders(str(error))
    if isinstance(error, StoreBusyError):
        return _failure(409, "The store is busy", message)
    if not isinstance(error, StoreError):
        return _failure(400, "That could not be done", message)
    if not _store_is_empty():
        return _failure(503, "The store cannot be used", message)
    if for_a_tool():
        return _failure(404, "Nothing has been loaded", message)
    return make_response(render_template("empty.html"), 200 if request.method == "GET" else 400)


def _store_is_empty() -> bool:
    try:
        return project.contents() is None
    except StoreError:
        return False


def _unanswered(error: HTTPException) -> Response:
    title, message = error.name.capitalize(), error.description or ""
    if error.code == 413:
        title = "That is too large"
        message = (
            f"One upload may hold {(request.max_content_length or 0) >> 20:,} MB. Send fewer files "
            "at a time, start the app with a larger `--max-upload`, or use `lotcause run`."
        )
    elif error.code == 500:
        title, message = "Something went wrong", _FAULT
    response = _failure(error.code or 500, title, message)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _failure(status: int, title: str, message: str) -> Response:
    if for_a_tool():
        return json_answer({"error": message}, status)
    return make_response(render_template("failure.html", title=title, message=message), status)
