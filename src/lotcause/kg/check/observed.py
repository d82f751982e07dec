"""Holds the observed layer to its sources: the plant description and the cells of each Batch.

An ingest builds steps, conditions and results from those two. So they are built again in memory,
and whatever differs was changed by something else.
"""

from collections.abc import Iterator

import pandas as pd
from pydantic import ValidationError

from lotcause.kg import observations
from lotcause.kg.check.declared import violation
from lotcause.kg.frames import conform
from lotcause.kg.pending import PendingChanges
from lotcause.kg.process import add_derived
from lotcause.kg.records import RECORD_KINDS
from lotcause.kg.whole import read_graph
from lotcause.schema.batches import Update, value_type
from lotcause.schema.graph import Graph, key_columns
from lotcause.schema.ontology import BATCH, COLUMN, PARAMETER, PLANT, Kind
from lotcause.schema.ontology.alerts import WATCHED_FILE
from lotcause.schema.plant import Plant
from lotcause.schema.violations import Violation

_NOT_BUILT = (PLANT, COLUMN, BATCH, WATCHED_FILE, *RECORD_KINDS)
_SOURCES = "the plant description and the batches"


def observed_violations(graph: Graph) -> Iterator[Violation]:
    batches, plants = graph[BATCH], graph[PLANT]
    places = batches[["id", "kind", "arrival"]].dropna()
    shared = places[places.duplicated(["kind", "arrival"], keep=False)]
    yield violation(BATCH, "arrival is that of another Batch", shared)
    known = {*graph[COLUMN]["property"], *(declared.name for declared in BATCH.properties)}
    for name in batches.columns.difference(list(known)):
        problem = f"has a property `{name}` that no Column names"
        yield violation(BATCH, problem, batches.loc[batches[name].notna(), ["id"]])
    mistyped = _mistyped_columns(graph)
    yield mistyped
    if plants.empty and batches.empty and graph[PARAMETER].empty:  # rules need no plant
        return
    if len(plants) != 1:
        keys = tuple(plants["name"].fillna("(no key)")) or ("(none)",)
        yield Violation(PLANT.label, "a store holds exactly one", keys)
        return
    try:
        plant = Plant.model_validate_json(plants["description"].fillna("").iloc[0])
    except ValidationError:
        yield violation(PLANT, "description is not a plant description", plants)
        return
    if not mistyped.keys and batches["id"].is_unique and batches["id"].notna().all():
        for kind, built in _built_again(graph, plant).items():
            if kind.layer == "observed" and kind not in _NOT_BUILT:
                yield from differences(kind, graph[kind], built, _SOURCES)


def _mistyped_columns(graph: Graph) -> Violation:
    batches, columns = graph[BATCH], graph[COLUMN]
    wrong = [
        held in batches and batches[held].notna().any() and value_type(batches[held]) != declared
        for held, declared in zip(columns["property"], columns["type"], strict=True)
    ]
    return violation(COLUMN, "type is not what the batches hold", columns.loc[wrong])


def _built_again(graph: Graph, plant: Plant) -> Graph:
    table = observations.read_as_stored(PendingChanges(0, graph.__getitem__), plant)
    ids, built = table.values.index, PendingChanges(0, lambda kind: conform(kind, None))
    observations.write_update(built, Update(table, ids, ids[:0], False, (), plant_changed=True))
    add_derived(built, graph[PARAMETER]["name"].dropna())
    return read_graph(built)


def differences(
    kind: Kind, stored: pd.DataFrame, built: pd.DataFrame, sources: str
) -> Iterator[Violation]:
    if stored.equals(built):
        return
    keys = key_columns(kind)
    paired = stored.merge(built, on=keys, how="outer", suffixes=("", " built"), indicator=True)
    side = paired["_merge"]
    yield violation(kind, f"is missing, going by {sources}", paired[side == "right_only"])
    yield violation(kind, f"does not follow from {sources}", paired[side == "left_only"])
    both = paired[side == "both"]
    for name in stored.columns.drop(keys):
        found, due = both[name], both[f"{name} built"]
        same = (found == due).fillna(False) | (found.isna() & due.isna())
        yield violation(kind, f"{name} does not follow from {sources}", both[~same])
