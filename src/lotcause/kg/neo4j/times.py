"""Lets a query compare a time with text such as 2026-03-01, as it can on the embedded store.

Neo4j takes such a comparison for null, and silently returns no rows.
"""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from lotcause.kg.cypher_guard import split_tokens
from lotcause.kg.frames import KINDS

_TIME_PROPERTIES = {p.name for kind in KINDS for p in kind.properties if p.type == "time"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NEARBY_TOKENS = 12

_NAME = r"(?:\w+|`[^`]*`)"
_COMPARISON = r"\s*(?P<operator><>|[<>]=?|=)\s*"
# What stands before or after a value that is being compared.
_BEFORE = re.compile(rf"(?:\.\s*(?P<property>{_NAME}))?{_COMPARISON}$")
_AFTER = re.compile(rf"^{_COMPARISON}(?:{_NAME}\s*\.\s*(?P<property>{_NAME}))?")
_IN_PATTERN = re.compile(rf"(?P<property>{_NAME})\s*(?P<operator>:)\s*$")


def with_times(cypher: str, parameters: Mapping[str, Any]) -> str:
    """The query, with a time in place of each text that it compares with one."""
    tokens = split_tokens(cypher)
    texts = [text for _, text in tokens]
    for place, (kind, text) in enumerate(tokens):
        if kind == "parameter":
            time = _as_time(parameters[text[1:].strip("`")])
        else:
            time = _as_time(text[1:-1]) if text[0] in "'\"" else None
        if time and _meets_time(
            before="".join(texts[max(0, place - _NEARBY_TOKENS) : place]),
            after="".join(texts[place + 1 : place + _NEARBY_TOKENS]),
        ):
            texts[place] = f" localdatetime('{time.isoformat()}')"
    return "".join(texts)


def _as_time(value: object) -> datetime | None:
    text = value.isoformat() if isinstance(value, date) else value
    if not (isinstance(text, str) and _DAY.match(text)):
        return None
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return None


def _meets_time(before: str, after: str) -> bool:
    """Whether a value is compared with a time property, or ordered against something computed.

    A batch may be called 2026-03-01, so against any other property the value stays text.
    """
    other = _BEFORE.search(before) or _IN_PATTERN.search(before) or _AFTER.search(after)
    if not other:
        return False
    if other["property"]:
        return other["property"].strip("`") in _TIME_PROPERTIES
    return other["operator"] not in ("=", "<>")
