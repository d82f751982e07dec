"""The graph as RDF statements, a table at a time.

Each fact is stated in the published vocabularies too, so that a reader needs no reasoner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
from rdflib import OWL, RDFS

from lotcause.schema import ontology
from lotcause.schema.batches import value_type
from lotcause.schema.graph import Graph
from lotcause.schema.ontology import EdgeType, Kind, NodeType, ValueType
from lotcause.schema.rdf import terms
from lotcause.schema.rdf.units import QUDT_UNITS


@dataclass(frozen=True)
class Predicate:
    iri: str
    objects: pd.Series
    """One for each subject. A null states nothing."""
    type: ValueType | None = None
    """None when the objects are IRIs."""


@dataclass(frozen=True)
class Statements:
    subjects: pd.Series
    classes: Sequence[str]
    predicates: Sequence[Predicate]


def statements(graph: Graph, plant: str) -> Iterator[Statements]:
    for kind, frame in graph.items():
        if isinstance(kind, EdgeType):
            yield from _edges(plant, kind, frame)
            continue
        predicates = list(_properties(plant, kind, frame))
        if "unit" in frame and not kind.open:
            units = frame["unit"].map(QUDT_UNITS).astype("str")
            predicates.append(Predicate(terms.QUDT.hasUnit, str(terms.UNIT) + units))
        if kind == ontology.BATCH:
            predicates += _cells(plant, frame, graph[ontology.COLUMN])
        yield Statements(_iris(plant, kind, frame[kind.key]), _classes(kind), predicates)
    yield _columns_as_properties(plant, graph[ontology.COLUMN])


def _iris(plant: str, kind: NodeType, keys: pd.Series) -> pd.Series:
    return terms.node_namespace(plant, kind) + _escaped(keys)


def _escaped(keys: pd.Series) -> pd.Series:
    return keys.map(terms.escaped, na_action="ignore").astype("str")


def _classes(kind: Kind) -> list[str]:
    return [terms.class_of(kind), *terms.broader_classes(kind)]


def _properties(plant: str, kind: Kind, frame: pd.DataFrame) -> Iterator[Predicate]:
    for declared in kind.properties:
        values = frame[declared.name]
        objects = _iris(plant, declared.refers_to, values) if declared.refers_to else values
        for iri in terms.property_of(kind, declared.name), *map(terms.published, declared.aligned):
            yield Predicate(iri, objects, None if declared.refers_to else declared.type)


def _cells(plant: str, batches: pd.DataFrame, columns: pd.DataFrame) -> Iterator[Predicate]:
    """A plant's column is the predicate of its cells."""
    iris = _iris(plant, ontology.COLUMN, columns["name"])
    for iri, held in zip(iris, columns["property"], strict=True):
        if held in batches:
            yield Predicate(iri, batches[held], value_type(batches[held]))


def _columns_as_properties(plant: str, columns: pd.DataFrame) -> Statements:
    ranges = columns["type"].map({held: str(iri) for held, iri in terms.DATATYPES.items()})
    batch = pd.Series(str(terms.class_of(ontology.BATCH)), index=columns.index)
    predicates = [
        Predicate(RDFS.label, columns["name"], "text"),
        Predicate(RDFS.domain, batch),
        Predicate(RDFS.range, ranges),
    ]
    subjects = _iris(plant, ontology.COLUMN, columns["name"])
    return Statements(subjects, [OWL.DatatypeProperty], predicates)


def _edges(plant: str, kind: EdgeType, frame: pd.DataFrame) -> Iterator[Statements]:
    sources = _iris(plant, kind.source, frame["source"])
    targets = _iris(plant, kind.target, frame["target"])
    forward = [terms.link_of(kind), *(terms.published(t) for t in kind.aligned if t[0] != "^")]
    yield Statements(sources, (), [Predicate(iri, targets) for iri in forward])
    if backward := [terms.published(term) for term in kind.aligned if term[0] == "^"]:
        yield Statements(targets, (), [Predicate(iri, sources) for iri in backward])
    if kind.properties:
        ends = _escaped(frame["source"]) + f":{kind.target.label}:" + _escaped(frame["target"])
        predicates = [
            Predicate(terms.property_of(kind, "source"), sources),
            Predicate(terms.property_of(kind, "target"), targets),
            *_properties(plant, kind, frame),
        ]
        yield Statements(terms.node_namespace(plant, kind) + ends, _classes(kind), predicates)
