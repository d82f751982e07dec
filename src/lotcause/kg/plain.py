"""Gives a query's parameters and its answer the same plain shapes on every store."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any


def in_utc(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The graph's times are naive UTC, and Ladybug would drop a parameter's offset."""

    def converted(value: Any) -> Any:
        with suppress(ValueError, OverflowError):
            if ":" in str(value) and (at := datetime.fromisoformat(str(value))).tzinfo:
                return at.astimezone(UTC).replace(tzinfo=None).isoformat()
        return value

    return {name: converted(value) for name, value in parameters.items()}


def plain(value: Any, unwrap: Callable[[Any], Any]) -> Any:
    """`unwrap` puts Python's own types in place of a driver's, and returns anything else as it is.

    A node or an edge becomes its properties that are not null, and a path its nodes and edges.
    """
    if value is None or isinstance(value, int | str):
        return value
    match value := unwrap(value):
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case date() | time():
            return value.isoformat()
        case list() | tuple():
            return [plain(item, unwrap) for item in value]
        case dict():
            return {str(key): plain(item, unwrap) for key, item in value.items()}
    return str(value)
