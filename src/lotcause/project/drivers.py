"""The command that says what separates bad batches from good."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING

from lotcause import __version__
from lotcause.project.base import FilePath, OnStore, warn
from lotcause.project.pages import page_path, write_page
from lotcause.schema.names import spelled

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.schema.drivers import Driver


class Drivers(OnStore):
    def drivers(
        self,
        quality: str | None = None,
        *,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        plot: FilePath | None = None,
    ) -> list[Driver]:
        """The rules under which defects are more common, by quality and rank.

        Those of all batches are recorded in the graph, and those of a selection are not. `plot`
        names an .html file.
        """
        from lotcause.kg.drivers import replace_drivers
        from lotcause.schema.selection import select

        page, plant = plot and page_path(plot), self.plant()
        name = quality and spelled(quality, [own.name for own in plant.qualities], "quality")
        if where or since or until:
            with self._store.read() as graph:
                chosen = select(self._history(graph), (), where, since, until)
                found = (tracer := self._tracer(graph)).drivers(chosen)
        else:
            with self._store.write() as graph:
                tracer = self._tracer(graph)
                replace_drivers(graph, found := tracer.drivers())
        warn(tracer.screened.notes)
        found = [driver for driver in found if name in (None, driver.quality)]
        if page:
            from lotcause.report.drivers import driver_sections

            write_page(page, "Drivers", driver_sections(found), plant.name)
        return found

    def stored_drivers(self) -> list[Driver] | None:
        """Those that `drivers` or `trace` last recorded; None if they are yet to be looked for."""
        with self._store.read() as graph:
            self._plant(graph)
            return self._drivers(graph)

    def _drivers(self, graph: Snapshot) -> list[Driver] | None:
        from lotcause.kg.causes import read_structure
        from lotcause.kg.drivers import read_drivers
        from lotcause.schema.ontology.drivers import DRIVER, INVOLVES

        found = self._remembered(graph, "drivers", lambda: read_drivers(graph), (DRIVER, INVOLVES))
        return list(found) if found or read_structure(graph, __version__) else None
