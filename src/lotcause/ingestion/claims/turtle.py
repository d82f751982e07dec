"""Reads the claims in a Turtle file into the cells that a sheet would have.

Terms are matched by their last part, so an export's `lc:Claim.cause` and `lc:BLAMES` are read as
well as the `:cause` of a file in a namespace of the plant's own.
"""

import logging
import re
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
from rdflib import RDFS, BNode, Graph, Literal
from rdflib.plugins.parsers.notation3 import BadSyntax
from rdflib.term import Node

from lotcause.errors import InputError
from lotcause.ingestion.claims.columns import HEADINGS, PLACE
from lotcause.ingestion.claims.files import read_bytes, unreadable
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet
from lotcause.schema.names import fold, listing, quoted

_RANKED = {
    fold(heading).replace(" ", ""): (name, rank)
    for name, headings in HEADINGS.items()
    for rank, heading in enumerate(headings)
}
# What an export says of a claim beside its content.
_PASSED_OVER = {"type", "id", "label", "wasattributedto", "readfrom", "reviewedby", "reviewedon"}
_PASSED_OVER |= {"value", "probability", "model"}


def read_turtle(path: Path) -> Sheet:
    """A row for each resource that has a cause."""
    graph = _parse(path)
    causes = {p for p in graph.predicates() if _RANKED.get(_term(p), ("",))[0] == "cause"}
    claims = sorted({s for predicate in causes for s in graph.subjects(predicate)}, key=str)
    rows, others, problems = {}, set(), Problems()
    for claim in claims:
        given: dict[str, dict[int, list[str]]] = {}
        for predicate, value in graph.predicate_objects(claim):
            if (term := _term(predicate)) in _RANKED:
                name, rank = _RANKED[term]
                given.setdefault(name, {}).setdefault(rank, []).append(_text(graph, name, value))
            elif term not in _PASSED_OVER:
                others.add(term)
        cells = {name: sorted(ranked[min(ranked)]) for name, ranked in given.items()}
        if "effect" in cells:
            cells.pop("quality", None)  # in an export, ABOUT repeats it
        label = f"[{cells['cause'][0]} ...]" if isinstance(claim, BNode) else _last_part(claim)
        for name, values in cells.items():
            if len(values) > 1 and name != "conditions":
                problems.add(f"{path}, claim {label}: {quoted(name)} is given more than once.")
        rows[claim] = {name: "; ".join(values) or None for name, values in cells.items()}
        rows[claim][PLACE] = f"claim {label}"
    problems.raise_if_any()
    if not rows:
        raise InputError(f"{path} holds no claim: nothing in it has a `cause`.")
    frame = pd.DataFrame(list(rows.values()), dtype="str")
    # Blank nodes get new names on each reading, so the order comes from the content.
    frame = frame.sort_values([PLACE, *sorted(frame.columns.drop(PLACE))])
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    notes = [f"{path}: ignored the properties {listing(sorted(others))}."] if others else []
    return Sheet(path, frame, sorted(others), notes)


def _parse(path: Path) -> Graph:
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it logs a traceback for a bad date
    with unreadable(path, "Turtle in UTF-8"):
        try:
            return Graph().parse(data=data.decode(), format="turtle")
        except BadSyntax as error:
            why = re.search(r"Bad syntax \((.*)\) at", str(error))
            reason = f" ({why[1]})" if why else ""
            raise InputError(f"{path}, line {error.lines + 1}: not Turtle{reason}.") from None


def _last_part(iri: Node) -> str:
    return unquote(re.split("[#/:]", str(iri))[-1])


def _term(predicate: Node) -> str:
    return fold(_last_part(predicate).removeprefix("Claim.")).replace(" ", "")


def _text(graph: Graph, column: str, value: Node) -> str:
    if isinstance(value, Literal):
        return str(value).strip()
    if column == "conditions":
        return _last_part(value).replace("/", "=", 1)
    return str(graph.value(value, RDFS.label) or _last_part(value))
