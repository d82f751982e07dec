"""Writes a transaction's changes in pieces, so that they count all together or not at all."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from uuid import uuid4

from neo4j.exceptions import ClientError, Neo4jError

from lotcause.kg.neo4j import statements, undo
from lotcause.kg.neo4j.connection import Connection
from lotcause.kg.neo4j.lease import Lease
from lotcause.kg.neo4j.patches import Patch, differences
from lotcause.kg.neo4j.snapshot import StoredFrames
from lotcause.kg.neo4j.state import State, begin_load, end_load
from lotcause.kg.pending import PendingChanges
from lotcause.schema.batches import value_type
from lotcause.schema.graph import table_name
from lotcause.schema.ontology import KINDS, NODE_TYPES

_STORE_CONSTRAINT = "lotcause_store_id"

log = logging.getLogger("lotcause")


def prepare_for_lease(connection: Connection) -> None:
    """The constraint that stops two first writers from making a LotcauseStore node each."""
    statement = (
        f"CREATE CONSTRAINT {_STORE_CONSTRAINT} IF NOT EXISTS "
        "FOR (s:LotcauseStore) REQUIRE s.id IS UNIQUE"
    )
    try:
        connection.write(lambda transaction: transaction.run(statement).consume())
    except ClientError as error:
        if "AlreadyExists" not in (error.code or ""):  # the other writer got there first
            raise


def commit(lease: Lease, stored: StoredFrames, pending: PendingChanges) -> None:
    state = stored.state
    pairs = [
        pair
        for kind in KINDS
        if kind in pending.changed
        for pair in differences(kind, stored.frame(kind), pending.frame(kind))
    ]
    columns = state.columns | {
        kind.label: {str(name): value_type(column) for name, column in pending.frame(kind).items()}
        for kind in NODE_TYPES
        if kind.open and kind in pending.changed
    }

    _complete_schema(lease.connection)
    while lease.write(partial(undo.sweep, revision=state.revision)):
        pass
    lease.write(begin_load)
    try:
        for _, undoing in pairs:
            lease.write(partial(undo.record, revision=state.revision, patch=undoing))
        _apply(lease, [patch for patch, _ in pairs], "Writing the graph")
    except Neo4jError:
        # The server refused a piece but is still there, so the store need not stay marked.
        with suppress(Neo4jError):
            roll_back(lease, state)
        raise
    editions = state.editions | {table_name(kind): uuid4().hex for kind in pending.changed}
    lease.write(partial(end_load, state=State(state.revision + 1, columns, editions)))
    for kind in pending.changed:
        stored.keep(kind, editions[table_name(kind)], pending.frame(kind))


def roll_back(lease: Lease, state: State) -> None:
    """Clear away a load that was cut short. Its undo records stay, for readers that saw it."""
    patches = lease.connection.read(lambda transaction: undo.since(transaction, state.revision))
    _apply(lease, patches, "Undoing a load that was cut short")
    lease.write(partial(end_load, state=state))


def _apply(lease: Lease, patches: Iterable[Patch], doing: str) -> None:
    ordered = sorted(patches, key=lambda patch: patch.turn)
    for number, patch in enumerate(ordered, 1):
        log.info("%s, part %d of %d", doing, number, len(ordered))
        lease.write(patch.apply)


def _complete_schema(connection: Connection) -> None:
    # A constraint's index has the constraint's name.
    present = connection.write(lambda listing: listing.run("SHOW INDEXES YIELD name").value())
    missing = [statement for name, statement in statements.schema().items() if name not in present]
    if not missing:
        return
    # labels(n) lists labels in the order that the database met them, and people take the first.
    connection.write(
        lambda transaction: transaction.run(
            "UNWIND $labels AS label CALL db.createLabel(label)",
            labels=[kind.label for kind in NODE_TYPES],
        ).consume()
    )
    connection.write(lambda transaction: [transaction.run(each).consume() for each in missing])
