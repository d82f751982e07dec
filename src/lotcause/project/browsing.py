"""What the web app asks of the graph, besides the commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lotcause.project.base import OnStore

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.schema.browsing import Contents


class Browsing(OnStore):
    def contents(self) -> Contents | None:
        """What the store holds, in brief; None if nothing has been loaded."""
        with self._store.read() as graph:
            return self._remembered(graph, "contents", lambda: _contents(graph))


def _contents(graph: Snapshot) -> Contents | None:
    from lotcause.kg.process import read_plant
    from lotcause.schema.browsing import Contents
    from lotcause.schema.ontology import CONDITION

    if not (plant := read_plant(graph)):
        return None
    known = graph.nodes(CONDITION)
    values = {kind: sorted(known["value"][known["kind"] == kind]) for kind in plant.conditions}
    return Contents(plant, graph.revision, values)
