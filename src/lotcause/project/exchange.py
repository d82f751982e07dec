"""The commands that take the whole graph out, put it back and check it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError, StoreError
from lotcause.kg.refusals import never_written
from lotcause.project.base import FilePath, OnStore, log
from lotcause.project.destination import staged_file, staged_folder
from lotcause.schema import ontology
from lotcause.schema.names import listing, quoted
from lotcause.schema.rows import Rows

if TYPE_CHECKING:
    from lotcause.schema.graph import Graph
    from lotcause.schema.violations import Violation

EXPORTS = ("ttl", "jsonld", "xlsx", "parquet", "csv", "zip")
_RDF = ("ttl", "jsonld")


class Exchange(OnStore):
    def export(
        self,
        path: FilePath,
        *,
        kind: str | None = None,
        ontology_only: bool = False,
        force: bool = False,
    ) -> Rows:
        """Write the graph as RDF, as tables or as a backup. Returns each `table` and its `rows`.

        `kind` is one of EXPORTS: by default the path's suffix, and `parquet` if it has none.
        Only an earlier export is replaced, unless `force` is given.
        """
        path = Path(path)
        kind = _kind_of_export(path, kind)
        if ontology_only and kind not in _RDF:
            raise InputError("The ontology is written as .ttl or .jsonld.")
        graph = None if ontology_only else self._graph()
        staged = staged_folder if kind in ("parquet", "csv") else staged_file
        log.info("Writing %s", path)
        with staged(path, force=force) as draft:
            if graph is None or kind in _RDF:
                return _write_rdf(graph, kind, draft)
            return _write_backup(graph, draft) if kind == "zip" else _write_star(graph, kind, draft)

    def import_(self, path: FilePath) -> Rows:
        """Restore a backup into an empty store: all of it or none. Returns what `export` did."""
        from lotcause.kg.backup import damaged, read_backup
        from lotcause.kg.whole import write_graph

        log.info("Reading %s", path)
        graph = read_backup(Path(path))
        log.info("Writing the graph")
        try:
            with self._store.write() as transaction:
                if any(len(transaction.nodes(kind)) for kind in ontology.NODE_TYPES):
                    raise StoreError(
                        f"The store {self._store} is not empty, and a backup is never merged "
                        "into other data. Name a new one with --store."
                    )
                write_graph(transaction, graph)
        except ValueError as error:  # a repeated key, or an edge to nowhere
            raise damaged(Path(path), error) from None
        return _counts(graph)

    def check(self) -> list[Violation]:
        """What in the store breaks the ontology or contradicts the rest. Empty if nothing does."""
        from lotcause.kg.check import check_store

        log.info("Checking the graph")
        return check_store(self._store)

    def _graph(self) -> Graph:
        from lotcause.kg.whole import read_graph

        log.info("Reading the graph")
        with self._store.read() as snapshot:
            if not snapshot.revision:
                raise never_written(self._store)
            return read_graph(snapshot)


def _kind_of_export(path: Path, kind: str | None) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if not kind and suffix not in EXPORTS and (not suffix or path.is_dir()):
        return "parquet"
    if (kind := kind or suffix) not in EXPORTS:
        raise InputError(
            f"There is no export of the kind {quoted(kind)}. End the path in one of "
            f"{listing([f'.{known}' for known in EXPORTS])}, or choose with --as."
        )
    return kind


def _write_rdf(graph: Graph | None, kind: str, draft: Path) -> Rows:
    from lotcause.schema.rdf.files import write_json_ld, write_turtle

    (write_turtle if kind == "ttl" else write_json_ld)(graph, draft)
    return _counts(graph or {})


def _write_backup(graph: Graph, draft: Path) -> Rows:
    from lotcause.kg.backup import write_backup

    write_backup(graph, draft)
    return _counts(graph)


def _write_star(graph: Graph, kind: str, draft: Path) -> Rows:
    from lotcause.report.star import star_schema
    from lotcause.report.table_files import write_csv, write_parquet, write_workbook

    tables = star_schema(graph)
    {"xlsx": write_workbook, "parquet": write_parquet, "csv": write_csv}[kind](tables, draft)
    return Rows(("table", "rows"), [(name, len(table)) for name, table in tables.items()])


def _counts(graph: Graph) -> Rows:
    from lotcause.schema.graph import table_name

    return Rows(("table", "rows"), [(table_name(kind), len(rows)) for kind, rows in graph.items()])
