"""Lets through only Cypher that reads the graph.

Opening a database read-only is not enough: LOAD and COPY TO still reach files and URLs, as do the
functions of Neo4j's plugins, and CALL can lift a time limit.
"""

import re
from collections.abc import Collection, Iterator

from lotcause.errors import QueryError

Token = tuple[str, str]

MAX_QUERY_CHARACTERS = 100_000

_OPENING_WORDS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN")
# Every word that starts a clause or a statement which does more than read.
_REFUSED_WORDS = frozenset(
    {"ALTER", "ATTACH", "CALL", "CHECKPOINT", "COPY", "CREATE", "DELETE", "DETACH", "DROP"}
    | {"EXPORT", "FOREACH", "IMPORT", "INSERT", "INSTALL", "LOAD", "MERGE", "REMOVE", "SET", "USE"}
    | {"SHOW", "TERMINATE"}
)
# Neo4j's own dotted functions. A plugin's functions always have a dotted name as well.
_BUILT_IN_FUNCTION = re.compile(
    r"""
      (date|datetime|localdatetime|localtime|time) \. (truncate|realtime|statement|transaction)
    | datetime \. fromEpoch (Millis)?
    | duration \. (between|inMonths|inDays|inSeconds)
    | point \. (distance|withinBBox)
    | vector \. similarity \. (cosine|euclidean)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Neo4j expands these before it reads a query, so one could close a quote that looks open here.
_UNICODE_ESCAPE = re.compile(r"\\u+[0-9a-f]{4}", re.IGNORECASE)
_TOKEN = re.compile(
    r"""
      (?P<space>    \s+ | //[^\n\r]* | /\*.*?\*/ )
    | (?P<quoted>   '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*` )
    | (?P<unclosed> (?: ['"`] | /\* ) .* )
    | (?P<parameter> \$ (?: [^\W\d]\w* | `[^`]*` ) )
    | (?P<number>   \d+ (?:\.\d+)? (?:[eE][-+]?\d+)? (?!\w) )
    | (?P<run_on>   \d\w+ )
    | (?P<property> \. [^\W\d]\w* )
    | (?P<word>     \w+ )
    | (?P<symbol>   \.\. | . )
    """,
    re.VERBOSE | re.DOTALL,
)


def split_tokens(cypher: str) -> list[Token]:
    """The kind and text of each token. A comment becomes a space."""
    return [
        (str(match.lastgroup), " " if match.lastgroup == "space" else match.group())
        for match in _TOKEN.finditer(cypher)
    ]


def reading_query(cypher: str, parameters: Collection[str]) -> str:
    """The query without its comments, so that the database sees just what was checked."""
    if len(cypher) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"The query is longer than {MAX_QUERY_CHARACTERS:,} characters.")
    tokens = split_tokens(cypher)
    while tokens and tokens[-1][1] in (" ", ";"):
        tokens.pop()
    for kind, text in tokens:
        if kind == "word" and text.upper() in _REFUSED_WORDS:
            raise QueryError(
                f"A query can only read the graph, so {text.upper()} is not allowed. "
                f"If it is meant as a name, write `{text}` in backticks."
            )
        if kind == "unclosed":
            mark = "/*" if text[0] == "/" else text[0]
            raise QueryError(f"The query opens {mark} and never closes it.")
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
    checked = "".join(text for _, text in tokens).strip()
    if escape := _UNICODE_ESCAPE.search(checked):
        raise QueryError(
            f"A query cannot hold the escape {escape.group()}. "
            "Write the character itself, or give the text with --param."
        )
    for name in _called_names(tokens):
        if "." in name and not _BUILT_IN_FUNCTION.fullmatch(name):
            raise QueryError(
                f"A query can only read the graph, so {name}() is not allowed: "
                "a plugin's function may reach files or URLs."
            )
    return checked


def _called_names(tokens: list[Token]) -> Iterator[str]:
    """The whole name before each `(`, however it is spaced or quoted."""
    name = ""
    for kind, text in tokens:
        if text == "(":
            yield name
        if kind == "property" or text == ".":
            name += text
        elif kind == "word" or text[0] == "`":
            # Two backticks in a row stand for one, inside the same name.
            continues = name.endswith(".") or (text[0] == "`" and name.endswith("`"))
            name = name + text if continues else text
        elif kind != "space":
            name = ""
