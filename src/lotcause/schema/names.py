"""How names and keys are compared, joined and shown in messages."""

import difflib
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from lotcause.errors import InputError

_LONGEST_QUOTE = 60


def fold(name: str) -> str:
    """A column name without what typing changes: letter case, width and word separators."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def nearest(name: str, choices: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    by_fold = {fold(choice): choice for choice in choices}
    matches = difflib.get_close_matches(fold(name), by_fold, n=1, cutoff=cutoff)
    return by_fold[matches[0]] if matches else None


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    choices = list(choices)
    holding = (choice for choice in choices if len(name) > 2 and fold(name) in fold(choice))
    match = nearest(name, choices) or next(holding, None)
    return f" Did you mean {quoted(match)}?" if match else ""


def spelled(name: str, choices: Collection[str], what: str) -> str:
    """The choice that a user means by `name`, whatever its letter case."""
    if name in choices:
        return name
    for choice in choices:
        if fold(choice) == fold(name):
            return choice
    raise InputError(f"The plant has no {what} {quoted(name)}.{did_you_mean(name, choices)}")


def compound_key(*parts: str) -> str:
    """One key from several parts. Different parts never give the same key."""
    if len(parts) == 1:
        return parts[0]
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in parts)


def quoted(text: str) -> str:
    """Users' text for a message: in quotes, on one line and not too long."""
    shown = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    return json.dumps(shown, ensure_ascii=False)


def listing(items: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(
        quoted(item) if isinstance(item, str) else str(item) for item in list(items[:most])
    )
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{count:,} {noun if count == 1 else plural}"
