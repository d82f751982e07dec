"""What each batch was made from, and what it inherits from that."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet
from lotcause.ingestion.tables.sheet import batch_ids
from lotcause.schema.batches import BatchTable, among, value_type
from lotcause.schema.derived import BLEND
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.plant import Plant
from lotcause.schema.sources import PRODUCT, Parent

_ENDS = ["source", "target"]


def of_kind(kind: str, keys: pd.Series) -> pd.Series:
    """Batch ids. A parent's starts with its kind, since lot 7 is not batch 7."""
    return keys if kind == PRODUCT else f"{kind}/" + keys


def batch_keys(
    sheet: Sheet, plant: Plant, kind: str, keyed: Collection[str], problems: Problems
) -> pd.Series:
    """The batch of one kind that each row names. A child's row may leave its parent blank."""
    keys = plant.key(kind)
    if not any(parent.kind == kind and parent.of in keyed for parent in plant.parents):
        return of_kind(kind, sheet.ids(keys, problems))
    named = pd.concat([sheet.text(key) for key in keys], axis="columns").notna().all(axis="columns")
    return of_kind(kind, batch_ids(sheet.cells, keys)).where(named)


def read_links(
    sheet: Sheet, ids: Mapping[str, pd.Series], plant: Plant, problems: Problems
) -> list[pd.DataFrame]:
    """`source`, `target`, `share` and the target's `kind`. A child with no parent has no target."""
    frames = []
    for parent in (parent for parent in plant.parents if {parent.kind, parent.of} <= set(ids)):
        links = pd.DataFrame({"source": ids[parent.of], "target": ids[parent.kind]})
        links["share"] = float("nan")
        if parent.share and parent.share in sheet.cells:
            links["share"] = sheet.numbers([parent.share], problems)[parent.share]
            problems.add_cells(
                sheet.path, sheet.cells[parent.share][links["share"] < 0], "is less than nothing"
            )
        by_pair = links.dropna(subset="source").groupby(_ENDS, dropna=False, sort=False)
        frames.append(by_pair["share"].sum(min_count=1).reset_index().assign(kind=parent.kind))
    return frames


def relinked(stored: pd.DataFrame, given: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A child in the files gets the parents that they name, in place of its others of that kind."""
    if not given:
        return stored
    new = pd.concat(given, ignore_index=True)
    for kind, links in new.groupby("kind"):
        replaced = among(stored["source"], links["source"])
        stored = stored[~(replaced & stored["target"].str.startswith(f"{kind}/"))]
    new = new.dropna(subset="target").groupby(_ENDS)["share"].last().reset_index()
    return pd.concat([stored, new]).sort_values(_ENDS, ignore_index=True)


def inherit(
    children: pd.Index, parents: BatchTable, links: pd.DataFrame, parent: Parent
) -> tuple[dict[str, pd.Series], list[str]]:
    """Each child's value of each parameter of its parents; blank unless all of them have one.

    Numbers are averaged by share, and differing categories are joined with ` + `.
    """
    links = links[among(links["target"], parents.values.index) & among(links["source"], children)]
    links = links[links["share"] != 0].reset_index(drop=True)
    child = links["source"]
    alone = ~child.duplicated(keep=False)
    weight = links["share"].mask(alone, 1.0) if parent.share else pd.Series(1.0, index=links.index)
    weight /= weight.groupby(child).transform("sum")
    names = [name for name in parents.plant.parameters if name in parents.values]
    cells = parents.values[names].reindex(links["target"]).set_axis(links.index)
    columns = {}
    for name in names:
        values = cells[name]
        if value_type(values) == "number":
            merged = (values * weight).groupby(child).sum(skipna=False)
            same = values.groupby(child).min(skipna=False)
            merged = merged.mask(same == values.groupby(child).max(), same)
        else:
            distinct = pd.DataFrame({"child": child, "value": values}).drop_duplicates()
            distinct = distinct.sort_values("value")
            merged = (BLEND + distinct["value"]).groupby(distinct["child"]).sum().str[len(BLEND) :]
            merged = merged.mask(values.isna().groupby(child).any()).astype("str")
        columns[name] = merged.reindex(children)
    unknown = links["target"][cells.isna().all(axis="columns")].unique().tolist() if names else []
    orphans = children[~among(children, child)].tolist()
    notes = [
        f"{counted(len(ids), noun)} {lack}: {listing(ids)}."
        for ids, noun, lack in (
            (orphans, "batch", f"made from no known {quoted(parent.kind)}"),
            (unknown, "parent", "in use with no values loaded yet"),
            (child[weight.isna()].unique().tolist(), "batch", "with a parent of unknown share"),
        )
        if ids
    ]
    return columns, notes
