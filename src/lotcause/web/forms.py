"""Reads what a person typed into a form."""

import math
from typing import Any
from urllib.parse import urlencode

from flask import request, url_for

from lotcause.errors import InputError
from lotcause.schema.names import quoted

_ROWS_ON_A_PAGE = 50


def text(name: str) -> str | None:
    """A field of the address or of the posted form; None if it is blank."""
    return request.values.get(name, "").strip() or None


def exact(name: str) -> str | None:
    """As `text`, for a key that must keep its spaces."""
    return request.values.get(name) or None


def number(name: str) -> float | None:
    if (given := text(name)) is None:
        return None
    try:
        if math.isfinite(value := float(given)):
            return value
    except ValueError:
        pass
    raise InputError(f"{name}: {quoted(given)} is not a number.")


def whole_number(name: str, least: int = 0) -> int | None:
    if (value := number(name)) is not None and not (value.is_integer() and least <= value < 1e15):
        raise InputError(f"{name} should be a whole number, {least} or more.")
    return None if value is None else int(value)


def named(prefix: str) -> dict[str, str]:
    """The fields `PREFIX.NAME` that are filled in, by NAME."""
    start = f"{prefix}."
    fields = (key for key in request.values if key.startswith(start))
    return {key.removeprefix(start): value for key in fields if (value := text(key))}


def selection() -> dict[str, Any]:
    """`where`, `since` and `until`, as Project's methods take them."""
    return {"where": named("where"), "since": text("since"), "until": text("until")}


def page_of_rows() -> range:
    start = ((whole_number("page", 1) or 1) - 1) * _ROWS_ON_A_PAGE
    return range(start, start + _ROWS_ON_A_PAGE)


def window() -> dict[str, Any]:
    """The `offset` and `limit` of the rows that a tool asks for."""
    return {"offset": whole_number("offset") or 0, "limit": whole_number("limit")}


def address(endpoint: str | None = None, **changes: Any) -> str:
    """This page or another, with the fields of this address and `changes`. None removes one."""
    fields = request.args.to_dict() | {"job": None, "page": None} | changes
    query = urlencode({name: value for name, value in fields.items() if value})
    return (url_for(endpoint) if endpoint else request.path) + (query and f"?{query}")
