"""What the web app asks of the graph, besides the commands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from lotcause.project.reporting import Reporting, Selection, _chosen

if TYPE_CHECKING:
    import pandas as pd

    from lotcause.kg.store import Snapshot
    from lotcause.schema.browsing import Contents, Found, ProcessMap


class Browsing(Reporting):
    def contents(self) -> Contents | None:
        """What the store holds, in brief; None if nothing has been loaded."""
        with self._store.read() as graph:
            return self._remembered(graph, "contents", lambda: _contents(graph))

    def search(
        self,
        text: str | None = None,
        *,
        outcome: str | None = None,
        quality: str | None = None,
        cause: str | None = None,
        offset: int = 0,
        limit: int | None = None,
        **selection: Unpack[Selection],
    ) -> Found:
        """Batches whose id holds `text`, newest first, with each defect and its likeliest cause.

        `outcome` is a batch's status, such as `out of specification`, or a defect's verdict.
        """
        from lotcause.report.register import Register

        with self._store.read() as graph:
            ledger, defects = self._ledger(graph), self._findings(graph).defects
            register = self._remembered(graph, "register", lambda: Register(ledger, defects))
        part = slice(offset, None if limit is None else offset + limit)
        return register.search(_chosen(ledger, selection), part, text, outcome, quality, cause)

    def process_map(self) -> ProcessMap:
        """The learned links, the traced causes and the claims, between parameters and qualities."""
        from lotcause.report.process_map import process_map
        from lotcause.schema.ontology import INFLUENCES_PARAMETER, INFLUENCES_QUALITY

        def count() -> ProcessMap:
            links = map(graph.edges, (INFLUENCES_PARAMETER, INFLUENCES_QUALITY))
            return process_map(links, self._findings(graph).defects, self._claims(graph))

        with self._store.read() as graph:
            return self._remembered(graph, "process map", count)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that `export` writes for BI tools, by name."""
        from lotcause.kg.whole import read_graph
        from lotcause.report.star import star_schema

        with self._store.read() as graph:
            self._plant(graph)
            tables = self._remembered(graph, "tables", lambda: star_schema(read_graph(graph)))
        return {name: table.copy(deep=False) for name, table in tables.items()}


def _contents(graph: Snapshot) -> Contents | None:
    from lotcause.kg.process import read_plant
    from lotcause.schema.browsing import Contents
    from lotcause.schema.ontology import CONDITION

    if not (plant := read_plant(graph)):
        return None
    known = graph.nodes(CONDITION)
    values = {kind: sorted(known["value"][known["kind"] == kind]) for kind in plant.conditions}
    return Contents(plant, graph.revision, values)


def parameter_names(cypher: str) -> list[str]:
    """Each `$name` that a query uses."""
    from lotcause.kg.cypher_guard import MAX_QUERY_CHARACTERS, split_tokens

    tokens = split_tokens(cypher[:MAX_QUERY_CHARACTERS])
    return list(dict.fromkeys(text[1:].strip("`") for kind, text in tokens if kind == "parameter"))
