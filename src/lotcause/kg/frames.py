"""Gives node and edge frames the columns and types that the ontology declares."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lotcause.schema.batches import DTYPES, value_type
from lotcause.schema.graph import key_columns
from lotcause.schema.ontology import Kind, NodeType, ValueType

ENDS = ["source", "target"]


def conform(kind: Kind, frame: pd.DataFrame | None) -> pd.DataFrame:
    """The frame with every declared column, in order and sorted, as a Snapshot returns it."""
    frame, keys = typed(kind, frame), key_columns(kind)
    if len(frame) > 1:  # Arrow sorts text several times as fast as pandas
        ends = pa.table({key: frame[key] for key in keys})
        order = pc.sort_indices(ends, [(key, "ascending") for key in keys]).to_numpy()
        if (order[1:] < order[:-1]).any():
            frame = frame.take(order.astype("intp"))
    return frame.reset_index(drop=True)


def typed(kind: Kind, frame: pd.DataFrame | None) -> pd.DataFrame:
    types: dict[str, ValueType] = dict.fromkeys(key_columns(kind), "text")
    types |= {declared.name: declared.type for declared in kind.properties}
    if frame is None:
        return pd.DataFrame({name: pd.array([], DTYPES[held]) for name, held in types.items()})
    further = sorted(name for name in frame.columns if name not in types)
    if further and not (isinstance(kind, NodeType) and kind.open):
        raise ValueError(f"the ontology does not declare {further}")
    if any("`" in name for name in further):
        raise ValueError("a property's name cannot hold a backtick")
    types |= {name: value_type(frame[name]) for name in further}
    frame = frame.reindex(columns=list(types))
    for (name, held), dtype in zip(types.items(), frame.dtypes, strict=True):
        if dtype != DTYPES[held]:
            frame[name] = frame[name].astype(DTYPES[held])
    return frame
