"""The plant description in the graph: steps, equipment, parameters and qualities."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import pandas as pd

from lotcause.kg.frames import ENDS
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema import ontology
from lotcause.schema.batches import among
from lotcause.schema.plant import Plant


def read_plant(graph: Snapshot) -> Plant | None:
    descriptions = graph.nodes(ontology.PLANT)["description"]
    return Plant.model_validate_json(descriptions.iloc[0]) if len(descriptions) else None


def write_plant(graph: Transaction, plant: Plant) -> None:
    steps, unit = plant.steps, plant.units.get
    parameters = [
        (name, role, unit(name))
        for step in steps
        for role, names in (("setting", step.settings), ("reading", step.readings))
        for name in names
    ]
    named = set(graph.nodes(ontology.PARAMETER)["name"])
    parameters += [_derived(plant, name) for name in plant.derived if name in named]
    machines = [(step.name, step.equipment) for step in steps if step.equipment]
    nodes: dict[ontology.NodeType, list[tuple[Any, ...]]] = {
        ontology.PLANT: [(plant.name, plant.model_dump_json(exclude_defaults=True))],
        ontology.STEP: [(step.name, number) for number, step in enumerate(steps, 1)],
        ontology.EQUIPMENT: list({(machine,) for _, machine in machines}),
        ontology.PARAMETER: [*parameters, (ontology.UNEXPLAINED, "unrecorded", None)],
        ontology.QUALITY: [(quality.name, unit(quality.name)) for quality in plant.qualities],
    }
    for node_type, rows in nodes.items():
        columns = [declared.name for declared in node_type.properties]
        replace_nodes(graph, node_type, pd.DataFrame(rows, columns=columns))
    edges = {
        ontology.AT_STEP: [(name, s.name) for s in steps for name in (*s.settings, *s.readings)],
        ontology.NEXT: [(step.name, following.name) for step, following in pairwise(steps)],
        ontology.RUNS_ON: machines,
    }
    for edge_type, pairs in edges.items():
        graph.replace_edges(edge_type, pd.DataFrame(pairs, columns=ENDS))


def add_derived(graph: Transaction, names: Iterable[str]) -> None:
    """Give a node to each of `names` that is a derived parameter, and has none yet."""
    nodes = graph.nodes(ontology.PARAMETER)
    if (new := set(names).difference(nodes["name"])) and (plant := read_plant(graph)):
        rows = [_derived(plant, name) for name in plant.derived if name in new]
        graph.put_nodes(ontology.PARAMETER, pd.DataFrame(rows, columns=nodes.columns))


def _derived(plant: Plant, name: str) -> tuple[str, str, str | None]:
    return name, "derived", plant.all_units.get(name)


def replace_nodes(graph: Transaction, node_type: ontology.NodeType, nodes: pd.DataFrame) -> None:
    """Leave just `nodes`. Those that stay keep their edges."""
    stored = graph.nodes(node_type)[node_type.key]
    graph.remove_nodes(node_type, stored[~among(stored, nodes[node_type.key])])
    graph.put_nodes(node_type, nodes)
