"""How a kind of node or edge is declared."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Literal

ValueType = Literal["text", "number", "integer", "time"]
Layer = Literal["observed", "claimed", "derived"]
Count = Literal["one", "at most one", "any"]


@dataclass(frozen=True)
class Property:
    name: str
    type: ValueType
    meaning: str
    required: bool = False
    choices: tuple[str, ...] = ()
    _: KW_ONLY
    least: float | None = None
    most: float | None = None
    not_above: str | None = None
    """Another property of the same node or edge."""
    refers_to: NodeType | None = None
    """It holds the key of such a node."""
    per_source: Literal["unique", "the same"] | None = None
    """What it is among the edges that leave one node."""
    aligned: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class NodeType:
    """A kind of node. Its first property is its key; an `open` one also takes a plant's columns."""

    label: str
    layer: Layer
    meaning: str
    properties: tuple[Property, ...]
    open: bool = False
    aligned: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.properties[0].name


@dataclass(frozen=True, eq=False)
class EdgeType:
    """A kind of edge between two kinds of node. Kinds that share a name share their properties.

    They also share `targets`, which counts the edges of that name that leave one node.
    """

    name: str
    source: NodeType
    target: NodeType
    layer: Layer
    meaning: str
    properties: tuple[Property, ...] = ()
    _: KW_ONLY
    targets: Count = "any"
    sources: Count = "any"
    aligned: tuple[str, ...] = ()
    """`^` marks a term that points the other way."""


Kind = NodeType | EdgeType


def key(name: str, meaning: str) -> Property:
    return Property(name, "text", meaning, required=True)
