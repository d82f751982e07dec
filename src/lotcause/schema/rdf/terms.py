"""The IRIs of classes, properties and nodes. They are URNs: no web site stands behind them."""

from urllib.parse import quote

from rdflib import OWL, PROV, RDF, RDFS, SH, SKOS, SOSA, SSN, XSD, Namespace, URIRef

from lotcause.schema.graph import kind_name
from lotcause.schema.ontology import EdgeType, Kind, NodeType, Property, ValueType

LC = Namespace("urn:lotcause:ontology:")
SHAPE = Namespace("urn:lotcause:shape:")
QUDT = Namespace("http://qudt.org/schema/qudt/")
UNIT = Namespace("http://qudt.org/vocab/unit/")

PREFIXES = {
    "lc": str(LC),
    "shape": str(SHAPE),
    "owl": str(OWL),
    "prov": str(PROV),
    "qudt": str(QUDT),
    "rdf": str(RDF),
    "rdfs": str(RDFS),
    "sh": str(SH),
    "skos": str(SKOS),
    "sosa": str(SOSA),
    "ssn": str(SSN),
    "unit": str(UNIT),
    "xsd": str(XSD),
}
DATATYPES: dict[ValueType, URIRef] = {
    "text": XSD.string,
    "number": XSD.double,
    "integer": XSD.integer,
    "time": XSD.dateTime,
}


def published(term: str) -> URIRef:
    """The IRI of a term such as `sosa:Observation`, whichever way it is marked to point."""
    prefix, _, name = term.removeprefix("^").partition(":")
    return URIRef(PREFIXES[prefix] + name)


def class_name(kind: Kind) -> str:
    """An edge with properties is also a resource, of a class such as `LikelyCause`."""
    return kind.label if isinstance(kind, NodeType) else kind_name(kind).title().replace("_", "")


def class_of(kind: Kind) -> URIRef:
    return LC[class_name(kind)]


def broader_classes(kind: Kind) -> list[URIRef]:
    return list(map(published, kind.aligned)) if isinstance(kind, NodeType) else [PROV.Entity]


def link_of(edge_type: EdgeType) -> URIRef:
    return LC[edge_type.name]


def property_of(kind: Kind, name: str) -> URIRef:
    """Named with its class, since `value` is text on a Condition and a number on a Result."""
    return LC[f"{class_name(kind)}.{name}"]


def range_of(declared: Property) -> URIRef:
    return class_of(declared.refers_to) if declared.refers_to else DATATYPES[declared.type]


def node_namespace(plant: str, kind: Kind) -> str:
    """What the IRI of each such node starts with. Two plants can share a triple store."""
    return f"urn:lotcause:plant:{escaped(plant)}:{class_name(kind)}:"


def escaped(key: str) -> str:
    return quote(key, safe="")
