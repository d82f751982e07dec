"""LotcauseUndo nodes: the rows that a load replaces, as they were at the revision before it."""

import io

import pandas as pd

from lotcause.kg.neo4j.connection import Runner
from lotcause.kg.neo4j.patches import Patch
from lotcause.schema.ontology import KINDS, Kind, NodeType

# How many writes may overtake a reader before it has to start again.
KEPT_REVISIONS = 4

_SWEPT_AT_A_TIME = 20
_COLUMN = "key"


def record(transaction: Runner, revision: int, patch: Patch) -> None:
    transaction.run(
        "CREATE (:LotcauseUndo {revision: $revision, kind: $kind, _keys: $keys, _rows: $rows})",
        revision=revision,
        kind=_name(patch.kind),
        keys=pd.DataFrame({_COLUMN: patch.keys}).to_parquet(index=False),
        rows=patch.rows.to_parquet(index=False),
    )


def since(transaction: Runner, revision: int, kind: Kind | None = None) -> list[Patch]:
    """The patches that lead back to `revision`, oldest first. The first with a key is right."""
    by_name = {_name(each): each for each in KINDS if kind in (each, None)}
    found = transaction.run(
        "MATCH (u:LotcauseUndo) WHERE u.revision >= $revision AND u.kind IN $kinds "
        "WITH u ORDER BY u.revision RETURN u.kind, u._keys, u._rows",
        revision=revision,
        kinds=list(by_name),
    )
    return [
        Patch(by_name[name], _frame(keys)[_COLUMN].tolist(), _frame(rows))
        for name, keys, rows in found
        if name and keys and rows  # not so for a node that is being swept
    ]


def sweep(transaction: Runner, revision: int) -> bool:
    """Remove some of the records that are too old to keep. True if there may be more."""
    removed = transaction.run(
        "MATCH (u:LotcauseUndo) WHERE u.revision < $oldest WITH u LIMIT $most DELETE u",
        oldest=revision - KEPT_REVISIONS,
        most=_SWEPT_AT_A_TIME,
    )
    return removed.consume().counters.nodes_deleted == _SWEPT_AT_A_TIME


def _name(kind: Kind) -> str:
    if isinstance(kind, NodeType):
        return kind.label
    return f"{kind.source.label} {kind.name} {kind.target.label}"


def _frame(parquet: bytes) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(parquet))
