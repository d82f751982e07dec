"""What sources bring besides cells: lab tests, specifications, samples and genealogy."""

import pandas as pd

from lotcause.kg.frames import ENDS
from lotcause.kg.process import replace_nodes
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.batches import Records, Update, among
from lotcause.schema.ontology import (
    HAS_TEST,
    LIMITS,
    MADE_FROM,
    QUALITY,
    SAMPLES,
    SPECIFICATION,
    TEST,
    NodeType,
)

RECORD_KINDS = (TEST, SPECIFICATION, SAMPLES, MADE_FROM, HAS_TEST, LIMITS)


def read_records(graph: Snapshot) -> Records:
    return {
        kind: graph.nodes(kind) if isinstance(kind, NodeType) else graph.edges(kind)
        for kind in (TEST, SPECIFICATION, SAMPLES, MADE_FROM)
    }


def write_records(graph: Transaction, update: Update) -> None:
    """After the batches and qualities that they hang on."""
    for kind, frame in update.records.items():
        if isinstance(kind, NodeType):
            replace_nodes(graph, kind, frame)
        else:
            graph.replace_edges(kind, frame)
    if TEST in update.records:
        graph.replace_edges(HAS_TEST, _edges(graph.nodes(TEST), "batch", "id"))
    if SPECIFICATION in update.records or update.plant_changed:
        revisions = graph.nodes(SPECIFICATION)
        known = among(revisions["quality"], graph.nodes(QUALITY)["name"])
        graph.replace_edges(LIMITS, _edges(revisions[known], "id", "quality"))


def _edges(nodes: pd.DataFrame, source: str, target: str) -> pd.DataFrame:
    return nodes[[source, target]].set_axis(ENDS, axis="columns")
