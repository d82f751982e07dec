"""The ontology in OWL: classes and properties, each under its broader published terms."""

from collections.abc import Sequence

from rdflib import OWL, RDF, RDFS, BNode, Graph, Literal, URIRef
from rdflib.collection import Collection
from rdflib.term import Node

from lotcause.schema.graph import edges_by_name
from lotcause.schema.ontology import NODE_TYPES, EdgeType, Kind
from lotcause.schema.rdf import terms

ONTOLOGY = URIRef("urn:lotcause:ontology")


def add_owl(graph: Graph) -> None:
    graph.add((ONTOLOGY, RDF.type, OWL.Ontology))
    graph.add((ONTOLOGY, RDFS.label, Literal("The lotcause ontology")))
    for node_type in NODE_TYPES:
        _add_class(graph, node_type, node_type.meaning)
    for kinds in edges_by_name().values():
        _add_link(graph, kinds)


def rdf_list(graph: Graph, items: Sequence[Node]) -> Node:
    return Collection(graph, BNode(), list(items)).uri


def _add_class(graph: Graph, kind: Kind, meaning: str) -> None:
    own = terms.class_of(kind)
    _declare(graph, own, OWL.Class, meaning)
    for broader in terms.broader_classes(kind):
        graph.add((own, RDFS.subClassOf, broader))
        graph.add((broader, RDF.type, OWL.Class))
    for declared in kind.properties:
        term = terms.property_of(kind, declared.name)
        sort = OWL.ObjectProperty if declared.refers_to else OWL.DatatypeProperty
        _declare(graph, term, sort, declared.meaning)
        _relate(graph, term, own, terms.range_of(declared))
        _align(graph, term, sort, declared.aligned)


def _add_link(graph: Graph, kinds: Sequence[EdgeType]) -> None:
    first, link = kinds[0], terms.link_of(kinds[0])
    source = terms.class_of(first.source)
    _declare(graph, link, OWL.ObjectProperty, " ".join(kind.meaning for kind in kinds))
    _relate(graph, link, source, _any_target(graph, kinds, "link"))
    _align(graph, link, OWL.ObjectProperty, first.aligned)
    if first.properties:
        _add_class(graph, first, f"One {first.name} edge, with its properties.")
        for end, held in (("source", source), ("target", _any_target(graph, kinds, "edge"))):
            term = terms.property_of(first, end)
            _declare(graph, term, OWL.ObjectProperty, f"The {end} of the edge.")
            _relate(graph, term, terms.class_of(first), held)


def _any_target(graph: Graph, kinds: Sequence[EdgeType], use: str) -> Node:
    """OWL wants a union of its own for each use."""
    classes = [terms.class_of(kind.target) for kind in kinds]
    if len(classes) == 1:
        return classes[0]
    union = BNode(f"{kinds[0].name}_{use}_target")
    graph.add((union, RDF.type, OWL.Class))
    graph.add((union, OWL.unionOf, rdf_list(graph, classes)))
    return union


def _declare(graph: Graph, term: URIRef, sort: URIRef, meaning: str) -> None:
    graph.add((term, RDF.type, sort))
    graph.add((term, RDFS.label, Literal(term.removeprefix(terms.LC))))
    graph.add((term, RDFS.comment, Literal(meaning)))


def _relate(graph: Graph, term: URIRef, domain: Node, held: Node) -> None:
    graph.add((term, RDFS.domain, domain))
    graph.add((term, RDFS.range, held))


def _align(graph: Graph, term: URIRef, sort: URIRef, aligned: Sequence[str]) -> None:
    for name in aligned:
        broader: Node = terms.published(name)
        graph.add((broader, RDF.type, sort))
        if name.startswith("^"):
            inverse = BNode(f"inverse_{name[1:].replace(':', '_')}")
            graph.add((inverse, OWL.inverseOf, broader))
            broader = inverse
        graph.add((term, RDFS.subPropertyOf, broader))
