"""The commands that follow a folder, and list the alerts that it raised."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, cast

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore
from lotcause.project.pages import page_path, write_page

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.project import Project
    from lotcause.schema.alerts import Alert, Incident
    from lotcause.schema.plant import Plant

INTERVAL_SECONDS = 5.0
SETTLE_SECONDS = 2.0


class Watching(OnStore):
    def watch(
        self,
        folder: FilePath,
        plant: FilePath | Plant | None = None,
        *,
        once: bool = False,
        interval: float = INTERVAL_SECONDS,
        settle: float = SETTLE_SECONDS,
        webhook: str | None = None,
        on_alert: Callable[[Alert], object] | None = None,
        stop: threading.Event | None = None,
    ) -> list[Alert]:
        """Load each file that arrives in `folder`, trace its defects, chart it and raise alerts.

        It looks every `interval` seconds until `stop` is set, or with `once` takes what is there.
        A file must stand still for `settle` seconds. Returns the alerts that it raised.
        """
        from lotcause.ingestion.inbox import Inbox
        from lotcause.project.watching.outbox import Outbox
        from lotcause.project.watching.watcher import Watcher
        from lotcause.project.watching.webhook import Webhook
        from lotcause.schema.plant import Plant
        from lotcause.schema.plant_file import read_plant

        if not Path(folder).is_dir():
            raise InputError(f"{folder} is not a folder.")
        if not (0 < interval < math.inf and 0 <= settle < math.inf):
            raise InputError("The interval should be above 0 seconds, and settling not below.")
        described = plant if isinstance(plant, Plant | None) else read_plant(Path(plant))
        stop = stop or threading.Event()
        outbox = Outbox(self._store, on_alert, Webhook(webhook) if webhook else None, stop)
        project = cast("Project", self)  # it loads and traces, as the other commands do
        watcher = Watcher(project, Inbox(Path(folder).resolve(), settle), outbox, described)
        if once:
            watcher.take_what_is_there(stop)
        else:
            watcher.follow(stop, interval)
        return outbox.raised

    def alerts(
        self,
        *,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        plot: FilePath | None = None,
    ) -> list[Alert]:
        """The stored alerts, oldest first. A selection keeps those that cover its batches."""
        page = plot and page_path(plot)
        incidents = self.incidents(where=where, since=since, until=until)
        if page:
            from lotcause.report.alerts import alert_sections

            write_page(page, "Alerts", alert_sections(incidents))
        return [incident.alert for incident in incidents]

    def incidents(
        self,
        *,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> list[Incident]:
        """As `alerts`, each with the batches that it has come to cover."""
        from lotcause.kg.refusals import never_written
        from lotcause.schema.selection import select

        with self._store.read() as graph:
            if not graph.revision:
                raise never_written(self._store)
            incidents = self._incidents(graph)
            if not (where or since or until):
                return list(incidents)
            chosen = set(select(self._history(graph), (), where, since, until).tolist())
        return [incident for incident in incidents if not chosen.isdisjoint(incident.batches)]

    def _incidents(self, graph: Snapshot) -> list[Incident]:
        from lotcause.kg.alerts import read_incidents
        from lotcause.schema.ontology.alerts import ALERT, COVERS

        return self._remembered(graph, "incidents", lambda: read_incidents(graph), (ALERT, COVERS))
