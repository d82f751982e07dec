"""Frozen control limits in the graph."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import pandas as pd

from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.charts import Design, Limits, Lines
from lotcause.schema.names import compound_key
from lotcause.schema.ontology.charts import CONTROL_LIMITS, LIMITS_OF_PARAMETER, LIMITS_OF_QUALITY

_LISTS = {"rules": int, "removed": int, "widened": str, "notes": str}


def read_limits(graph: Snapshot) -> list[Limits]:
    """All that are frozen, the latest last. Their column may since have left the plant."""
    nodes = graph.nodes(CONTROL_LIMITS).sort_values("frozen_at", kind="stable")
    nodes = nodes.fillna(dict.fromkeys((*_LISTS, "condition", "subgroup"), ""))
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
    node |= node.pop("design") | {"charted": node.pop("column")}
    node |= {name: "\n".join(map(str, node[name])) for name in _LISTS}
    node["id"] = compound_key(limits.column, design.kind, design.subgroup, limits.condition)
    return {name: None if value == "" else value for name, value in node.items()}


def _limits(node: dict[Any, Any]) -> Limits:
    node |= {name: tuple(map(item, node[name].splitlines())) for name, item in _LISTS.items()}
    node["design"] = Design(**{field.name: node[field.name] for field in fields(Design)})
    node |= {"column": node["charted"], "frozen_at": node["frozen_at"].to_pydatetime()}
    return Limits(**{field.name: node[field.name] for field in fields(Limits)})
