"""The difference between two frames, as patches that each fit in one transaction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from lotcause.kg.neo4j import statements
from lotcause.kg.neo4j.connection import Runner
from lotcause.schema.batches import among
from lotcause.schema.ontology import EdgeType, Kind, NodeType

# What one transaction writes, or one page reads. Larger pieces were no faster.
MOST_ROWS = 10_000
MOST_CELLS = 100_000


@dataclass(frozen=True)
class Patch:
    """Makes `rows` the only nodes with these keys, or the only edges that leave them.

    A patch of nodes has a row for every key, or for none.
    """

    kind: Kind
    keys: list[str]
    rows: pd.DataFrame
    is_new: bool = False
    """Nothing is stored under the keys yet, which spares looking for it."""

    @property
    def turn(self) -> int:
        """Nodes come before their edges, and go after them."""
        if isinstance(self.kind, EdgeType):
            return 1
        return 0 if len(self.rows) else 2

    def apply(self, transaction: Runner) -> None:
        kind, frame = self.kind, self.rows.copy(deep=False)
        for name in statements.time_properties(kind):
            frame[name] = frame[name].map(pd.Timestamp.isoformat, na_action="ignore")
        rows = pa.Table.from_pandas(frame, preserve_index=False).to_pylist()
        if isinstance(kind, EdgeType):
            if not self.is_new:
                transaction.run(statements.delete_edges(kind), keys=self.keys)
            transaction.run(statements.create_edges(kind), rows=rows)
        elif rows:
            put = statements.create_nodes if self.is_new else statements.merge_nodes
            transaction.run(put(kind), rows=rows)
        else:
            transaction.run(statements.delete_nodes(kind), keys=self.keys)


def key_column(kind: Kind) -> str:
    return kind.key if isinstance(kind, NodeType) else "source"


def rows_at_a_time(columns: int) -> int:
    return max(1, min(MOST_ROWS, MOST_CELLS // columns))


def differences(
    kind: Kind, before: pd.DataFrame, after: pd.DataFrame
) -> Iterator[tuple[Patch, Patch]]:
    """Patches that turn `before` into `after`, each with the patch that undoes it."""
    key = key_column(kind)
    before = before.reindex(columns=after.columns)  # so that undoing clears a new property
    counts = pd.DataFrame({"old": before[key].value_counts(), "new": after[key].value_counts()})
    counts = counts.fillna(0).sort_index()
    recounted = counts.index[counts["old"] != counts["new"]]
    old, new = (frame[~among(frame[key], recounted)] for frame in (before, after))
    counts = counts[among(counts.index, recounted) | among(counts.index, _edited(old, new, key))]
    for _, alike in counts.groupby([counts["old"] > 0, counts["new"] > 0]):
        pieces = (alike.max(axis="columns").cumsum() - 1) // rows_at_a_time(len(after.columns))
        for _, piece in alike.groupby(pieces):
            keys = piece.index.tolist()
            old, new = (frame[among(frame[key], piece.index)] for frame in (before, after))
            yield Patch(kind, keys, new, is_new=old.empty), Patch(kind, keys, old)


def _edited(old: pd.DataFrame, new: pd.DataFrame, key: str) -> pd.Series:
    """The keys of the rows that differ, in two frames that have the same keys in the same order."""
    differs = np.zeros(len(new), dtype=bool)
    for name in new.columns:
        was, now = old[name].reset_index(drop=True), new[name].reset_index(drop=True)
        same = was.isna() & now.isna()
        if was.dtype == now.dtype:
            same |= (was == now).fillna(False)
        differs |= ~same.to_numpy(dtype=bool)
    return new[key][differs]
