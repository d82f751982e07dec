"""The ontology's rules as SHACL shapes. `kg.check` applies the same rules to frames.

They keep to SHACL Core wherever it will do: pySHACL parses a SPARQL rule again for each node.
"""

from collections.abc import Mapping, Sequence

from rdflib import RDF, SH, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from lotcause.schema.batches import DEFECT_STATES
from lotcause.schema.graph import edges_by_name
from lotcause.schema.ontology import (
    LIKELY_CAUSE,
    NODE_TYPES,
    RESULT,
    Count,
    EdgeType,
    Kind,
    Property,
)
from lotcause.schema.rdf import terms
from lotcause.schema.rdf.owl import rdf_list

Limits = Mapping[URIRef, Node]

_GIVEN: Limits = {SH.minCount: Literal(1)}
_ABSENT: Limits = {SH.maxCount: Literal(0)}
_SINGLE: Limits = {SH.maxCount: Literal(1)}
_COUNTS: dict[Count, Limits] = {"one": {**_GIVEN, **_SINGLE}, "at most one": _SINGLE, "any": {}}


def add_shapes(graph: Graph) -> None:
    for node_type in NODE_TYPES:
        _add_node_shape(graph, node_type)
    for kinds in edges_by_name().values():
        _add_link_shapes(graph, kinds)
    _add_state_shape(graph)
    only_defects = {**_GIVEN, SH["in"]: rdf_list(graph, list(map(Literal, DEFECT_STATES)))}
    state = terms.property_of(RESULT, "state")
    _add_property(graph, _sources_shape(graph, LIKELY_CAUSE), "state", state, only_defects)


def _shape(kind: Kind) -> URIRef:
    return terms.SHAPE[terms.class_name(kind)]


def _add_node_shape(graph: Graph, kind: Kind) -> None:
    _describe(graph, _shape(kind), {RDF.type: SH.NodeShape, SH.targetClass: terms.class_of(kind)})
    for declared in kind.properties:
        path = terms.property_of(kind, declared.name)
        _add_property(graph, _shape(kind), declared.name, path, _limits(graph, kind, declared))


def _limits(graph: Graph, kind: Kind, declared: Property) -> Limits:
    limits = dict(_COUNTS["one" if declared.required else "at most one"])
    limits[SH["class"] if declared.refers_to else SH.datatype] = terms.range_of(declared)
    if declared.choices:
        limits[SH["in"]] = rdf_list(graph, list(map(Literal, declared.choices)))
    for term, bound in ((SH.minInclusive, declared.least), (SH.maxInclusive, declared.most)):
        if bound is not None:
            limits[term] = Literal(bound)
    if declared.not_above:
        limits[SH.lessThanOrEquals] = terms.property_of(kind, declared.not_above)
    return limits


def _add_link_shapes(graph: Graph, kinds: Sequence[EdgeType]) -> None:
    first, link = kinds[0], terms.link_of(kinds[0])
    targets = [kind.target for kind in kinds]
    leaving = {**_COUNTS[first.targets], **_of_class(graph, targets)}
    _add_property(graph, _shape(first.source), first.name, link, leaving)
    for kind in kinds:
        arriving = {**_COUNTS[kind.sources], **_of_class(graph, [kind.source])}
        path = _inverse(graph, link, f"{kind.target.label}_{kind.name}")
        _add_property(graph, _shape(kind.target), f"{kind.name}.in", path, arriving)
    if not first.properties:
        return
    _add_node_shape(graph, first)
    for end, held in (("source", [first.source]), ("target", targets)):
        limits = {**_COUNTS["one"], **_of_class(graph, held)}
        _add_property(graph, _shape(first), end, terms.property_of(first, end), limits)
    for declared in first.properties:
        if declared.per_source:
            _add_per_source(graph, first, declared)


def _add_per_source(graph: Graph, kind: EdgeType, declared: Property) -> None:
    shape = _sources_shape(graph, kind)
    source, held = terms.property_of(kind, "source"), terms.property_of(kind, declared.name)
    if declared.per_source == "the same":
        path = rdf_list(graph, [_inverse(graph, source, f"{kind.name}_{declared.name}"), held])
        _add_property(graph, shape, declared.name, path, _SINGLE)
        return
    rule = URIRef(f"{shape}.{declared.name}")
    query = (
        f"SELECT DISTINCT $this WHERE {{ ?one <{source}> $this . ?other <{source}> $this . "
        f"?one <{held}> ?same . ?other <{held}> ?same . FILTER (?one != ?other) }}"
    )
    message = f"{declared.name} is not unique among its {kind.name} edges"
    graph.add((shape, SH.sparql, rule))
    _describe(graph, rule, {SH.select: Literal(query), SH.message: Literal(message)})


def _add_state_shape(graph: Graph) -> None:
    """A Result is one of these cases, each of which limits some of its properties."""

    def state(name: str) -> Limits:
        return {SH.hasValue: Literal(name)}

    def under(comparison: URIRef, other: str) -> Limits:
        return {**_GIVEN, comparison: terms.property_of(RESULT, other)}

    below, up_to = SH.lessThan, SH.lessThanOrEquals
    within = {"state": state("ok"), "value": under(up_to, "upper")}
    cases: dict[str, dict[str, Limits]] = {
        "low": {"state": state("low"), "value": under(below, "lower"), "lower": _GIVEN},
        "high": {"state": state("high"), "upper": under(below, "value"), "value": _GIVEN},
        "within": {**within, "lower": under(up_to, "value")},
        "within_upper": {**within, "lower": _ABSENT, "upper": _GIVEN},
        "unjudged": {"state": _ABSENT, "value": _GIVEN, "lower": _ABSENT, "upper": _ABSENT},
        # What a bound settles takes more than comparisons of properties, so only `check` tests it.
        "censored": {"censored": _GIVEN, "value": _GIVEN},
        "passed": {"state": state("ok"), "value": _ABSENT},
        "failed": {"state": state("fail"), "value": _ABSENT},
    }
    shape = terms.SHAPE.Judgement
    options = {name: URIRef(f"{shape}.{name}") for name in cases}
    for name, case in cases.items():
        for held, limits in case.items():
            _add_property(graph, options[name], held, terms.property_of(RESULT, held), limits)
    rule = {
        RDF.type: SH.NodeShape,
        SH.targetClass: terms.class_of(RESULT),
        SH["or"]: rdf_list(graph, list(options.values())),
        SH.message: Literal("state contradicts the limits"),
    }
    _describe(graph, shape, rule)


def _sources_shape(graph: Graph, kind: EdgeType) -> URIRef:
    """The shape of the nodes that such edges leave."""
    shape = terms.SHAPE[kind.name]
    _describe(graph, shape, {RDF.type: SH.NodeShape, SH.targetSubjectsOf: terms.link_of(kind)})
    return shape


def _add_property(graph: Graph, owner: URIRef, name: str, path: Node, limits: Limits) -> None:
    shape = URIRef(f"{owner}.{name}")
    graph.add((owner, SH.property, shape))
    _describe(graph, shape, {RDF.type: SH.PropertyShape, SH.path: path, **limits})


def _describe(graph: Graph, subject: Node, facts: Limits) -> None:
    for predicate, value in facts.items():
        graph.add((subject, predicate, value))


def _inverse(graph: Graph, path: URIRef, use: str) -> Node:
    inverse = BNode(f"inverse_{use}")  # named, so that each export has the same bytes
    graph.add((inverse, SH.inversePath, path))
    return inverse


def _of_class(graph: Graph, kinds: Sequence[Kind]) -> Limits:
    if len(kinds) == 1:
        return {SH["class"]: terms.class_of(kinds[0])}
    options = [URIRef(f"{_shape(kind)}.instance") for kind in kinds]
    for option, kind in zip(options, kinds, strict=True):
        graph.add((option, SH["class"], terms.class_of(kind)))
    return {SH["or"]: rdf_list(graph, options)}
