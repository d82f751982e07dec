"""Finds what in a graph breaks the ontology, or contradicts the rest of the graph."""

from lotcause.errors import StoreError
from lotcause.kg.check.claimed import claimed_violations
from lotcause.kg.check.declared import declared_violations
from lotcause.kg.check.observed import observed_violations
from lotcause.kg.check.unseen import unseen_violations
from lotcause.kg.embedded.store import EmbeddedStore
from lotcause.kg.refusals import never_written
from lotcause.kg.store import GraphStore
from lotcause.kg.whole import read_graph
from lotcause.schema.graph import Graph
from lotcause.schema.violations import Violation


def check_store(store: GraphStore) -> list[Violation]:
    store = store.afresh()  # what is remembered would hide damage, and other clients' edits
    # The embedded store's tables are typed, so it holds nothing that a snapshot would not show.
    unseen = [] if isinstance(store, EmbeddedStore) else unseen_violations(store)
    try:
        with store.read() as snapshot:
            if not snapshot.revision:
                raise never_written(store)
            graph = read_graph(snapshot)
    except StoreError:
        if unseen:  # a value of the wrong type stops the reading
            return unseen
        raise
    return [*unseen, *check_graph(graph)]


def check_graph(graph: Graph) -> list[Violation]:
    found = (*declared_violations(graph), *observed_violations(graph), *claimed_violations(graph))
    return [violation for violation in found if violation.keys]
