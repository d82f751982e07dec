"""Gives a value the type of the property that a query compares it with, as the embedded store does.

Neo4j takes `made_at >= '2026-03-01'` for null, and batch "12" for other than `--param id=12`.
Either way it would silently return no rows.
"""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from lotcause.errors import QueryError
from lotcause.kg.cypher_guard import split_tokens
from lotcause.kg.neo4j.state import Columns
from lotcause.schema.names import quoted
from lotcause.schema.ontology import KINDS, ValueType

_NEARBY_TOKENS = 40
_LONGEST_NAME = 200

_NAME = r"(?:\w+|`[^`]*`)"
_COMPARISON = r"\s*(?P<operator><>|[<>]=?|=)\s*"
# What stands before or after a value that is being compared.
_BEFORE = re.compile(rf"(?:\.\s*(?P<property>{_NAME}))?{_COMPARISON}$")
_AFTER = re.compile(rf"^{_COMPARISON}(?:{_NAME}\s*\.\s*(?P<property>{_NAME}))?")
_IN_PATTERN = re.compile(
    rf"[(\[:]\s*{_NAME}\s*\{{(?:[^{{}}]*,)?\s*(?P<property>{_NAME})\s*(?P<operator>:)\s*$"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def with_casts(cypher: str, parameters: Mapping[str, Any], columns: Columns) -> str:
    tokens, types = split_tokens(cypher), _property_types(columns)
    texts = [text for _, text in tokens]
    outline = ["''" if text[0] in "'\"" else text[:_LONGEST_NAME] for text in texts]
    for place, (kind, text) in enumerate(tokens):
        if kind != "parameter" and text[0] not in "'\"":
            continue
        value = parameters[text[1:].strip("`")] if kind == "parameter" else text[1:-1]
        in_date = "".join(outline[max(0, place - 2) : place]).lower() == "date("
        start, end = (place - 2, place + 2) if in_date else (place, place + 1)
        before = "".join(outline[max(0, start - _NEARBY_TOKENS) : start])
        after = "".join(outline[end : end + _NEARBY_TOKENS])
        other = _BEFORE.search(before) or _IN_PATTERN.search(before) or _AFTER.search(after)
        if not other:
            continue
        held = types.get((other["property"] or "").strip("`"))
        if in_date:
            if held == "time":  # Neo4j does not compare a time with a day either
                texts[start] = "localdatetime"
        elif other["property"]:
            texts[place] = _cast(text, value, held)
        elif other["operator"] not in ("=", "<>") and _as_time(value):
            texts[place] = _cast(text, value, "time")  # such as max(b.made_at) < $day
    return "".join(texts)


def _property_types(columns: Columns) -> dict[str, ValueType]:
    """The type of each property name that has only one."""
    pairs = {(declared.name, declared.type) for kind in KINDS for declared in kind.properties}
    pairs |= {pair for further in columns.values() for pair in further.items()}
    types = dict(pairs)
    mixed = {name for name, held in pairs if types[name] != held}
    return {name: held for name, held in types.items() if name not in mixed}


def _cast(token: str, value: object, held: ValueType | None) -> str:
    if held == "time" and value is not None:
        if not (time := _as_time(value)):
            raise QueryError(
                f"The query compares a time with {quoted(str(value))}. "
                "Write it like 2026-03-01 or 2026-03-01T08:30:00."
            )
        return f" localdatetime('{time.isoformat()}')"
    if held == "text" and isinstance(value, int | float):
        return f" toString({token})"
    if held in ("number", "integer") and isinstance(value, str):
        return f" toFloat({token})"
    return token


def _as_time(value: object) -> datetime | None:
    text = value.isoformat() if isinstance(value, date) else value
    if not (isinstance(text, str) and _DAY.match(text)):
        return None
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return None
