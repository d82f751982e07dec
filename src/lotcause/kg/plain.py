"""Turns a query's answer into values that JSON can hold, in the same shapes on every store."""

import math
from collections.abc import Callable
from datetime import date, time
from decimal import Decimal
from typing import Any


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
