"""Frozen control limits and kept gauge checks in the graph."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import pandas as pd

from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.charts import Design, GaugePair, Limits, Lines
from lotcause.schema.names import compound_key
from lotcause.schema.ontology.charts import (
    CONTROL_LIMITS,
    GAUGE_CHECK,
    LIMITS_OF_PARAMETER,
    LIMITS_OF_QUALITY,
)

_LISTS = {"rules": int, "removed": int, "widened": str, "notes": str, "bad": str, "split_by": str}


def read_limits(graph: Snapshot) -> list[Limits]:
    """All that are frozen, the latest last. Their column may since have left the plant."""
    nodes = graph.nodes(CONTROL_LIMITS).sort_values("frozen_at", kind="stable")
    nodes = nodes.fillna(dict.fromkeys((*_LISTS, "condition", "subgroup", "inspected"), ""))
    return [_limits(node) for node in nodes.to_dict("records")]


def write_limits(graph: Transaction, frozen: Sequence[tuple[Limits, Lines]]) -> None:
    """Each replaces any for the same column, kind, subgroup and condition."""
    nodes = pd.DataFrame([_node(limits) | lines._asdict() for limits, lines in frozen])
    graph.put_nodes(CONTROL_LIMITS, nodes)
    edges = pd.DataFrame({"source": nodes["id"], "target": nodes["charted"]})
    for edge_type in (LIMITS_OF_QUALITY, LIMITS_OF_PARAMETER):
        known = edges["target"].isin(graph.nodes(edge_type.target)["name"])
        graph.replace_edges(edge_type, edges[known], nodes["id"])


def _node(limits: Limits) -> dict[str, Any]:
    node, design = asdict(limits), limits.design
    node |= node.pop("design")
    node |= {"charted": node.pop("column"), "split_by": node.pop("by")}  # keywords of Cypher
    node |= {name: "\n".join(map(str, node[name])) for name in _LISTS}
    node["id"] = compound_key(limits.column, *design.identity, limits.condition)
    return {name: None if value == "" else value for name, value in node.items()}


def _limits(node: dict[Any, Any]) -> Limits:
    node |= {name: tuple(map(item, node[name].splitlines())) for name, item in _LISTS.items()}
    node["by"] = node["split_by"]
    node["design"] = Design(**{field.name: node[field.name] for field in fields(Design)})
    node |= {"column": node["charted"], "frozen_at": node["frozen_at"].to_pydatetime()}
    return Limits(**{field.name: node[field.name] for field in fields(Limits)})


def read_gauges(graph: Snapshot) -> list[GaugePair]:
    nodes = graph.nodes(GAUGE_CHECK).astype(object)
    return [GaugePair(*row) for row in nodes.where(nodes.notna(), None).to_numpy()]


def write_gauge(graph: Transaction, pair: GaugePair) -> None:
    graph.put_nodes(GAUGE_CHECK, pd.DataFrame([pair]).astype({"tolerance": float}))


def remove_gauge(graph: Transaction, gauge: str) -> None:
    graph.remove_nodes(GAUGE_CHECK, [gauge])
