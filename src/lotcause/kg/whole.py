"""Reads the whole graph out of a store, and writes a whole graph into an empty one."""

from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.graph import Graph
from lotcause.schema.ontology import EDGE_TYPES, NODE_TYPES


def read_graph(snapshot: Snapshot) -> Graph:
    return {
        **{node_type: snapshot.nodes(node_type) for node_type in NODE_TYPES},
        **{edge_type: snapshot.edges(edge_type) for edge_type in EDGE_TYPES},
    }


def write_graph(transaction: Transaction, graph: Graph) -> None:
    for node_type in NODE_TYPES:
        transaction.put_nodes(node_type, graph[node_type])
    for edge_type in EDGE_TYPES:
        transaction.replace_edges(edge_type, graph[edge_type])
