"""Writes Turtle and JSON-LD: the ontology and its shapes, and then the graph.

rdflib writes the first two. The graph is streamed, since rdflib would hold every triple in memory.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import rdflib

from lotcause.schema import ontology
from lotcause.schema.graph import Graph
from lotcause.schema.rdf import terms
from lotcause.schema.rdf.owl import add_owl
from lotcause.schema.rdf.shacl import add_shapes
from lotcause.schema.rdf.statements import Predicate, Statements, statements

_CELLS_AT_A_TIME = 200_000
_PLAIN_NAME = re.compile(r"\w([\w.%-]*\w)?", re.ASCII)

_quoted = json.JSONEncoder(ensure_ascii=False).encode  # a JSON string is a Turtle string too


def vocabulary() -> rdflib.Graph:
    """The OWL ontology and the SHACL shapes."""
    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, namespace in terms.PREFIXES.items():
        graph.bind(prefix, namespace)
    add_owl(graph)
    add_shapes(graph)
    return graph


def write_turtle(graph: Graph | None, path: Path) -> None:
    prefixes, tables = _contents(graph)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("# Exported by lotcause\n")
        file.writelines(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items())
        file.write(re.sub(r"\A(@prefix .*\n)+", "", vocabulary().serialize(format="turtle")))

        def term(iri: str) -> str:
            return _compact(iri, prefixes) or f"<{iri}>"

        for table in tables:
            classes = [f"a {', '.join(map(term, table.classes))}"] if table.classes else []
            for subject, pairs in _rows(table, lambda iri: f"{term(iri)} ", _turtle_object):
                file.write(f"<{subject}> " + " ;\n    ".join([*classes, *pairs]) + " .\n")


def write_json_ld(graph: Graph | None, path: Path) -> None:
    prefixes, tables = _contents(graph)

    def term(iri: str) -> str:
        return _compact(iri, prefixes) or str(iri)

    context: dict[str, Any] = {"@version": 1.1, **prefixes}
    for predicate in (predicate for table in tables for predicate in table.predicates):
        if predicate.type != "text":
            held = term(terms.DATATYPES[predicate.type]) if predicate.type else "@id"
            context[term(predicate.iri)] = {"@type": held}
    declared = _in_order(json.loads(vocabulary().serialize(format="json-ld")))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{{"@context": {json.dumps(context, indent=1)},\n"@graph": [\n')
        file.write(",\n".join(map(_quoted, declared)))
        for table in tables:
            classes = [f'"@type": {_quoted([*map(term, table.classes)])}'] if table.classes else []
            for subject, pairs in _rows(table, lambda iri: f'"{term(iri)}": ', _json_object):
                file.write(f',\n{{"@id": "{subject}", {", ".join([*classes, *pairs])}}}')
        file.write("\n]}\n")


def _contents(graph: Graph | None) -> tuple[dict[str, str], list[Statements]]:
    if graph is None:
        return terms.PREFIXES, []
    plant = next(iter(graph[ontology.PLANT]["name"]), "")  # a store may hold only operator rules
    prefixes = terms.PREFIXES | {"column": terms.node_namespace(plant, ontology.COLUMN)}
    return prefixes, list(statements(graph, plant))


def _compact(iri: str, prefixes: Mapping[str, str]) -> str | None:
    for prefix, namespace in prefixes.items():
        if iri.startswith(namespace) and _PLAIN_NAME.fullmatch(name := iri[len(namespace) :]):
            return f"{prefix}:{name}"
    return None


def _rows(
    table: Statements,
    lead: Callable[[str], str],
    writer: Callable[[Predicate], Callable[[Any], str]],
) -> Iterator[tuple[str, Iterator[str]]]:
    """Each subject, with the text of each predicate and object that it has."""
    step = max(1, _CELLS_AT_A_TIME // len(table.predicates))
    for start in range(0, len(table.subjects), step):
        columns = []
        for predicate in table.predicates:
            opening, write = lead(predicate.iri), writer(predicate)
            objects = predicate.objects.iloc[start : start + step]
            pairs = zip(objects.tolist(), objects.notna().tolist(), strict=True)
            columns.append([opening + write(value) if known else "" for value, known in pairs])
        subjects = table.subjects.iloc[start : start + step].tolist()
        for subject, row in zip(subjects, zip(*columns, strict=True), strict=True):
            yield subject, filter(None, row)


def _double(value: float) -> str:
    return repr(value) if math.isfinite(value) else repr(value).upper()


def _turtle_double(value: float) -> str:
    if not math.isfinite(value):
        return f'"{_double(value)}"^^xsd:double'
    text = repr(value)
    return text if "e" in text else f"{text}e0"  # with no exponent it would be a decimal


def _turtle_object(predicate: Predicate) -> Callable[[Any], str]:
    writers: dict[str | None, Callable[[Any], str]] = {
        None: "<{}>".format,
        "text": _quoted,
        "number": _turtle_double,
        "integer": str,
        "time": lambda time: f'"{time.isoformat()}"^^xsd:dateTime',
    }
    return writers[predicate.type]


def _json_object(predicate: Predicate) -> Callable[[Any], str]:
    writers: dict[str | None, Callable[[Any], str]] = {
        None: _quoted,
        "text": _quoted,
        # In quotes, because JSON-LD rounds a bare number to 16 digits.
        "number": lambda value: f'"{_double(value)}"',
        "integer": str,
        "time": lambda time: f'"{time.isoformat()}"',
    }
    return writers[predicate.type]


def _in_order(value: Any, *, is_list: bool = False) -> Any:
    """rdflib's order changes from run to run. Only in an `@list` does it mean anything."""
    if isinstance(value, dict):
        return {key: _in_order(value[key], is_list=key == "@list") for key in sorted(value)}
    if isinstance(value, list):
        items = list(map(_in_order, value))
        return items if is_list else sorted(items, key=_quoted)
    return value
