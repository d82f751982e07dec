"""The LotcauseStore node: the format, the revision, and whether a load is under way."""

import json
from dataclasses import dataclass, field

from lotcause.errors import StoreError
from lotcause.kg.migrations import reads_as_it_stands
from lotcause.kg.neo4j.address import Address
from lotcause.kg.neo4j.connection import Runner
from lotcause.kg.neo4j.statements import own_label
from lotcause.kg.refusals import too_new
from lotcause.kg.store import FORMAT_VERSION
from lotcause.schema.ontology import BATCH, PLANT, ValueType

Columns = dict[str, dict[str, ValueType]]
_COMMITTED = ("revision", "columns", "editions")


@dataclass(frozen=True)
class State:
    revision: int = 0
    columns: Columns = field(default_factory=dict)
    """The properties of each open type. Neo4j keeps no trace of one that is blank throughout."""
    editions: dict[str, str] = field(default_factory=dict)
    """For each table, a mark of the write that last changed it."""
    loading: bool = False
    loads_begun: int = 0
    holder: str | None = None
    """The writer whose lease is running."""


def read_state(transaction: Runner, address: Address) -> State:
    found = transaction.run(
        "MATCH (s:LotcauseStore) RETURN properties(s), s.held_until > datetime.realtime()"
    ).single()
    if found is None:
        return State()
    node, is_held = found
    if node["format"] > FORMAT_VERSION:
        raise too_new(address, node["format"])
    if not reads_as_it_stands(node["format"]):
        raise StoreError(
            f"The store {address} has the older format {node['format']}. Export a backup with the "
            "lotcause that wrote it, and import that into an empty database with this one."
        )
    return State(
        **json.loads(node.get("committed", "{}")),
        loading=node["loading"],
        loads_begun=node["loads_begun"],
        holder=node.get("holder") if is_held else None,
    )


def inspect(transaction: Runner, address: Address) -> State:
    """The state of a database that lotcause can safely work in."""
    was_loaded = transaction.run(f"MATCH (n:`{own_label(PLANT)}`) RETURN 1 LIMIT 1").single()
    state = read_state(transaction, address)
    if was_loaded and not state.loads_begun:
        raise StoreError(
            f"The store {address} is damaged: its LotcauseStore node is missing. "
            "Restore the database from a backup, or load your files into another."
        )
    # Through labels(), so that a batch which a writer is just removing does not pass for another's.
    if transaction.run(
        f"MATCH (n:`{BATCH.label}`) WITH labels(n) AS labels "
        "WHERE $label IN labels AND NOT $own IN labels RETURN 1 LIMIT 1",
        label=BATCH.label,
        own=own_label(BATCH),
    ).single():
        raise StoreError(
            f"The database at {address} holds Batch nodes that lotcause did not write. "
            "Give lotcause a database without them."
        )
    return state


def begin_load(transaction: Runner) -> None:
    transaction.run(
        "MATCH (s:LotcauseStore) "
        "SET s.loading = true, s.loads_begun = s.loads_begun + 1, s.format = $format",
        format=FORMAT_VERSION,
    )


def end_load(transaction: Runner, state: State) -> None:
    # A reader may see half of a commit, so what must agree is also kept in a single property.
    transaction.run(
        "MATCH (s:LotcauseStore) "
        "SET s.loading = false, s.revision = $revision, s.committed = $agreed",
        revision=state.revision,
        agreed=json.dumps({name: getattr(state, name) for name in _COMMITTED}),
    )
