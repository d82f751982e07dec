"""Finds what another client left in Neo4j that a snapshot passes over, or quietly converts.

The ontology travels as parameters: a query for each kind would take longer to plan than to run.
"""

from typing import Any

from lotcause.kg.neo4j.statements import own_label
from lotcause.kg.store import GraphStore
from lotcause.schema.graph import kind_name
from lotcause.schema.ontology import COLUMN, EDGE_TYPES, KINDS, NODE_TYPES
from lotcause.schema.violations import Violation

_SECONDS = 3_600.0
_OURS = "|".join(map(own_label, NODE_TYPES))


def _key(node: str) -> str:
    keys = ", ".join(f"{node}.`{key}`" for key in sorted({kind.key for kind in NODE_TYPES}))
    return f"coalesce(toStringOrNull(coalesce({keys})), 'element ' + elementId({node}))"


def _label(node: str) -> str:
    """Null for another application's node."""
    return f"head([own IN labels({node}) WHERE $labels[own] IS NOT NULL | $labels[own]])"


def _misfit_properties(key: str) -> str:
    return f"""
    WITH *, $types[kind] AS types, properties(x) AS held
    UNWIND [name IN keys(held) WHERE NOT CASE types[name]
      WHEN 'number' THEN held[name] IS :: FLOAT | INTEGER
      WHEN 'text' THEN held[name] IS :: STRING
      WHEN 'integer' THEN held[name] IS :: INTEGER
      WHEN 'time' THEN held[name] IS :: LOCAL DATETIME
      ELSE false END] AS name
    RETURN kind, {key}, name + coalesce(' is not of type ' + types[name], ' is not declared')
    """


_NODES = f"MATCH (x:{_OURS}) WITH x, {_label('x')} AS kind"
_ENDS = f"{_key('a')} + ' -> ' + {_key('b')}"
# Each returns a kind, a key and a problem.
_QUESTIONS = (
    _NODES + _misfit_properties(_key("x")),
    f"""{_NODES} WHERE NOT kind IN labels(x) OR x[$keys[kind]] IS NULL
    RETURN kind, {_key("x")}, 'has lost its label or its key'""",
    f"""MATCH (a)-[x]->(b) WHERE size(keys(x)) > 0 AND type(x) IN $names AND a:{_OURS}
    WITH a, x, b, type(x) AS kind {_misfit_properties(_ENDS)}""",
    # Another application may link its own nodes to ours, by edges with names of its own.
    f"""MATCH (a)-[x]->(b) WITH a, b, type(x) AS kind, {_label("a")} AS one, {_label("b")} AS other
    WHERE CASE WHEN one IS NOT NULL AND other IS NOT NULL THEN NOT [one, kind, other] IN $edges
      ELSE coalesce(one, other) IS NOT NULL AND kind IN $names END
    RETURN kind, {_ENDS}, 'is not declared between such nodes'""",
)


def unseen_violations(store: GraphStore) -> list[Violation]:
    parameters = _ontology(store)
    found: dict[tuple[str, str], list[str]] = {}
    for cypher in _QUESTIONS:
        for kind, key, problem in store.query(cypher, parameters, _SECONDS).values:
            found.setdefault((kind, problem), []).append(key)
    return [Violation(*rule, tuple(sorted(keys))) for rule, keys in sorted(found.items())]


def _ontology(store: GraphStore) -> dict[str, Any]:
    columns = store.query(f"MATCH (c:{own_label(COLUMN)}) RETURN c.property, c.type", {}, _SECONDS)
    cells = {str(name): str(held) for name, held in columns.values}
    types = {kind_name(kind): {each.name: each.type for each in kind.properties} for kind in KINDS}
    return {
        "labels": {own_label(kind): kind.label for kind in NODE_TYPES},
        "keys": {kind.label: kind.key for kind in NODE_TYPES},
        "types": types | {n.label: {**cells, **types[n.label]} for n in NODE_TYPES if n.open},
        "names": [kind.name for kind in EDGE_TYPES],
        "edges": [[kind.source.label, kind.name, kind.target.label] for kind in EDGE_TYPES],
    }
