"""Batches, their conditions and their results, to and from the graph.

Each loaded cell is a property of its Batch. Results and conditions are nodes as well, built from
those cells, so a column that leaves plant.toml and comes back has lost nothing.
"""

from dataclasses import replace

import pandas as pd

from lotcause.kg import causes, claims, records
from lotcause.kg.columns import property_names
from lotcause.kg.frames import ENDS, conform
from lotcause.kg.pending import PendingChanges
from lotcause.kg.process import read_plant, replace_nodes, write_plant
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema import ontology
from lotcause.schema.batches import DTYPES, BatchTable, Observed, Update, among, value_type
from lotcause.schema.derived import implied_times
from lotcause.schema.names import compound_key
from lotcause.schema.plant import Plant
from lotcause.schema.sources import PRODUCT


def read_types(graph: Snapshot) -> dict[str, str]:
    """What each column that was ever loaded holds: `number` or `text`."""
    return _about_columns(graph, "type")


def read_as_stored(graph: Snapshot, plant: Plant, kind: str = PRODUCT) -> BatchTable:
    """Every stored batch of one kind, with the columns that `plant` names."""
    plant, nodes = plant.part(kind), graph.nodes(ontology.BATCH)
    nodes = nodes[nodes["kind"] == kind].sort_values("arrival").set_index("id")
    properties = _about_columns(graph, "property")
    if plant.time and len(nodes):
        properties[plant.time] = "made_at"
    held = {name: properties[name] for name in plant.held_columns if properties.get(name) in nodes}
    values = nodes[list(held.values())].set_axis(list(held), axis="columns")
    declared = [name for name, kind in plant.declared_types.items() if kind == "time"]
    for name in (*declared, *implied_times(plant)):
        if name in values and value_type(values[name]) == "text":
            times = pd.to_datetime(values[name], format="ISO8601", errors="coerce")
            values[name] = times.astype(DTYPES["time"])
    return BatchTable(plant, values)


def read_observed(graph: Snapshot, plant: Plant) -> Observed:
    tables = {kind: read_as_stored(graph, plant, kind) for kind in plant.kinds}
    return Observed(tables, records.read_records(graph))


def nothing_observed(plant: Plant) -> Observed:
    return read_observed(PendingChanges(0, lambda kind: conform(kind, None)), plant)


def write_update(graph: Transaction, update: Update) -> dict[str, str]:
    """Store an ingest. Returns the new columns whose property has another name."""
    table = update.table
    if update.plant_changed:
        before = read_plant(graph)
        write_plant(graph, table.plant)
        update = replace(update, plant_changed=not (before and before.same_process(table.plant)))
    renamed: dict[str, str] = {}
    for kind, part in update.by_kind.items():  # the products come last
        written, ids = part.table, part.table.values.index
        if not update.plant_changed:
            touched = among(ids, part.added.append(part.changed))
            written = BatchTable(written.plant, written.values[touched])
        properties = _write_columns(graph, part.table)
        _write_batches(graph, kind, written, properties, ids)
        renamed |= {n: properties[n] for n in part.new_columns if properties.get(n, n) != n}
    records.write_records(graph, update)
    _write_conditions(graph, written, table)
    _write_results(graph, written, whole=update.plant_changed)
    causes.withdraw_outdated(graph, update)
    claims.follow_update(graph, update)
    return renamed


def _about_columns(graph: Snapshot, fact: str) -> dict[str, str]:
    columns = graph.nodes(ontology.COLUMN)
    return dict(zip(columns["name"], columns[fact], strict=True))


def _write_columns(graph: Transaction, table: BatchTable) -> dict[str, str]:
    names = [name for name in table.values.columns if name != table.plant.time]
    properties = property_names(names, _about_columns(graph, "property"))
    rows = [
        (name, properties[name], value_type(_storable(table.values[name][:0]))) for name in names
    ]
    graph.put_nodes(ontology.COLUMN, pd.DataFrame(rows, columns=["name", "property", "type"]))
    return {name: properties[name] for name in names}


def _storable(column: pd.Series) -> pd.Series:
    """A plant's own properties are numbers or text, so a step's times are held in ISO 8601."""
    if value_type(column) != "time":
        return column
    return column.map(pd.Timestamp.isoformat, na_action="ignore").astype("str")


def _write_batches(
    graph: Transaction, kind: str, table: BatchTable, properties: dict[str, str], arrivals: pd.Index
) -> None:
    ids = table.values.index
    declared = pd.DataFrame(
        {"id": ids, "kind": kind, "arrival": arrivals.get_indexer(ids)}, index=ids
    )
    if table.plant.time:
        declared["made_at"] = table.column(table.plant.time)
    cells = table.values[list(properties)].rename(columns=properties)
    for name in cells.select_dtypes("datetime").columns:
        cells[name] = _storable(cells[name])
    graph.put_nodes(ontology.BATCH, pd.concat([declared, cells], axis=1).reset_index(drop=True))


def _write_conditions(graph: Transaction, written: BatchTable, table: BatchTable) -> None:
    kinds = table.plant.conditions
    nodes = [
        (compound_key(kind, value), kind, value)
        for kind in kinds
        for value in table.column(kind).dropna().unique()
    ]
    replace_nodes(graph, ontology.CONDITION, pd.DataFrame(nodes, columns=["id", "kind", "value"]))
    edges = [conform(ontology.MADE_UNDER, None)]
    for kind in kinds:
        values = written.column(kind).dropna()
        ids = {value: compound_key(kind, value) for value in values.unique()}
        edges.append(pd.DataFrame({"source": values.index, "target": values.map(ids).array}))
    graph.replace_edges(ontology.MADE_UNDER, pd.concat(edges), written.values.index)
    graph.replace_edges(ontology.KIND_OF, pd.DataFrame(_nested_conditions(table), columns=ENDS))


def _nested_conditions(table: BatchTable) -> list[tuple[str, str]]:
    """A grade is a kind of its family when every grade occurs in one family only."""
    kinds, edges = table.plant.conditions, []
    for position, narrow in enumerate(kinds):
        for broad in reversed(kinds[:position]):
            pairs = pd.concat([table.column(narrow), table.column(broad)], axis=1)
            pairs = pairs.dropna().drop_duplicates()
            if pairs[narrow].is_unique and 1 < pairs[broad].nunique() < len(pairs):
                edges += [
                    (compound_key(narrow, member), compound_key(broad, family))
                    for member, family in pairs.itertuples(index=False)
                ]
                break
    return edges


def _write_results(graph: Transaction, table: BatchTable, *, whole: bool) -> None:
    parts, untested = [conform(ontology.RESULT, None).assign(batch="", quality="")], []
    for quality in table.plant.qualities:
        batches = table.values.index
        results = table.results(quality).assign(
            id=causes.result_ids(batches, quality.name),
            censored=table.censored(quality.name),
            batch=batches,
            quality=quality.name,
        )
        tested = table.column(quality.name).notna()
        parts.append(results[tested])
        untested += results["id"][~tested].tolist()
    results = pd.concat(parts, ignore_index=True)
    nodes = results.drop(columns=["batch", "quality"])
    if whole:
        replace_nodes(graph, ontology.RESULT, nodes)
    else:
        graph.remove_nodes(ontology.RESULT, untested)
        graph.put_nodes(ontology.RESULT, nodes)
    for edge_type, ends, sources in (
        (ontology.HAS_RESULT, ["batch", "id"], table.values.index),
        (ontology.MEASURES, ["id", "quality"], pd.Index(results["id"])),
    ):
        graph.replace_edges(edge_type, results[ends].set_axis(ENDS, axis="columns"), sources)
