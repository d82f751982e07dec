"""The ranked causes that tracing left in the graph, read back."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.schema import ontology


def read_causes(graph: Snapshot) -> pd.DataFrame:
    """A row for each cause of each `result`, by rank, with the run that wrote it."""
    names = {"source": "result", "target": "name", "cause_group": "group", "to_check": "check"}
    edges = graph.edges(ontology.LIKELY_CAUSE).rename(columns=names)
    runs = graph.nodes(ontology.RUN).set_index("id")[["at", "version", "revision", "learned_from"]]
    return edges.join(runs, on="run").sort_values("rank", kind="stable")
