"""The commands that rank causes, and score the rankings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause import __version__
from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log, warn
from lotcause.project.mining import or_mined
from lotcause.schema.names import listing, quoted
from lotcause.schema.summaries import Score

if TYPE_CHECKING:
    import pandas as pd

    from lotcause.schema.batches import BatchTable
    from lotcause.schema.claims import Claim
    from lotcause.schema.diagnosis import Diagnosis

METHODS = ("hybrid", "discrete")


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
        as_of: str | date | None = None,
        new: bool = False,
        relearn: bool = False,
    ) -> list[Diagnosis]:
        """Rank the causes of each selected defect, and record them in the graph.

        The selection chooses what is traced, and `new` narrows it to defects with no stored causes.
        A named batch with no defect is traced too, but not recorded; with `as_of`, nothing is.
        `relearn` learns the links anew even if the stored ones still fit.
        """
        from lotcause.kg.causes import untraced, write_trace
        from lotcause.kg.claims import write_credibility
        from lotcause.kg.drivers import replace_drivers
        from lotcause.project.networks import unless_stored
        from lotcause.schema.selection import select

        _check_method(method)
        if top < 1:
            raise InputError(f"top should be 1 or more, not {top}.")
        ids = [batches] if isinstance(batches, str) else list(map(str, batches))
        if as_of:
            history, claims = self._as_it_stood(as_of, ids)
            chosen = select(history, ids, where, since, until)
            return _trace_afresh(method, history, claims, chosen, top, complaints=bool(ids))
        self.plant()  # a mistyped store is reported, not created
        with self._store.write() as graph:
            history, claims = self._history(graph), self._claims(graph)
            chosen = select(history, ids, where, since, until)
            chosen = untraced(graph, history, chosen) if new else chosen
            links = network = None
            if method == "discrete":
                from lotcause.inference import credibility, discrete

                found = discrete.trace(history, chosen, or_mined(history, claims), top=top)
                trust = credibility.credibility(history, claims)
            else:
                tracer = (
                    self._tracer_for(graph, history, claims, relearn)
                    if relearn
                    else self._tracer(graph)
                )
                warn(tracer.screened.notes)
                found = tracer.diagnose(chosen, top=top, complaints=bool(ids))
                trust = tracer.knowledge.credibility
                replace_drivers(graph, tracer.drivers())
                if network := unless_stored(graph, tracer.network):
                    links = tracer.network.links()
            log.info("Writing the graph")
            defects = [diagnosis for diagnosis in found if diagnosis.state != "ok"]
            if defects or network:
                write_trace(
                    graph, defects, links, method=method, version=__version__, network=network
                )
            write_credibility(graph, trust)
        return found

    def evaluate(
        self, truth: FilePath | None = None, *, method: str = "hybrid", published: bool = False
    ) -> Score:
        """Score the rankings against the causes in `truth`, or else against the confirmed ones.

        `published` asks instead how well the discrete method predicts mined claims that it was
        not given. Nothing is stored.
        """
        from lotcause.inference.methods import score_method
        from lotcause.ingestion.truth import read_truth

        _check_method(method)
        if truth and published:
            raise InputError("The published protocol takes no truth file.")
        history, claims = self._knowledge()
        if published or method == "discrete":
            claims = or_mined(history, claims)
        if published:
            from lotcause.inference.discrete import published_protocol

            score = published_protocol(history, claims)
            log.warning("This is the discrete method's agreement with mined claims, not the truth.")
            return score
        known = read_truth(Path(truth), history.plant) if truth else None
        with self._store.read() as graph:
            return score_method(method, history, claims, known, partial(self._tracer_for, graph))

    def _as_it_stood(self, moment: str | date, needed: list[str]) -> tuple[BatchTable, list[Claim]]:
        from lotcause.ingestion.lab_history import tested_by
        from lotcause.schema.ontology import TEST
        from lotcause.schema.selection import as_it_stood, select, span

        with self._store.read() as graph:
            whole, tests = self._as_stored(graph), graph.nodes(TEST)
            history, claims = as_it_stood(whole, self._claims(graph), moment)
        select(whole, needed)
        if later := [batch for batch in needed if batch not in history.values.index]:
            raise InputError(f"Batch {listing(later)} had not been made by {moment}.")
        return tested_by(history, tests, span(moment, history.plant.timezone)[1]).capped(), claims


def _trace_afresh(
    method: str,
    history: BatchTable,
    claims: list[Claim],
    batches: pd.Index,
    top: int,
    *,
    complaints: bool,
) -> list[Diagnosis]:
    """With nothing that the store has learned or mined, since that has seen later batches."""
    from lotcause.inference import discrete, mining
    from lotcause.inference.tracing import Tracer

    if method == "discrete":
        return discrete.trace(history, batches, [*claims, *mining.mine(history).claims], top=top)
    tracer = Tracer(history, claims)
    warn(tracer.screened.notes)
    return tracer.diagnose(batches, top=top, complaints=complaints)


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {quoted(method)}. Use {' or '.join(METHODS)}.")
