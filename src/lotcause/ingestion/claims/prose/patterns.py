"""Builds regular expressions from lists of phrases.

They are matched in lower-case text in which P stands for a parameter and Q for a quality.
"""

import re


def either(english: str, chinese: str = "") -> str:
    """Any phrase of two lists. English ones match whole words.

    A phrase ends at `;` or at the end of its line, unless the next line starts with `...`.
    """
    english, chinese = (re.sub(r"\n *\.\.\.", "", phrases) for phrases in (english, chinese))
    words, characters = (
        "|".join(filter(None, map(str.strip, re.split(r"[;\n]", phrases))))
        for phrases in (english, chinese)
    )
    return rf"(?:(?<![a-z])(?:{words})(?![a-z])" + (f"|{characters})" if characters else ")")


def phrases(english: str, chinese: str = "") -> re.Pattern[str]:
    return re.compile(either(english, chinese))


def kinds(**patterns: str) -> re.Pattern[str]:
    """Any of several patterns, the earlier first. A match's `lastgroup` says which it was."""
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()))
