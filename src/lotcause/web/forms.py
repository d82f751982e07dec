"""Reads what a person typed into a form."""

import math
from typing import Any

from flask import request

from lotcause.errors import InputError
from lotcause.schema.names import quoted


def text(name: str) -> str | None:
    """A field of the address or of the posted form; None if it is blank."""
    return request.values.get(name, "").strip() or None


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
    if (value := number(name)) is not None and (not value.is_integer() or value < least):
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
