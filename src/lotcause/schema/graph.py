"""The whole graph as a value: a frame for each kind of node and edge, as a store returns them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lotcause.schema.ontology import EDGE_TYPES, EdgeType, Kind, NodeType, Property

if TYPE_CHECKING:
    import pandas as pd

Graph = Mapping[Kind, "pd.DataFrame"]


def kind_name(kind: Kind) -> str:
    """The name that Cypher uses. Several kinds of edge may share one."""
    return kind.label if isinstance(kind, NodeType) else kind.name


def table_name(kind: Kind) -> str:
    """A name that no other kind has: `Batch`, or `Batch-HAS_RESULT-Result`."""
    if isinstance(kind, NodeType):
        return kind.label
    return edge_table_name(kind.source.label, kind.name, kind.target.label)


def edge_table_name(source: str, name: str, target: str) -> str:
    return f"{source}-{name}-{target}"


def key_columns(kind: Kind) -> list[str]:
    return [kind.key] if isinstance(kind, NodeType) else ["source", "target"]


def edges_by_name() -> dict[str, list[EdgeType]]:
    """Kinds that share a name differ only in their target."""
    named: dict[str, list[EdgeType]] = {}
    for edge_type in EDGE_TYPES:
        named.setdefault(edge_type.name, []).append(edge_type)
    return named


def describe_bounds(declared: Property) -> str:
    least, most = declared.least, declared.most
    if least is not None and most is not None:
        return f"from {least:g} to {most:g}"
    if least is not None:
        return f"{least:g} or more"
    return "" if most is None else f"{most:g} or less"
