"""What `watch` keeps in the graph: the files taken, its frozen limits, alerts and their outbox."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from lotcause.kg.frames import ENDS
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.alerts import AlarmLimits, Alert, Arrival, Incident, Normal, WatchedColumn
from lotcause.schema.ontology import NodeType
from lotcause.schema.ontology.alerts import ALERT, COVERS, WATCHED_COLUMN, WATCHED_FILE


def read_files(graph: Snapshot) -> dict[str, Arrival]:
    return {
        row["path"]: Arrival(Path(row["path"]), row["stamp"], row["digest"], row["problem"])
        for row in _records(graph.nodes(WATCHED_FILE))
    }


def write_files(graph: Transaction, files: Iterable[Arrival]) -> None:
    _put(graph, WATCHED_FILE, [asdict(file) | {"path": file.key} for file in files])


def read_columns(graph: Snapshot) -> dict[str, WatchedColumn]:
    return {
        row["name"]: WatchedColumn(
            row["name"],
            {key: Normal(**normal) for key, normal in json.loads(row["normals"]).items()},
            AlarmLimits(**json.loads(row["limits"])),
            row["frozen_at"],
        )
        for row in _records(graph.nodes(WATCHED_COLUMN))
    }


def write_columns(graph: Transaction, columns: Iterable[WatchedColumn]) -> None:
    rows = [asdict(column) for column in columns]
    packed = [row | {part: json.dumps(row[part]) for part in ("normals", "limits")} for row in rows]
    _put(graph, WATCHED_COLUMN, packed)


def read_incidents(graph: Snapshot) -> list[Incident]:
    """Oldest first."""
    covered = graph.edges(COVERS).groupby("source")["target"].agg(set).to_dict()
    return [
        Incident(
            _alert(row),
            row["subject"],
            set((row["kinds"] or "").split()),
            covered.get(row["id"], set()),
        )
        for row in _records(graph.nodes(ALERT).sort_values("raised_at", kind="stable"))
    ]


def write_incidents(
    graph: Transaction, incidents: Sequence[Incident], *, to_post: bool
) -> list[Alert]:
    """Store new alerts, which it returns, and add to what earlier ones cover."""
    known = set(graph.nodes(ALERT)["id"])
    new = [each.alert for each in incidents if each.alert.id not in known]
    _put(
        graph, ALERT, [asdict(alert) | {"webhook": "waiting" if to_post else None} for alert in new]
    )
    growth = [
        {"id": each.alert.id, "subject": each.subject, "kinds": " ".join(sorted(each.kinds))}
        for each in incidents
    ]
    _put(graph, ALERT, growth)
    edges = [(each.alert.id, batch) for each in incidents for batch in each.batches]
    graph.replace_edges(COVERS, pd.DataFrame(edges, columns=ENDS), [row["id"] for row in growth])  # type: ignore[misc]
    return new


def read_outbox(graph: Snapshot) -> tuple[list[Alert], list[Alert]]:
    """The alerts that are not known to have been shown, and those that wait for a webhook."""
    nodes = graph.nodes(ALERT).sort_values("raised_at", kind="stable")
    unshown, unsent = nodes[nodes["shown_at"].isna()], nodes[nodes["webhook"] == "waiting"]
    return list(map(_alert, _records(unshown))), list(map(_alert, _records(unsent)))


def mark_delivered(graph: Transaction, shown: Collection[str], sent: Collection[str]) -> None:
    _put(graph, ALERT, [{"id": key, "shown_at": datetime.now(UTC)} for key in shown])
    _put(graph, ALERT, [{"id": key, "webhook": "sent"} for key in sent])


def _alert(row: dict[str, Any]) -> Alert:
    return Alert(**{part.name: row[part.name] for part in fields(Alert)})


def _records(nodes: pd.DataFrame) -> list[dict[str, Any]]:
    def plain(value: Any) -> Any:
        if isinstance(value, pd.Timestamp):
            return value.to_pydatetime().replace(tzinfo=UTC)
        return None if pd.isna(value) else value

    return [{str(k): plain(v) for k, v in row.items()} for row in nodes.to_dict("records")]


def _put(graph: Transaction, node_type: NodeType, rows: list[dict[str, Any]]) -> None:
    nodes = pd.DataFrame(rows)
    for name in nodes.select_dtypes("datetimetz"):
        nodes[name] = nodes[name].dt.tz_convert(None)
    graph.put_nodes(node_type, nodes)
