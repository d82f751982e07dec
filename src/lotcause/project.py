"""Project, the Python API: one method for each command.

Methods import what they need when called, so that a light command does not wait for pandas.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lotcause import __version__
from lotcause.errors import InputError, StoreError
from lotcause.kg import open_store
from lotcause.schema.names import quoted
from lotcause.schema.summaries import Ingested, Score

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.schema.batches import BatchTable
    from lotcause.schema.diagnosis import Diagnosis
    from lotcause.schema.plant import Plant
    from lotcause.schema.rows import Rows

FilePath = str | os.PathLike[str]

DEFAULT_STORE = "lotcause.graph"
METHODS = ("hybrid",)
QUERY_SECONDS = 30.0

log = logging.getLogger("lotcause")


class Project:
    """One plant's graph. Warnings and progress go to the `lotcause` logger."""

    def __init__(self, store: FilePath = DEFAULT_STORE) -> None:
        self._store = open_store(store)

    def plant(self) -> Plant:
        """The plant description that the store holds."""
        with self._store.read() as graph:
            return self._plant(graph)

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

    def trace(
        self,
        batches: str | Iterable[str] = (),
        *,
        method: str = "hybrid",
        top: int = 10,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> list[Diagnosis]:
        """Rank the causes of each selected defect, and record them in the graph.

        The selection chooses what is traced; the network is learned from every batch.
        """
        from lotcause.inference.tracing import trace
        from lotcause.kg.causes import write_trace
        from lotcause.schema.selection import select

        _check_method(method)
        if top < 1:
            raise InputError(f"top should be 1 or more, not {top}.")
        self.plant()  # a mistyped store is reported, not created
        with self._store.write() as graph:
            history = self._history(graph)
            ids = [batches] if isinstance(batches, str) else list(map(str, batches))
            diagnoses, links = trace(history, select(history, ids, where, since, until), top=top)
            log.info("Writing the graph")
            write_trace(graph, diagnoses, links, method=method, version=__version__)
        return diagnoses

    def run(
        self,
        files: FilePath | Iterable[FilePath],
        plant: FilePath | Plant | None = None,
        **trace_options: Any,
    ) -> list[Diagnosis]:
        """`ingest`, then `trace` with `trace_options`."""
        self.ingest(files, plant)
        return self.trace(**trace_options)

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = QUERY_SECONDS,
    ) -> Rows:
        """Run Cypher that only reads the graph, for at most `timeout` seconds."""
        return self._store.query(cypher, parameters or {}, timeout)

    def evaluate(self, truth: FilePath, *, method: str = "hybrid") -> Score:
        """Trace every defect, store nothing, and score the rankings against known causes."""
        from lotcause.inference.evaluation import DEEPEST_RANK, score_diagnoses
        from lotcause.inference.tracing import trace
        from lotcause.ingestion.truth import read_truth

        _check_method(method)
        with self._store.read() as graph:
            history = self._history(graph)
        known = read_truth(Path(truth), history.plant)
        diagnoses, _ = trace(history, history.values.index, top=DEEPEST_RANK)
        return score_diagnoses(diagnoses, known)

    def _plant(self, graph: Snapshot) -> Plant:
        from lotcause.kg.process import read_plant

        if plant := read_plant(graph):
            return plant
        raise StoreError(f"There is no store at {self._store} yet: `lotcause ingest` makes one.")

    def _history(self, graph: Snapshot) -> BatchTable:
        from lotcause.kg.observations import read_batches

        return read_batches(graph, self._plant(graph))


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {quoted(method)}. Use {' or '.join(METHODS)}.")
