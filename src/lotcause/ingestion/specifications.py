"""Limits by product and date: a batch is judged by those in force when it was made."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet, read_whole
from lotcause.ingestion.tables.header import Header
from lotcause.ingestion.times import read_times
from lotcause.schema.batches import BatchTable, fold_category
from lotcause.schema.names import compound_key, counted, listing, quoted
from lotcause.schema.plant import Plant
from lotcause.schema.sources import Specifications, dated_limit_columns

_ALWAYS = pd.Timestamp("0001-01-01").as_unit("us")
_NEVER = pd.Timestamp("9999-01-01").as_unit("us")  # databases write 9999-12-31 for no end
_SIDES = ("lower", "upper")


def read_specifications(
    headers: Sequence[Header], section: Specifications, plant: Plant, problems: Problems
) -> tuple[pd.DataFrame, list[str]]:
    frames, notes = [], []
    dated = {quality.name for quality in plant.dated_qualities}
    spellings = {written: name for written, name in plant.test_names.items() if name in dated}
    for header in headers:
        sheet = read_whole(header, section.columns)
        sheet.require_rows(problems)
        names = sheet.named(section.quality, spellings)
        notes += sheet.notes_with_ignored()
        if others := sheet.cells[section.quality][names.isna()].fillna("").unique().tolist():
            notes.append(
                f"{sheet.path}: ignored the limits of {counted(len(others), 'name')} that "
                f"plant.toml has no quality for, or gives limits itself: {listing(others, 20)}."
            )
        frames.append(_revisions(sheet.rows(names.notna()), names.dropna(), section, problems))
    revisions = pd.concat(frames, keys=range(len(frames))).drop_duplicates(["id", "until", *_SIDES])
    rivals = revisions["quality"][revisions["id"].duplicated()]
    for (number, row), quality in zip(rivals.index, rivals, strict=True):
        problems.add(
            f"{headers[number].table.path}, row {row}: an earlier row gives {quoted(quality)} "
            "other limits for the same product from the same date."
        )
    return revisions.reset_index(drop=True), notes


def _revisions(
    sheet: Sheet, names: pd.Series, section: Specifications, problems: Problems
) -> pd.DataFrame:
    columns = {"lower": section.lower, "upper": section.upper}
    numbers = sheet.numbers([name for name in columns.values() if name], problems)
    parts = [sheet.text(name).fillna("").tolist() for name in section.product]
    products = [
        {kind: part[row] for kind, part in zip(section.product, parts, strict=True) if part[row]}
        for row in range(len(names))
    ]
    revisions = pd.DataFrame(
        {
            "quality": names,
            "product": [json.dumps(product, ensure_ascii=False) for product in products],
            "since": sheet.times(section.since, problems),
            "until": _ends(sheet, section.until, problems),
            **{side: numbers[name] if name else np.nan for side, name in columns.items()},
        }
    ).astype({"product": "str"})
    for column, wrong, reason in (
        (section.lower, revisions["lower"] > revisions["upper"], "is above the upper limit"),
        (section.until, revisions["until"] <= revisions["since"], "is not after the start"),
    ):
        if column:
            problems.add_cells(sheet.path, sheet.cells[column][wrong], reason)
    starts = ["" if pd.isna(since) else since.isoformat() for since in revisions["since"]]
    ids = [
        compound_key(name, *(fold_category(product.get(k, "")) for k in section.product), start)
        for name, product, start in zip(names, products, starts, strict=True)
    ]
    return revisions.assign(id=pd.Series(ids, index=names.index, dtype="str"))


def _ends(sheet: Sheet, name: str | None, problems: Problems) -> pd.Series:
    """The first moment that is no longer covered. A bare date covers the whole of its day."""
    ends, written = sheet.times(name, problems), sheet.text(name)
    bare = ends.notna() & ~written.str.contains(":") | written.str.endswith("00:00:00")
    day_ends = written.str.removesuffix(" 00:00:00").str.removesuffix("T00:00:00") + " 24:00"
    ends = read_times(sheet.path, day_ends.where(bare), sheet.layout, Problems()).fillna(ends)
    return ends.where(ends < _NEVER)


def limits_in_force(table: BatchTable, revisions: pd.DataFrame) -> dict[str, pd.Series]:
    """The limit columns of each dated quality. The row that names most about a product counts."""
    plant, columns = table.plant, {}
    batches = pd.DataFrame({"batch": table.values.index})
    made = table.column(plant.time) if plant.time else pd.Series(pd.NaT, table.values.index)
    batches["made"] = made.astype("datetime64[us]").fillna(_ALWAYS).array
    revisions = revisions.assign(made=revisions["since"].fillna(_ALWAYS))
    products = revisions["product"].map(json.loads)
    for quality in plant.dated_qualities:
        limits = pd.DataFrame(np.nan, index=table.values.index, columns=list(_SIDES))
        own = products[revisions["quality"] == quality.name]
        for kinds in sorted(set(map(tuple, own)), key=lambda kinds: (len(kinds), kinds)):
            if not set(kinds) <= set(plant.conditions):
                continue
            rows = own[[tuple(product) == kinds for product in own]]
            given = revisions.loc[rows.index].assign(key=[_key(*p.values()) for p in rows])
            values = [table.column(kind).fillna("").tolist() for kind in kinds]
            asked = batches.assign(key=list(map(_key, *values)) if kinds else _key())
            found = pd.merge_asof(
                asked.astype({"key": "str"}).sort_values("made"),
                given.sort_values("made"),
                on="made",
                by="key",
            )
            in_force = found[found["id"].notna() & ~(found["made"] >= found["until"])]
            limits.loc[in_force["batch"]] = in_force[list(_SIDES)].to_numpy()
            # A batch with no time cannot be placed among dated limits.
            dated = given["key"][given["since"].notna() | given["until"].notna()]
            limits.loc[asked["batch"][(asked["made"] == _ALWAYS) & asked["key"].isin(dated)]] = (
                np.nan
            )
        for column, side in zip(dated_limit_columns(quality.name), _SIDES, strict=True):
            columns[column] = limits[side]
    return columns


def _key(*values: str) -> str:
    return "\n".join(map(fold_category, values))
