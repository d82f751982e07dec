"""The commands that bring a plant's files into the graph."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log
from lotcause.schema.names import quoted
from lotcause.schema.summaries import Ingested

if TYPE_CHECKING:
    from lotcause.schema.plant import Plant


class Loading(OnStore):
    def ingest(
        self, files: FilePath | Iterable[FilePath], plant: FilePath | Plant | None = None
    ) -> Ingested:
        """Load or update batches from CSV files, joined on the batch key: all of them or none.

        Without `plant`, the description that the store holds is used.
        """
        from lotcause.ingestion import update as updates
        from lotcause.ingestion.batch_files import read_batch_files
        from lotcause.ingestion.join import join
        from lotcause.kg import observations, process
        from lotcause.schema.plant_file import read_plant

        paths = [Path(f) for f in ([files] if isinstance(files, str | os.PathLike) else files)]
        if not paths:
            raise InputError("Name at least one file to load.")
        with self._store.read() as graph:
            before = process.read_plant(graph)
            described = read_plant(Path(plant)) if isinstance(plant, str | os.PathLike) else plant
            if not (described := described or before):
                raise InputError("A new store needs a plant description: give --plant.")
            updates.check_same_plant(before, described)
            types = updates.standing_types(observations.read_types(graph), before, described)
        log.info("Reading %s", ", ".join(path.name for path in paths))
        tables, notes = read_batch_files(paths, described, types)

        with self._store.write() as graph:
            before = process.read_plant(graph)
            updates.check_same_plant(before, described)
            stored = observations.read_batches(graph, described)
            joined = join(tables, stored)
            update = updates.plan_update(stored, before, joined)
            notes += joined.notes + updates.unjudged_notes(update.table)
            if not update.is_empty:
                log.info("Writing the graph")
                renamed = observations.write_update(graph, update)
                notes += [
                    f"In Cypher, column {quoted(name)} is the Batch property `{held}`."
                    for name, held in renamed.items()
                ]
            revision = graph.revision + (not update.is_empty)
        for note in notes:
            log.warning("%s", note)
        return Ingested(
            batches=len(update.table),
            added=len(update.added),
            changed=len(update.changed),
            unchanged=len(joined.ids) - len(update.added) - len(update.changed),
            new_columns=len(update.new_columns),
            defects=update.table.count_defects(),
            revision=revision,
        )
