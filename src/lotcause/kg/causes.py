"""Derived facts in the graph: ranked causes, learned links and the runs that wrote them."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import pandas as pd

from lotcause.kg.drivers import replace_drivers
from lotcause.kg.frames import ENDS
from lotcause.kg.process import add_derived
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema import ontology
from lotcause.schema.batches import DEFECT_STATES, BatchTable, Update, among
from lotcause.schema.diagnosis import Diagnosis, Link, cause_rows
from lotcause.schema.names import compound_key
from lotcause.schema.rows import Rows

_INFLUENCES = (ontology.INFLUENCES_PARAMETER, ontology.INFLUENCES_QUALITY)


def result_ids(batches: pd.Index, quality: str) -> pd.Index:
    """The `compound_key` of each batch and the quality."""
    ids = batches.astype("str")
    if ids.str.contains("[/%]").any():
        return ids.map(lambda batch: compound_key(batch, quality))
    return ids + compound_key("", quality)


def untraced(graph: Snapshot, history: BatchTable, batches: pd.Index) -> pd.Index:
    """Those of `batches` with a defect that has no stored causes."""
    traced, waiting = graph.edges(ontology.LIKELY_CAUSE)["source"], batches[:0]
    for quality in history.plant.qualities:
        states = history.results(quality)["state"]
        defects = states.index[states.isin(DEFECT_STATES)]
        waiting = waiting.append(defects[~among(result_ids(defects, quality.name), traced)])
    return batches[among(batches, waiting)]


def read_structure(graph: Snapshot, version: str) -> str | None:
    """That of the stored network, unless another version learned it."""
    networks, runs = graph.nodes(ontology.NETWORK), graph.nodes(ontology.RUN)
    ours = networks["structure"][among(networks["run"], runs["id"][runs["version"] == version])]
    return next(iter(ours), None)


def write_trace(
    graph: Transaction,
    diagnoses: Sequence[Diagnosis],
    links: Sequence[Link] | None,
    *,
    method: str,
    version: str,
    network: Mapping[str, str | int] | None = None,
) -> None:
    """Replace the causes of the diagnosed defects, and the links and the network if given."""
    # Numbered past every stored run, since a restored backup starts its revisions again.
    numbers = [int(key.rpartition("-")[2]) + 1 for key in graph.nodes(ontology.RUN)["id"]]
    run = f"{method}-{max([graph.revision, *numbers])}"
    now = datetime.now(UTC).replace(tzinfo=None)
    written_by = {"id": run, "at": now, "method": method, "version": version}
    if network:
        graph.put_nodes(ontology.NETWORK, pd.DataFrame([{**network, "method": method, "run": run}]))
    learned_from = graph.nodes(ontology.NETWORK).set_index("method")["batches"].get(method)
    read = {"revision": graph.revision, "learned_from": learned_from}
    graph.put_nodes(ontology.RUN, pd.DataFrame([written_by | read]))

    causes = _cause_edges(diagnoses).assign(method=method, run=run)
    linked = (name for link in links or () for name in (link.source, link.target))
    add_derived(graph, {*causes["target"].unique(), *linked})
    graph.replace_edges(ontology.LIKELY_CAUSE, causes, causes["source"].unique())

    if links is not None:
        edges = Rows.of(Link, links).to_frame().assign(run=run)
        for edge_type in _INFLUENCES:
            targets = graph.nodes(edge_type.target)["name"]
            graph.replace_edges(edge_type, edges[edges["target"].isin(targets)])
    _remove_unused_runs(graph)


def withdraw_outdated(graph: Transaction, update: Update) -> None:
    """Withdraw what was derived from data that `update` changes.

    New batches outdate nothing, and a blank that is filled outdates only its batch's causes.
    """
    if update.plant_changed:
        graph.replace_edges(ontology.LIKELY_CAUSE, None)
    elif len(update.changed):
        qualities = update.table.plant.qualities
        results = [key for quality in qualities for key in result_ids(update.changed, quality.name)]
        graph.replace_edges(ontology.LIKELY_CAUSE, None, results)
    else:
        return
    if update.plant_changed or update.corrected:
        graph.remove_nodes(ontology.NETWORK, graph.nodes(ontology.NETWORK)["method"])
        replace_drivers(graph, [])
        for edge_type in _INFLUENCES:
            graph.replace_edges(edge_type, None)
    _remove_unused_runs(graph)


def _cause_edges(diagnoses: Sequence[Diagnosis]) -> pd.DataFrame:
    rows = cause_rows(diagnoses).to_frame()
    is_category = rows["value"].map(lambda value: isinstance(value, str)).astype(bool)
    edges = rows.assign(
        source=list(map(compound_key, rows["batch"], rows["quality"])),
        value=rows["value"].mask(is_category),
        category=rows["value"].where(is_category),
    )
    # GROUP and CHECK are keywords in Ladybug's Cypher.
    edges = edges.rename(columns={"cause": "target", "group": "cause_group", "check": "to_check"})
    return edges.filter([*ENDS, *(declared.name for declared in ontology.LIKELY_CAUSE.properties)])


def _remove_unused_runs(graph: Transaction) -> None:
    unused = set(graph.nodes(ontology.RUN)["id"]) - set(graph.nodes(ontology.NETWORK)["run"])
    for edge_type in (ontology.LIKELY_CAUSE, *_INFLUENCES):
        unused -= set(graph.edges(edge_type)["run"].unique())
    graph.remove_nodes(ontology.RUN, sorted(unused))
