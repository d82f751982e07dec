"""Gives node and edge frames the columns and types that the ontology declares."""

import pandas as pd

from lotcause.schema.batches import DTYPES, value_type
from lotcause.schema.ontology import EdgeType, Kind, NodeType, ValueType

ENDS = ["source", "target"]


def conform(kind: Kind, frame: pd.DataFrame | None) -> pd.DataFrame:
    """The frame with every declared column, in order and sorted, as a Snapshot returns it."""
    keys = ENDS if isinstance(kind, EdgeType) else [kind.key]
    types: dict[str, ValueType] = dict.fromkeys(keys, "text")
    types |= {declared.name: declared.type for declared in kind.properties}
    if frame is None:
        return pd.DataFrame({name: pd.array([], DTYPES[held]) for name, held in types.items()})
    further = sorted(name for name in frame.columns if name not in types)
    if further and not (isinstance(kind, NodeType) and kind.open):
        raise ValueError(f"the ontology does not declare {further}")
    types |= {name: value_type(frame[name]) for name in further}
    typed = frame.reindex(columns=list(types))
    for (name, held), dtype in zip(types.items(), typed.dtypes, strict=True):
        if dtype != DTYPES[held]:
            typed[name] = typed[name].astype(DTYPES[held])
    return typed.sort_values(keys, kind="stable", ignore_index=True)
