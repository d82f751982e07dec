"""Chooses, once, the Batch property that holds each of a plant's columns."""

import re
from collections.abc import Iterable

from lotcause.schema.ontology import BATCH


def property_names(columns: Iterable[str], stored: dict[str, str]) -> dict[str, str]:
    """`stored` with a property for each new column: its own name wherever that can be.

    Ladybug ignores letter case, keeps some names that start with `_` for itself and cannot quote
    a backtick. Every store uses the same names, so that a query moves between them.
    """
    names = dict(stored)
    taken = {name.casefold() for name in (*stored.values(), *(p.name for p in BATCH.properties))}
    for column in columns:
        if column in names:
            continue
        stem = re.sub(r"[`\\\x00-\x1f]", "_", column).lstrip("_*") or "column"
        name, number = stem, 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}_{number}"
        names[column] = name
        taken.add(name.casefold())
    return names
