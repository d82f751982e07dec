"""The questions that follow a diagnosis. None of them writes to the graph."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date

from lotcause.errors import InputError
from lotcause.project.base import OnStore, log
from lotcause.schema.inquiries import Change, Relative, WhatIf
from lotcause.schema.names import listing


class Inquiry(OnStore):
    def what_if(
        self,
        batch: str,
        *,
        normal: str | Iterable[str] = (),
        values: Mapping[str, str | float] | None = None,
    ) -> list[WhatIf]:
        """Predict the batch's qualities, had some parameters been `normal` or at `values`."""
        from lotcause.inference.what_if import what_if
        from lotcause.schema.selection import select

        names = [normal] if isinstance(normal, str) else list(normal)
        if not (names or values):
            raise InputError("Name a parameter to make normal (--normal) or to set (--set).")
        with self._store.read() as graph:
            select(self._history(graph), [batch])
            answers = what_if(self._tracer(graph), batch, names, values or {})
        if beyond := answers[0].beyond_history:
            log.warning("No batch has had %s so far out, so this is a guess.", listing(beyond))
        return answers

    def changes(
        self,
        *,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> list[Change]:
        """What is different about the selected batches, and which causes their extra defects have.

        With `since`, they are compared with the earlier batches that meet `where`; without it,
        with all other batches up to `until`.
        """
        from lotcause.inference.changes import changes
        from lotcause.schema.selection import select

        if not (where or since):
            raise InputError("Select the batches to look at, with --since or --where.")
        with self._store.read() as graph:
            history = self._history(graph)
            chosen = select(history, (), where, since, until)
            others = select(history, (), where if since else None, None, until).difference(chosen)
            return changes(self._tracer(graph), chosen, others)

    def related(
        self,
        batch: str,
        *,
        similar: int = 5,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> list[Relative]:
        """The good batches most like this one, and those that share its cause or a parent lot."""
        from lotcause.inference.related import related
        from lotcause.schema.ontology import MADE_FROM
        from lotcause.schema.selection import select

        with self._store.read() as graph:
            history, made_from = self._history(graph), graph.edges(MADE_FROM)
            select(history, [batch])
            scope, tracer = select(history, (), where, since, until), self._tracer(graph)
        siblings = {
            parent: made_from["source"][made_from["target"] == parent].tolist()
            for parent in made_from["target"][made_from["source"] == batch]
        }
        return related(tracer, batch, siblings, scope, similar)
