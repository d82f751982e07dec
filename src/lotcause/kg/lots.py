"""The lots that each product was made from, read off the genealogy as columns."""

from dataclasses import replace

import pandas as pd

from lotcause.kg.frames import ENDS
from lotcause.kg.store import Snapshot
from lotcause.schema.batches import BatchTable
from lotcause.schema.derived import BLEND
from lotcause.schema.ontology import MADE_FROM
from lotcause.schema.sources import PRODUCT


def with_parent_lots(graph: Snapshot, table: BatchTable) -> BatchTable:
    """With a column for each kind of parent, however many generations back."""
    plant, ids = table.plant, table.values.index
    if not plant.parents:
        return table
    links = graph.edges(MADE_FROM)
    links = links.loc[links["share"] != 0, list(ENDS)].set_axis(["child", "lot"], axis="columns")
    child_kind = {parent.kind: parent.of for parent in plant.parents}
    lots = {PRODUCT: pd.DataFrame({"batch": ids, "lot": ids})}
    for kind in reversed(plant.kinds[:-1]):  # children before their parents
        children = lots[child_kind[kind]].rename(columns={"lot": "child"})
        own = links[links["lot"].str.startswith(f"{kind}/")]
        lots[kind] = children.merge(own, on="child")[["batch", "lot"]].drop_duplicates()
    columns = {
        name: _joined(lots[derived.of], derived.of).reindex(ids)
        for name, derived in plant.derived.items()
        if derived.kind == "parent lot"
    }
    return replace(table, values=table.values.assign(**columns))


def _joined(lots: pd.DataFrame, kind: str) -> pd.Series:
    names = lots.set_index("batch")["lot"].str.removeprefix(f"{kind}/").sort_values()
    return (BLEND + names).groupby("batch").sum().str[len(BLEND) :].astype("str")
