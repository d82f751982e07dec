"""Project, the Python API: one method for each command.

Each module here holds a group of commands. Methods import what they need when called, so that a
light command does not wait for pandas.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from lotcause.project.base import DEFAULT_STORE, NEWS, FilePath, log
from lotcause.project.browsing import Browsing
from lotcause.project.charts import Charts
from lotcause.project.claims import Claims
from lotcause.project.drafting import Drafting
from lotcause.project.exchange import Exchange
from lotcause.project.inquiry import Inquiry
from lotcause.project.loading import Loading
from lotcause.project.mining import Mining
from lotcause.project.models import Models
from lotcause.project.pages import page_path
from lotcause.project.recipes import Recipes
from lotcause.project.reporting import Reporting
from lotcause.project.rules import Rules
from lotcause.project.tracing import METHODS, Tracing
from lotcause.project.watching import Watching
from lotcause.report.mining import describe_mining
from lotcause.report.wording import describe_ingest

if TYPE_CHECKING:
    from lotcause.schema.diagnosis import Diagnosis
    from lotcause.schema.plant import Plant
    from lotcause.schema.rows import Rows

__all__ = ["DEFAULT_STORE", "METHODS", "QUERY_SECONDS", "Project"]

QUERY_SECONDS = 30.0


class Project(
    Browsing,
    Reporting,
    Watching,
    Recipes,
    Rules,
    Models,
    Charts,
    Drafting,
    Loading,
    Mining,
    Tracing,
    Inquiry,
    Claims,
    Exchange,
):
    """One plant's graph. Warnings and progress go to the `lotcause` logger."""

    def run(
        self,
        files: FilePath | Iterable[FilePath],
        plant: FilePath | Plant | None = None,
        *,
        report: FilePath | None = None,
        **trace_options: Any,
    ) -> list[Diagnosis]:
        """`ingest` and `trace` with `trace_options` as one write, then any `report`.

        That records the drivers too. The discrete method needs claims, so `mine` comes before it.
        """
        page = report and page_path(report)
        with self._in_one_write() as project:
            log.log(NEWS, "%s", describe_ingest(project.ingest(files, plant)))
            if trace_options.get("method") == "discrete":
                log.log(NEWS, "%s", describe_mining(project.mine()))
            diagnoses = project.trace(**trace_options)
        if page:
            selection = {key: trace_options.get(key) for key in ("where", "since", "until")}
            self.report(page, **selection)
        return diagnoses

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = QUERY_SECONDS,
    ) -> Rows:
        """Run Cypher that only reads the graph, for at most `timeout` seconds."""
        return self._store.query(cypher, parameters or {}, timeout)
