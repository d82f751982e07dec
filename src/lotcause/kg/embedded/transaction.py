"""One generation as frames, with changes kept in memory until they are saved as the next."""

import shutil
from pathlib import Path

import ladybug

from lotcause.kg.embedded.database import connect
from lotcause.kg.embedded.tables import read_table, with_dependants, write_tables
from lotcause.kg.frames import conform
from lotcause.kg.pending import PendingChanges
from lotcause.schema.ontology import BATCH, KINDS

# Dropped tables leave holes in a file, so now and then it is built anew instead of copied.
_REBUILD_EVERY = 10


class FrameTransaction(PendingChanges):
    def __init__(self, revision: int, connection: ladybug.Connection | None) -> None:
        super().__init__(
            revision,
            lambda kind: read_table(connection, kind) if connection else conform(kind, None),
        )

    def save(self, base: Path, draft: Path) -> None:
        """Write the changed graph to `draft`. `base` is the generation that was read."""
        kinds = list(KINDS)
        # Most of a file hangs on its batches, so a copy gains nothing when they change.
        if BATCH not in self.changed and self.revision % _REBUILD_EVERY:
            shutil.copyfile(base, draft)
            stale = with_dependants(self.changed)
            kinds = [kind for kind in kinds if kind in stale]
        frames = {kind: self.frame(kind) for kind in kinds}
        data_bytes = sum(int(frame.memory_usage().sum()) for frame in frames.values())
        data_bytes += draft.stat().st_size if draft.exists() else 0
        columns = max(len(frame.columns) for frame in frames.values())
        with connect(draft, data_bytes, read_only=False, columns=columns) as connection:
            write_tables(connection, frames)
