"""The commands that bring a plant's files into the graph."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log, warn
from lotcause.schema.names import quoted
from lotcause.schema.summaries import Ingested

if TYPE_CHECKING:
    from lotcause.schema.plant import Plant


class Loading(OnStore):
    def ingest(
        self,
        files: FilePath | Iterable[FilePath],
        plant: FilePath | Plant | None = None,
        *,
        dry_run: bool = False,
    ) -> Ingested:
        """Load or update batches, lab results and the plant's other sources: all files or none.

        Without `plant`, the description that the store holds is used. A dry run writes nothing,
        and says what would change.
        """
        from lotcause.ingestion import update as updates
        from lotcause.ingestion.changes import describe_cells, describe_records
        from lotcause.ingestion.delivery import read_delivery
        from lotcause.ingestion.planning import plan_ingest
        from lotcause.kg import observations, process
        from lotcause.schema.plant_file import read_plant

        paths = paths_of(files)
        with self._store.read() as graph:
            before = process.read_plant(graph)
            described = read_plant(Path(plant)) if isinstance(plant, str | os.PathLike) else plant
            if not (described := described or before):
                raise InputError(
                    "A new store needs a plant description: give --plant. "
                    "`lotcause init` drafts one."
                )
            updates.check_same_plant(before, described)
            types = updates.standing_types(observations.read_types(graph), before, described)
        log.info("Reading %s", ", ".join(path.name for path in paths))
        delivery = read_delivery(paths, described, types)

        with ExitStack() as held:
            writing = None if dry_run else held.enter_context(self._store.write())
            graph = writing or held.enter_context(self._store.read())
            before = process.read_plant(graph)
            updates.check_same_plant(before, described)
            stored = observations.read_observed(graph, described)
            update, named, notes = plan_ingest(stored, before, delivery)
            revision = graph.revision
            if writing and not update.is_empty:
                log.info("Writing the graph")
                renamed, revision = observations.write_update(writing, update), revision + 1
                notes += [
                    f"In Cypher, column {quoted(name)} is the Batch property `{held}`."
                    for name, held in renamed.items()
                ]
        warn(dict.fromkeys(notes))
        cells = describe_cells(stored, before, update) if dry_run else []
        return Ingested(
            batches=len(update.table),
            added=len(update.added),
            changed=len(update.changed),
            unchanged=len(named.difference(update.added.append(update.changed), sort=False)),
            new_columns=len(set(update.new_columns) & set(described.columns)),
            defects=update.table.count_defects(),
            revision=revision,
            changes=describe_records(stored, update) + cells,
        )


def paths_of(files: FilePath | Iterable[FilePath]) -> list[Path]:
    if paths := [Path(f) for f in ([files] if isinstance(files, str | os.PathLike) else files)]:
        return paths
    raise InputError("Name at least one file.")
