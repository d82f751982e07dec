"""Writes docs/graph.md from the ontology: `python scripts/write_graph_page.py`."""

from pathlib import Path

from lotcause.schema.graph import describe_bounds, edges_by_name
from lotcause.schema.ontology import NODE_TYPES

PAGE = Path(__file__).resolve().parent.parent / "docs" / "graph.md"

OPENING = """\
<!-- Generated from src/lotcause/schema/ontology/ by scripts/write_graph_page.py. -->

# The graph

Every kind of node and edge, by the names that [Cypher](cookbook.md) uses on both stores.
[`lotcause check`](exchange.md#checking-a-store) holds a store to the rules on this page.

Facts are of three kinds. **Observed** facts come from a plant's files. **Claimed** facts are
statements about causes. **Derived** facts are written by `trace`, and withdrawn when the data under
them changes.

"Also" gives the broader terms that an [RDF export](exchange.md#rdf) states; `^` marks one that
points the other way.
"""


def page():
    lines = [OPENING, *_diagram(), "", "## Nodes"]
    for kind in NODE_TYPES:
        also = f" Also {_terms(kind.aligned)}." if kind.aligned else ""
        lines += ["", f"### {kind.label} ({kind.layer})", "", kind.meaning + also, ""]
        lines += _properties(kind, key=kind.key)
    header = ("Edge", "Meaning", "Fact", "Edges per source", "Edges per target", "Also")
    edges = [
        (
            f"`(:{kind.source.label})-[:{name}]->(:{kind.target.label})`",
            *(kind.meaning, kind.layer),
            kind.targets + (", of any kind" if len(kinds) > 1 and kind.targets != "any" else ""),
            *(kind.sources, _terms(kind.aligned)),
        )
        for name, kinds in edges_by_name().items()
        for kind in kinds
    ]
    lines += ["", "## Edges", "", *_table(header, edges)]
    for name, (kind, *_) in edges_by_name().items():
        if kind.properties:
            lines += ["", f"### {name}", "", *_properties(kind)]
    return "\n".join(lines) + "\n"


def _diagram():
    arrows = [
        f"  {kind.source.label} -->|{name}| {kind.target.label}"
        for name, kinds in edges_by_name().items()
        for kind in kinds
    ]
    return ["```mermaid", "flowchart LR", *arrows, "```"]


def _properties(kind, key=None):
    rows = [
        (f"`{each.name}`", each.type, each.meaning, "key" if each.name == key else _rules(each))
        for each in kind.properties
    ]
    return _table(("Property", "Type", "Meaning", "Rules"), rows)


def _rules(declared):
    rules = (
        declared.required and "required",
        declared.choices and f"one of {_terms(declared.choices)}",
        describe_bounds(declared),
        declared.not_above and f"not above `{declared.not_above}`",
        declared.refers_to and f"names a {declared.refers_to.label}",
        declared.per_source and f"{declared.per_source} among the edges of one source",
        declared.aligned and f"also {_terms(declared.aligned)}",
    )
    return "; ".join(filter(None, rules))


def _terms(names):
    return ", ".join(f"`{name}`" for name in names)


def _table(header, rows):
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
