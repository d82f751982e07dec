"""Reads the examples out of the pages under docs/."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def examples(page, *languages):
    """The heading, language and text of each fenced block in one of `languages`."""
    text, heading, found = (DOCS / page).read_text(encoding="utf-8"), None, []
    for title, language, code in re.findall(
        r"^#+ ([^\n]+)|^```(\w+)\n(.*?)^```", text, re.M | re.S
    ):
        heading = title or heading
        if language in languages:
            found.append((heading, language, code))
    return found
