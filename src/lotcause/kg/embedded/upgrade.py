"""Turns a generation of an older format into one of the current format."""

from pathlib import Path
from typing import Any

import ladybug
import pandas as pd

from lotcause.kg.embedded.database import connect, execute
from lotcause.kg.embedded.transaction import FrameTransaction
from lotcause.kg.migrations import Tables, upgrade
from lotcause.kg.whole import write_graph
from lotcause.schema.graph import edge_table_name


def write_upgraded(old: Path, written_in: int, draft: Path) -> None:
    with connect(old, old.stat().st_size, read_only=True) as connection:
        graph = upgrade(_read_as_written(connection), written_in)
    transaction = FrameTransaction(0, None)
    write_graph(transaction, graph)
    transaction.save(old, draft)


def _read_as_written(connection: ladybug.Connection) -> Tables:
    """By the file's own catalogue, since today's ontology need not match it."""

    def rows(call: str, columns: str) -> list[Any]:
        return execute(connection, f"CALL {call} RETURN {columns}").get_all()

    def frame(pattern: str, returned: str) -> pd.DataFrame:
        with execute(connection, f"MATCH {pattern} RETURN {returned}") as result:
            found: pd.DataFrame = result.get_as_arrow(chunk_size=1 << 16).to_pandas()
        return found.rename(columns=lambda name: name.removeprefix("x."))

    tables = {}
    for name, sort in rows("show_tables()", "name, type"):
        if sort == "NODE":
            tables[name] = frame(f"(x:`{name}`)", "x.*")
            continue
        for source, target, source_key, target_key in rows(f"show_connection('{name}')", "*"):
            tables[edge_table_name(source, name, target)] = frame(
                f"(a:`{source}`)-[x:`{name}`]->(b:`{target}`)",
                f"a.`{source_key}` AS source, b.`{target_key}` AS target, x.*",
            )
    return tables
