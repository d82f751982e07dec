"""Lays new cells over the stored batches, and works out what that changes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.batches import DTYPES, BatchTable, Update, value_type
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.ontology import ValueType
from lotcause.schema.plant import Plant
from lotcause.schema.sources import censored_column


def check_same_plant(stored: Plant | None, plant: Plant) -> None:
    if stored and stored.name != plant.name:
        raise InputError(
            f"This store holds the plant {quoted(stored.name)}, not {quoted(plant.name)}. "
            "A store holds one plant: name another with --store."
        )
    if stored and len(stored.batch) != len(plant.batch):
        raise InputError(
            f"The stored batches are keyed by {listing(stored.batch)}, so `batch` cannot become "
            f"{listing(plant.batch)}. Load the files into a new store."
        )


def standing_types(
    stored_types: Mapping[str, str], before: Plant | None, plant: Plant
) -> dict[str, str]:
    """What stored columns go on holding. For one taken off `categories`, the data decides anew."""
    freed = set(before.declared_types) - set(plant.declared_types) if before else set()
    types = {name: kind for name, kind in stored_types.items() if name not in freed}
    return types | ({plant.time: "time"} if before and plant.time and before.time else {})


def retyped(stored: BatchTable, given: Mapping[str, pd.Series]) -> BatchTable:
    """The stored batches, with each column in the type that it now has."""
    declared, values = stored.plant.declared_types, stored.values.copy(deep=False)
    for name, held in stored.values.items():
        new = given.get(str(name))
        kind = declared.get(str(name)) if new is None else value_type(new)
        if kind and kind != value_type(held):
            values[name] = _converted(held, kind, new)
    return BatchTable(stored.plant, values)


def overlay(table: BatchTable, ids: pd.Index, given: Mapping[str, pd.Series]) -> BatchTable:
    """A given cell replaces the stored one, even with a blank. Every other cell stays."""
    if not len(ids) and not given:
        return table
    table, given = retyped(table, given), dict(given)
    ids = table.values.index.append(ids.difference(table.values.index, sort=False))
    for name in list(given):  # a plain value ends what was censored before
        if (signs := censored_column(name)) in given or signs in table.values:
            nothing = pd.Series(None, index=given[name].index, dtype="str")
            given[signs] = given.get(signs, nothing).reindex(nothing.index)
    values, columns = table.values.reindex(ids), {}
    covered, places = ids, np.arange(len(ids))
    for name in table.plant.held_columns:
        if (new := given.get(name)) is not None:
            blank = name not in values
            column = pd.Series(None, index=ids, dtype=new.dtype) if blank else values[name].copy()
            if not new.index.is_(covered):  # the columns of one file share their index
                covered, places = new.index, ids.get_indexer(new.index)
            column.iloc[places] = new.array
            columns[name] = column
        elif name in values:
            columns[name] = values[name]
    return BatchTable(table.plant, pd.DataFrame(columns, index=ids))


def difference(stored: BatchTable, table: BatchTable, before: Plant | None) -> Update:
    """`table` begins with the stored batches, in their order."""
    changed, corrected = np.zeros(len(stored), bool), False
    for name, column in table.values.iloc[: len(stored)].items() if len(stored) else ():
        old = stored.values.get(name)
        held = False if old is None else old.notna().to_numpy()
        differs = column.notna().to_numpy() | held
        if old is not None and old.dtype == column.dtype:
            differs &= column.array != old.array
        changed |= differs
        corrected |= bool((differs & held).any())
    return Update(
        table=table,
        added=table.values.index[len(stored) :],
        changed=stored.values.index[changed],
        corrected=corrected,
        new_columns=tuple(name for name in table.values.columns if name not in stored.values),
        plant_changed=before != table.plant,
    )


def upserted(stored: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Records by `id`: a new one replaces the stored one."""
    both = pd.concat([stored, new]) if len(new) else stored
    return both.drop_duplicates("id", keep="last").sort_values("id", ignore_index=True)


def absent_notes(tables: Mapping[str, BatchTable], plant: Plant) -> list[str]:
    held = {name for table in tables.values() for name in table.values.columns}
    absent = [n for kind in plant.kinds for n in plant.given_columns(kind) if n not in held]
    if not absent:
        return []
    return [
        f"No file has brought {counted(len(absent), 'column')} of the plant description, which "
        f"cannot be traced until one does: {listing(absent)}."
    ]


def unjudged_notes(table: BatchTable) -> list[str]:
    """A result that cannot be judged must not pass for a good one."""
    notes = []
    for quality in table.plant.qualities:
        tested, results = table.column(quality.name), table.results(quality)
        unjudged = tested.notna() & results["state"].isna()
        limited = results["lower"].notna() | results["upper"].notna()
        for which, lack in (
            (unjudged & ~limited, "has no limit"),
            (unjudged & limited, "has a censored value that could lie on either side of a limit"),
        ):
            if batches := tested.index[which].tolist():
                notes.append(
                    f"{quoted(quality.name)} {lack}, and so no state, for "
                    f"{counted(len(batches), 'batch')}: {listing(batches)}."
                )
        words = sorted(tested[results["state"] == "ok"].unique()) if quality.bad else []
        if len(words) > 1:
            notes.append(
                f"{quoted(quality.name)}: {listing(words)} all count as good, "
                f"since `bad` lists only {listing(quality.bad)}."
            )
    return notes


def check_limits(table: BatchTable) -> None:
    for quality in table.plant.qualities:
        results = table.results(quality)
        if crossed := results.index[results["lower"] > results["upper"]].tolist():
            raise InputError(
                f"The lower limit of {quoted(quality.name)} ({quality.lower}) is above its upper "
                f"limit ({quality.upper}) for {counted(len(crossed), 'batch')}: "
                f"{listing(crossed)}.\nNothing was loaded."
            )


def _converted(stored: pd.Series, kind: ValueType, given: pd.Series | None) -> pd.Series:
    """A stored column in the type that the plant description now gives it."""
    if stored.isna().all():
        return pd.Series(None, index=stored.index, dtype=DTYPES[kind])
    if "time" in (kind, value_type(stored)):
        if given is None:
            raise InputError(
                f"Column {quoted(str(stored.name))} now holds {kind}s. Load its files again."
            )
        return pd.Series(None, index=stored.index, dtype=DTYPES[kind])
    if kind == "text":
        return stored.map("{:.15g}".format, na_action="ignore").astype("str")
    numbers = pd.to_numeric(stored, errors="coerce").astype("float64")
    lost = stored[numbers.isna()].dropna()
    if len(lost := lost if given is None else lost.drop(given.index, errors="ignore")):
        raise InputError(
            f"Column {quoted(str(stored.name))} cannot become a number: batch "
            f"{quoted(lost.index[0])} holds {quoted(lost.iloc[0])}.\nNothing was loaded."
        )
    return numbers
