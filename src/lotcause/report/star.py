"""The graph as a star schema: flat tables that join on the graph's own keys."""

import re

import pandas as pd

from lotcause.schema import ontology as o
from lotcause.schema.batches import DEFECT_STATES
from lotcause.schema.graph import Graph, key_columns, table_name
from lotcause.schema.ontology.charts import LIMITS_OF_PARAMETER, LIMITS_OF_QUALITY
from lotcause.schema.ontology.drivers import DRIVER, INVOLVES, RAISES

Star = dict[str, pd.DataFrame]


class _Reader:
    """Hands out the graph's frames, and remembers which kinds no table has used."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.unused = [kind for kind in graph if kind not in (o.PLANT, o.COLUMN)]

    def table(self, kind: o.Kind, *keys: str) -> pd.DataFrame:
        """A kind's frame, with its key columns named `keys`."""
        self.unused = [other for other in self.unused if other != kind]
        return self._graph[kind].rename(columns=dict(zip(key_columns(kind), keys, strict=True)))


def star_schema(graph: Graph) -> Star:
    read = _Reader(graph)
    results = _results(read)
    tables = {
        "batches": _batches(read),
        "results": results,
        "causes": _causes(read, results),
        "drivers": read.table(DRIVER, "driver").drop(columns="breakdown"),
        "driver_parameters": read.table(INVOLVES, "driver", "parameter"),
        "claims": _claims(read),
        "parameters": _parameters(read),
        "qualities": read.table(o.QUALITY, "quality"),
        "conditions": _joined(
            read.table(o.CONDITION, "condition"), read.table(o.KIND_OF, "condition", "kind_of")
        ),
        "batch_conditions": read.table(o.MADE_UNDER, "batch", "condition"),
        "claim_conditions": read.table(o.HOLDS_UNDER, "claim", "condition"),
        "influences": _influences(read),
        "made_from": read.table(o.MADE_FROM, "batch", "made_from"),
        "tests": read.table(o.TEST, "test"),
        "specifications": read.table(o.SPECIFICATION, "specification"),
        "sources": read.table(o.SOURCE, "source"),
        "runs": read.table(o.RUN, "run"),
    }
    # These add nothing to the columns of other tables, and packed values are no use in one.
    covered = {o.NEXT, o.EQUIPMENT, o.BLAMES, o.ABOUT_QUALITY, o.ABOUT_PARAMETER, RAISES}
    covered |= {o.HAS_TEST, o.LIMITS, o.SAMPLES, o.NETWORK, LIMITS_OF_PARAMETER, LIMITS_OF_QUALITY}
    for kind in (kind for kind in read.unused if kind not in covered):
        tables[re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", table_name(kind)).lower()] = graph[kind]
    # A model's description holds all that its page shows, which is too long for a cell.
    tables["quality_model"] = tables["quality_model"].drop(columns="description")
    return tables


def _joined(table: pd.DataFrame, *lookups: pd.DataFrame) -> pd.DataFrame:
    """Add each lookup's columns, by its first. Rows are neither lost nor repeated."""
    for lookup in lookups:
        key = lookup.columns[0]
        table = table.merge(lookup.dropna(subset=key).drop_duplicates(key), on=key, how="left")
    return table


def _first(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    return table[[*names, *table.columns.drop(list(names))]]


def _batches(read: _Reader) -> pd.DataFrame:
    batches = read.table(o.BATCH, "id")
    taken = {name.casefold() for name in batches.columns}
    names = {"id": "batch"}
    for name in (name for name in batches.columns if name.casefold() == "batch"):
        names[name] = name  # a plant's own column of that name gives way to the key
        while names[name].casefold() in taken:
            names[name] += "_"
    return batches.rename(columns=names)


def _results(read: _Reader) -> pd.DataFrame:
    results = _joined(
        read.table(o.RESULT, "result"),
        read.table(o.HAS_RESULT, "batch", "result")[["result", "batch"]],
        read.table(o.MEASURES, "result", "quality"),
    )
    defect = results["state"].isin(DEFECT_STATES).astype("Int64").where(results["state"].notna())
    causes = read.table(o.LIKELY_CAUSE, "result", "top_cause").sort_values("rank", kind="stable")
    results = _joined(results.assign(defect=defect), causes[["result", "verdict", "top_cause"]])
    return _first(results, "result", "batch", "quality")


def _causes(read: _Reader, results: pd.DataFrame) -> pd.DataFrame:
    defects = results[["result", "batch", "quality", "state"]]
    causes = _joined(read.table(o.LIKELY_CAUSE, "result", "cause"), defects)
    causes = causes.sort_values(["result", "rank"], kind="stable", ignore_index=True)
    return _first(causes, *defects.columns, "rank", "cause")


def _claims(read: _Reader) -> pd.DataFrame:
    claims = _joined(
        read.table(o.CLAIM, "claim").rename(columns={"effect": "parameter"}),
        read.table(o.ABOUT_RESULT, "claim", "result"),
        read.table(o.STATED_BY, "claim", "stated_by"),
    )
    return _first(claims, "claim", "cause", "quality", "result", "batch", "parameter")


def _parameters(read: _Reader) -> pd.DataFrame:
    return _joined(
        read.table(o.PARAMETER, "parameter"),
        read.table(o.AT_STEP, "parameter", "step"),
        read.table(o.STEP, "step"),
        read.table(o.RUNS_ON, "step", "equipment"),
    )


def _influences(read: _Reader) -> pd.DataFrame:
    links = [
        read.table(o.INFLUENCES_PARAMETER, "cause", "parameter"),
        read.table(o.INFLUENCES_QUALITY, "cause", "quality"),
    ]
    return _first(pd.concat(links, ignore_index=True), "cause", "parameter", "quality")
