"""The ontology's rules, on whole frames. `schema.rdf.shacl` states the same rules as shapes."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lotcause.schema import ontology
from lotcause.schema.batches import DEFECT_STATES, among, judge
from lotcause.schema.graph import Graph, describe_bounds, edges_by_name, key_columns, kind_name
from lotcause.schema.names import listing
from lotcause.schema.ontology import Count, EdgeType, Kind, NodeType, Property
from lotcause.schema.violations import Violation


def violation(kind: Kind, problem: str, rows: pd.DataFrame) -> Violation:
    """With no rows it has no keys, and is not reported."""
    keys = rows[key_columns(kind)].drop_duplicates().fillna("(no key)")
    return Violation(kind_name(kind), problem, tuple(map(" -> ".join, keys.to_numpy())))


def declared_violations(graph: Graph) -> Iterator[Violation]:
    for kind, frame in graph.items():
        yield violation(kind, "is there twice", frame[frame.duplicated(key_columns(kind))])
        for declared in kind.properties:
            for problem, broken in _value_problems(graph, frame, declared):
                yield violation(kind, f"{declared.name} {problem}", frame[broken.fillna(False)])
    for kinds in edges_by_name().values():
        yield from _edge_violations(graph, kinds)
    yield from _result_violations(graph)


def _value_problems(
    graph: Graph, frame: pd.DataFrame, declared: Property
) -> Iterator[tuple[str, pd.Series]]:
    values = frame[declared.name]
    if declared.required:
        yield "is missing", values.isna()
    if declared.choices:
        choices = declared.choices
        yield f"is not one of {listing(choices)}", values.notna() & ~values.isin(choices)
    if bounds := describe_bounds(declared):
        least = -np.inf if declared.least is None else declared.least
        most = np.inf if declared.most is None else declared.most
        yield f"is not {bounds}", (values < least) | (values > most)
    if declared.not_above:
        yield f"is above {declared.not_above}", values > frame[declared.not_above]
    if named := declared.refers_to:
        known = among(values, graph[named][named.key].dropna())
        yield f"names a {named.label} that does not exist", values.notna() & ~known


def _edge_violations(graph: Graph, kinds: Sequence[EdgeType]) -> Iterator[Violation]:
    first, edges = kinds[0], pd.concat([graph[kind] for kind in kinds], ignore_index=True)
    leaving = f"{first.name} edge to any {' or '.join(kind.target.label for kind in kinds)}"
    yield from _miscounted(graph, first.source, edges["source"], first.targets, leaving)
    for kind in kinds:
        arriving = f"{kind.name} edge from any {kind.source.label}"
        yield from _miscounted(graph, kind.target, graph[kind]["target"], kind.sources, arriving)
    for declared in (declared for declared in first.properties if declared.per_source):
        given = edges[["source", declared.name]].dropna()
        if declared.per_source == "unique":
            sources = given["source"][given.duplicated()]
        else:
            sources = (distinct := given.drop_duplicates()["source"])[distinct.duplicated()]
        problem = f"{declared.name} is not {declared.per_source} among its {first.name} edges"
        yield violation(first.source, problem, sources.to_frame(first.source.key))


def _miscounted(
    graph: Graph, node_type: NodeType, ends: pd.Series, count: Count, edge: str
) -> Iterator[Violation]:
    if count == "one":
        nodes = graph[node_type][[node_type.key]]
        yield violation(node_type, f"has no {edge}", nodes[~among(nodes[node_type.key], ends)])
    if count != "any":
        repeated = ends[ends.duplicated()].to_frame(node_type.key)
        yield violation(node_type, f"has more than one {edge}", repeated)


def _result_violations(graph: Graph) -> Iterator[Violation]:
    results = graph[ontology.RESULT]
    value, lower, upper = results["value"], results["lower"], results["upper"]
    state = results["state"].fillna("")
    judged = judge(value, lower, upper, results["censored"]).fillna("")
    fits = np.where(value.notna(), state == judged, state.isin(["ok", "fail"]))
    yield violation(ontology.RESULT, "state contradicts the limits", results[~fits])
    traced = among(results["id"], graph[ontology.LIKELY_CAUSE]["source"])
    good = ~state.isin(DEFECT_STATES)
    yield violation(ontology.RESULT, "has causes, but is no defect", results[traced & good])
