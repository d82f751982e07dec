"""Runs a user's query, and vouches that no load overlapped it."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from datetime import timedelta
from itertools import islice
from typing import Any

import neo4j
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from lotcause.errors import QueryError, StoreBusyError
from lotcause.kg.neo4j.connection import Connection, Runner, first_line
from lotcause.kg.neo4j.lease import POLL_SECONDS
from lotcause.kg.neo4j.state import State, read_state
from lotcause.kg.plain import plain
from lotcause.kg.refusals import TOO_MANY_ROWS, being_written, never_written, out_of_time
from lotcause.kg.store import MAX_ROWS
from lotcause.schema.ontology import EDGE_TYPES, NODE_TYPES
from lotcause.schema.rows import Rows

_REFUSED_OPERATORS = ("LoadCSV", "ProcedureCall")
# It counts in the text that was sent, which is not quite what the user wrote.
_POSITION = re.compile(r" \(line \d+, column .*\)$")
_DECLARED = {kind.label: kind.properties for kind in NODE_TYPES} | {
    kind.name: kind.properties for kind in EDGE_TYPES
}


def run_query(
    connection: Connection,
    cypher: str,
    parameters: dict[str, Any],
    timeout: float,
    patience: float,
    undo_abandoned_load: Callable[[], None],
) -> Rows:
    """Cypher sees the graph as it stands, so it waits `patience` seconds for a load to end."""
    deadline = time.monotonic() + patience
    while True:
        state = _settled_state(connection, deadline, undo_abandoned_load)
        rows, after = _within(timeout, lambda: _ask(connection, cypher, parameters, timeout))
        if after.loads_begun == state.loads_begun:
            return rows
        if time.monotonic() > deadline:
            raise StoreBusyError(
                f"The store {connection.address} was written while the query ran. Try again."
            )


def _settled_state(
    connection: Connection, deadline: float, undo_abandoned_load: Callable[[], None]
) -> State:
    address = connection.address
    while (state := connection.read(lambda reading: read_state(reading, address))).loading:
        if time.monotonic() > deadline and state.holder:
            raise being_written(address, state.holder)
        if state.holder:
            time.sleep(POLL_SECONDS)
        else:
            undo_abandoned_load()
    if not state.revision:
        raise never_written(address)
    return state


def _within(timeout: float, ask: Callable[[], tuple[Rows, State]]) -> tuple[Rows, State]:
    """The server has the same limit, but checks it only every few seconds and between rows."""
    answer: Future[tuple[Rows, State]] = Future()

    def work() -> None:
        try:
            answer.set_result(ask())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return answer.result(timeout)
    except TimeoutError:
        raise out_of_time(timeout) from None


def _ask(
    connection: Connection, cypher: str, parameters: dict[str, Any], timeout: float
) -> tuple[Rows, State]:
    with (
        connection.session(default_access_mode=neo4j.READ_ACCESS) as session,
        session.begin_transaction(timeout=timeout) as transaction,
    ):
        try:
            _check_plan(transaction, cypher, parameters)
            result = transaction.run(cypher, parameters)
            values = [plain(tuple(record), _unwrap) for record in islice(result, MAX_ROWS + 1)]
        except Neo4jError as error:
            if "TransactionTimedOut" in (error.code or ""):
                raise out_of_time(timeout) from None
            raise QueryError(f"The query failed: {_POSITION.sub('', first_line(error))}") from None
        except (
            OverflowError,
            TypeError,
            ValueError,
        ) as error:  # a value that Bolt or Python cannot hold
            raise QueryError(f"The query failed: {error}") from None
        if len(values) > MAX_ROWS:
            raise QueryError(f"The query failed: {TOO_MANY_ROWS}")
        return Rows(list(result.keys()), values), read_state(transaction, connection.address)


def _check_plan(transaction: Runner, cypher: str, parameters: dict[str, Any]) -> None:
    """A second opinion after the guard's, from the parser that will run the query."""
    summary = transaction.run(f"EXPLAIN\n{cypher}", parameters).consume()
    operators = _operators(summary.plan or {})
    if summary.query_type != "r" or any(name.startswith(_REFUSED_OPERATORS) for name in operators):
        raise QueryError("A query can only read the graph, and this one would do more.")


def _operators(plan: Mapping[str, Any]) -> Iterator[str]:
    yield plan.get("operatorType", "")
    for child in plan.get("children", ()):
        yield from _operators(child)


def _unwrap(value: Any) -> Any:
    match value:
        case Node():
            return _properties(value, *value.labels)
        case Relationship():
            return _properties(value, value.type)
        case Path():
            return {"nodes": value.nodes, "edges": value.relationships}
        case Date() | DateTime() | Time():
            return value.to_native()
        case Duration(months=0):
            return timedelta(value.days, value.seconds, value.nanoseconds // 1000)
        case Duration():
            return value.iso_format()
    return value


def _properties(entity: Node | Relationship, *labels: str) -> dict[str, Any]:
    """In the embedded store's order: the declared ones, then a plant's columns."""
    declared = [each.name for label in labels for each in _DECLARED.get(label, ())]
    names = dict.fromkeys([*declared, *sorted(entity)])
    return {name: entity[name] for name in names if name in entity and not name.startswith("_")}
