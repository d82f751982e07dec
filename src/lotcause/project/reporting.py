"""The command that writes the report, and the sections that the web app shows too."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from lotcause.project.base import NEWS, OBSERVED, FilePath, log
from lotcause.project.charts import Charts
from lotcause.project.drivers import Drivers
from lotcause.project.models import Models
from lotcause.project.pages import page_path, write_text
from lotcause.project.recipes import Recipes
from lotcause.project.rules import Rules
from lotcause.project.watching import Watching
from lotcause.schema.ontology import LIKELY_CAUSE, MADE_FROM, RUN

if TYPE_CHECKING:
    from lotcause.inference.arrays import Mask
    from lotcause.kg.store import Snapshot
    from lotcause.report.findings import Findings
    from lotcause.report.ledger import Ledger
    from lotcause.report.page import Section

_DRIVERS_DRAWN = 6


class Selection(TypedDict, total=False):
    where: Mapping[str, str] | None
    since: str | date | None
    until: str | date | None


class Reporting(Drivers, Watching, Recipes, Rules, Models, Charts):
    def report(
        self, page: FilePath, *, batch: str | None = None, **selection: Unpack[Selection]
    ) -> Path:
        """Write the selected period, or one batch, as an .html file that needs no other."""
        path = page_path(page)
        write_text(path, self.report_html(batch=batch, **selection))
        log.log(NEWS, "Wrote the report to %s.", path)
        return path

    def report_html(self, *, batch: str | None = None, **selection: Unpack[Selection]) -> str:
        """What `report` writes."""
        from lotcause.project.sections import alerts, charts, models, recipes, rules
        from lotcause.report.drivers import driver_sections
        from lotcause.report.overview import describe_period
        from lotcause.report.page import standalone

        with self._store.read() as graph:
            ledger = self._ledger(graph)
            if batch is not None:
                sections = self._batch_sections(graph, str(batch), selection)
                return standalone(f"Batch {batch}", sections, ledger.plant.name)
            chosen, sections = _chosen(ledger, selection), self._overview(graph, selection)
            if ledger.defective[chosen].any() and (drivers := self._drivers(graph)) is not None:
                sections[2:2] = driver_sections(drivers, _DRIVERS_DRAWN, "Over all batches.")
            sections[1:1] = self._warnings(graph)
            for feature in (alerts, charts, models, recipes, rules):
                sections += feature.sections(self, graph, ledger.ids[chosen])
        period = describe_period(ledger, chosen, **selection)
        return standalone(f"Quality report: {ledger.plant.name}", sections, period)

    def overview_sections(self, **selection: Unpack[Selection]) -> list[Section]:
        """The period at a glance, for a page of your own."""
        with self._store.read() as graph:
            first, *rest = self._overview(graph, selection)
            return [first, *self._warnings(graph), *rest]

    def batch_sections(self, batch: str, **selection: Unpack[Selection]) -> list[Section]:
        """One batch's results, causes and containment list, which the selection narrows."""
        with self._store.read() as graph:
            return self._batch_sections(graph, str(batch), selection)

    def _overview(self, graph: Snapshot, selection: Selection) -> list[Section]:
        from lotcause.report.overview import overview

        ledger = self._ledger(graph)
        comparable = _chosen(ledger, {"where": selection.get("where")})
        return overview(self._findings(graph), _chosen(ledger, selection), comparable)

    def _warnings(self, graph: Snapshot) -> list[Section]:
        from lotcause.inference.screening import warnings_about
        from lotcause.report.page import Note, Section

        found = self._remembered(
            graph, "warnings", lambda: warnings_about(self._as_stored(graph)), OBSERVED
        )
        notes = [Note(text, "warning") for text in found]
        return [Section.of("Before you trust this", *notes)] if notes else []

    def _batch_sections(self, graph: Snapshot, batch: str, selection: Selection) -> list[Section]:
        from lotcause.report.batch_page import MOST_DEFECTS, basis_section, results_section
        from lotcause.report.containment import containment_section
        from lotcause.report.defect import defect_section, defects_of
        from lotcause.schema.selection import select

        ledger, findings = self._ledger(graph), self._findings(graph)
        select(ledger.table, [batch])  # refuses an unknown one
        row = int((ledger.ids == batch).argmax())
        defects, made_from = defects_of(findings, row), graph.edges(MADE_FROM)
        parents = made_from["target"][made_from["source"] == batch].tolist()
        siblings = {lot: made_from["source"][made_from["target"] == lot] for lot in parents}
        scope = _chosen(ledger, selection)
        sections = [results_section(findings, row, defects, parents)]
        drivers = self._drivers(graph) or []
        sections += [defect_section(ledger, row, own, drivers) for own in defects[:MOST_DEFECTS]]
        if defects or siblings:
            tracer = partial(self._tracer, graph)
            sections.append(containment_section(ledger, row, defects, siblings, scope, tracer))
        return [*sections, basis_section(ledger, defects, graph.revision)]

    def _ledger(self, graph: Snapshot) -> Ledger:
        from lotcause.report.ledger import Ledger

        def read() -> Ledger:
            return Ledger(self._as_stored(graph))

        return self._remembered(graph, "ledger", read, OBSERVED)

    def _findings(self, graph: Snapshot) -> Findings:
        from lotcause.kg.diagnoses import read_causes
        from lotcause.report.findings import Findings

        def read() -> Findings:
            causes = self._remembered(
                graph, "causes", lambda: read_causes(graph), (LIKELY_CAUSE, RUN)
            )
            return Findings(self._ledger(graph), causes, self._claims(graph))

        return self._remembered(graph, "findings", read)


def _chosen(ledger: Ledger, selection: Selection) -> Mask:
    import numpy as np

    from lotcause.schema.selection import select

    chosen = np.full(len(ledger.ids), not any(selection.values()))
    if any(selection.values()):
        chosen[ledger.ids.get_indexer(select(ledger.table, **selection))] = True
    return chosen
