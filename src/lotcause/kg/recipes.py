"""Adopted recipes in the graph."""

import json

import pandas as pd

from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.ontology.recipes import AIMS_AT, RECIPE, SETS
from lotcause.schema.recipes import Adopted

_AS_JSON = ("conditions", "targets", "settings", "windows")


def write_recipe(graph: Transaction, recipe: Adopted) -> None:
    described = {name: json.dumps(getattr(recipe, name), ensure_ascii=False) for name in _AS_JSON}
    graph.put_nodes(RECIPE, pd.DataFrame([vars(recipe) | described]))
    sets = [
        {"target": name, "category" if isinstance(value, str) else "value": value}
        | dict(zip(("low", "high"), recipe.windows.get(name, ()), strict=False))
        for name, value in recipe.settings.items()
    ]
    for edge_type, edges in ((SETS, sets), (AIMS_AT, [{"target": q} for q in recipe.targets])):
        known = set(graph.nodes(edge_type.target)["name"])
        frame = pd.DataFrame([edge for edge in edges if edge["target"] in known])
        own = frame.assign(source=recipe.name) if len(frame) else None
        graph.replace_edges(edge_type, own, [recipe.name])


def read_recipes(graph: Snapshot) -> list[Adopted]:
    """In order of adoption."""
    nodes = graph.nodes(RECIPE).sort_values("adopted_at", kind="stable")
    rows = nodes.astype(object).where(nodes.notna(), None).to_dict("records")
    return [
        Adopted(**{str(k): json.loads(v) if k in _AS_JSON else v for k, v in row.items()})
        for row in rows
    ]
