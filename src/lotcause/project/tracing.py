"""The commands that rank causes, and score the rankings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause import __version__
from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log
from lotcause.schema.names import quoted
from lotcause.schema.summaries import Score

if TYPE_CHECKING:
    from lotcause.schema.diagnosis import Diagnosis

METHODS = ("hybrid",)


class Tracing(OnStore):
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
        from lotcause.inference.tracing import Tracer
        from lotcause.kg.causes import write_trace
        from lotcause.schema.selection import select

        _check_method(method)
        if top < 1:
            raise InputError(f"top should be 1 or more, not {top}.")
        self.plant()  # a mistyped store is reported, not created
        with self._store.write() as graph:
            history = self._history(graph)
            ids = [batches] if isinstance(batches, str) else list(map(str, batches))
            chosen = select(history, ids, where, since, until)
            tracer = Tracer(history)
            diagnoses, links = tracer.diagnose(chosen, top=top), tracer.network.links()
            log.info("Writing the graph")
            write_trace(graph, diagnoses, links, method=method, version=__version__)
        return diagnoses

    def evaluate(self, truth: FilePath, *, method: str = "hybrid") -> Score:
        """Trace every defect, store nothing, and score the rankings against known causes."""
        from lotcause.inference.evaluation import DEEPEST_RANK, score_diagnoses
        from lotcause.inference.tracing import Tracer
        from lotcause.ingestion.truth import read_truth

        _check_method(method)
        with self._store.read() as graph:
            history = self._history(graph)
        known = read_truth(Path(truth), history.plant)
        diagnoses = Tracer(history).diagnose(top=DEEPEST_RANK)
        return score_diagnoses(diagnoses, known)


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {quoted(method)}. Use {' or '.join(METHODS)}.")
