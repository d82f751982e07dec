"""Writes whole Ladybug tables, with statements generated from the ontology.

A table is only ever filled by COPY while it is empty: Ladybug's other ways of changing rows are
many times slower, and mixing them with COPY corrupts it.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import ladybug
import pandas as pd
import pyarrow as pa

from lotcause.kg.embedded.database import connect, execute
from lotcause.kg.frames import ENDS
from lotcause.schema.batches import value_type
from lotcause.schema.ontology import EDGE_TYPES, EdgeType, Kind, NodeType

_COLUMN_TYPES = {"text": "STRING", "number": "DOUBLE", "integer": "INT64", "time": "TIMESTAMP"}


def with_dependants(changed: Iterable[Kind]) -> set[Kind]:
    """What must be written again with `changed`: edges point at row numbers, and share tables."""
    kinds = set(changed)
    names = {edge.name for edge in EDGE_TYPES if kinds & {edge, edge.source, edge.target}}
    return kinds | {edge for edge in EDGE_TYPES if edge.name in names}


def write_tables(path: Path, frames: Mapping[Kind, pd.DataFrame]) -> None:
    """Replace the tables in `frames`, which holds the dependants of each."""
    data_bytes = sum(int(frame.memory_usage().sum()) for frame in frames.values())
    data_bytes += path.stat().st_size if path.exists() else 0
    columns = max(len(frame.columns) for frame in frames.values())
    with connect(path, data_bytes, read_only=False, columns=columns) as connection:
        _replace(connection, frames)


def _replace(connection: ladybug.Connection, frames: Mapping[Kind, pd.DataFrame]) -> None:
    nodes = {kind: frame for kind, frame in frames.items() if isinstance(kind, NodeType)}
    edges = {kind: frame for kind, frame in frames.items() if isinstance(kind, EdgeType)}
    edge_tables = {kind.name: frame for kind, frame in edges.items()}
    statements = [
        *(f"DROP TABLE IF EXISTS `{name}`" for name in [*edge_tables, *(n.label for n in nodes)]),
        *(_node_table(kind, frame) for kind, frame in nodes.items()),
        *(_edge_table(name, frame) for name, frame in edge_tables.items()),
    ]
    for statement in ("BEGIN TRANSACTION", *statements, "COMMIT"):
        execute(connection, statement)
    for node, frame in nodes.items():
        _copy(connection, f"COPY `{node.label}` FROM $rows", frame)
    for edge, frame in edges.items():
        ends = f"(from='{edge.source.label}', to='{edge.target.label}')"
        _copy(connection, f"COPY `{edge.name}` FROM $rows {ends}", frame)
    execute(connection, "CHECKPOINT")


def _node_table(kind: NodeType, frame: pd.DataFrame) -> str:
    parts = [*_columns(frame), f"PRIMARY KEY(`{kind.key}`)"]
    return f"CREATE NODE TABLE `{kind.label}`({', '.join(parts)})"


def _edge_table(name: str, frame: pd.DataFrame) -> str:
    pairs = [f"FROM `{e.source.label}` TO `{e.target.label}`" for e in EDGE_TYPES if e.name == name]
    return f"CREATE REL TABLE `{name}`({', '.join([*pairs, *_columns(frame.drop(columns=ENDS))])})"


def _columns(frame: pd.DataFrame) -> list[str]:
    return [f"`{name}` {_COLUMN_TYPES[value_type(frame[name])]}" for name in frame.columns]


def _copy(connection: ladybug.Connection, statement: str, frame: pd.DataFrame) -> None:
    if frame.empty:
        return
    # Arrow turns NaN into real nulls. In one chunk, since Ladybug drops rows after an empty one.
    rows = pa.Table.from_pandas(frame, preserve_index=False).combine_chunks()
    rows = rows.rename_columns([f"c{number}" for number in range(rows.num_columns)])
    [[report, *_]] = execute(connection, statement, {"rows": rows}).get_all()
    if not report.startswith(f"{len(frame)} "):
        raise RuntimeError(f"{len(frame)} rows were given to Ladybug, but {report}")
