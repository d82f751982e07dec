"""Lets through only Cypher that reads the graph.

Opening a database read-only is not enough: LOAD FROM and COPY TO still reach files, and CALL can
lift a time limit.
"""

import re
from collections.abc import Collection

from lotcause.errors import QueryError

MAX_QUERY_CHARACTERS = 100_000

_OPENING_WORDS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN")
# Every word that starts a clause or a statement which does more than read.
_REFUSED_WORDS = frozenset(
    {"ALTER", "ATTACH", "CALL", "CHECKPOINT", "COPY", "CREATE", "DELETE", "DETACH", "DROP"}
    | {"EXPORT", "FOREACH", "IMPORT", "INSERT", "INSTALL", "LOAD", "MERGE", "REMOVE", "SET", "USE"}
)
_TOKEN = re.compile(
    r"""
      (?P<space>    \s+ | //[^\n\r]* | /\*.*?\*/ )
    | (?P<quoted>   '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*` )
    | (?P<unclosed> ['"`] | /\* )
    | (?P<parameter> \$ (?: [^\W\d]\w* | `[^`]*` ) )
    | (?P<number>   \d+ (?:\.\d+)? (?:[eE][-+]?\d+)? (?!\w) )
    | (?P<run_on>   \d\w+ )
    | (?P<property> \. [^\W\d]\w* )
    | (?P<word>     \w+ )
    | (?P<symbol>   \.\. | . )
    """,
    re.VERBOSE | re.DOTALL,
)


def reading_query(cypher: str, parameters: Collection[str]) -> str:
    """The query without its comments, so that the database sees just what was checked."""
    if len(cypher) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"The query is longer than {MAX_QUERY_CHARACTERS:,} characters.")
    tokens = [
        (match.lastgroup, " " if match.lastgroup == "space" else match.group())
        for match in _TOKEN.finditer(cypher)
    ]
    while tokens and tokens[-1][1] in (" ", ";"):
        tokens.pop()
    for kind, text in tokens:
        if kind == "word" and text.upper() in _REFUSED_WORDS:
            raise QueryError(
                f"A query can only read the graph, so {text.upper()} is not allowed. "
                f"If it is meant as a name, write `{text}` in backticks."
            )
        if kind == "unclosed":
            raise QueryError(f"The query opens {text} and never closes it.")
        if kind == "run_on":
            raise QueryError(f"{text} is not a number. If it is a name, write it in backticks.")
        if text == ";":
            raise QueryError("Give one query at a time.")
        # Ladybug would take a missing parameter for null, and return nothing.
        if kind == "parameter" and (name := text[1:].strip("`")) not in parameters:
            raise QueryError(f"The query uses {text}: give it a value, as in --param {name}=VALUE.")
    opening = next((text for kind, text in tokens if kind != "space"), "")
    if opening.upper() not in _OPENING_WORDS:
        raise QueryError(
            f"A query can only read the graph, and starts with one of {', '.join(_OPENING_WORDS)}."
        )
    return "".join(text for _, text in tokens).strip()
