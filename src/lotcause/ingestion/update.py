"""Lays joined files over the stored batches, and works out what that changes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.join import Joined
from lotcause.schema.batches import DTYPES, BatchTable, Update, value_type
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.ontology import ValueType
from lotcause.schema.plant import Plant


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


def plan_update(stored: BatchTable, before: Plant | None, joined: Joined) -> Update:
    """A cell in the files replaces the stored one, even with a blank. Every other cell stays."""
    plant, old_ids = stored.plant, stored.values.index
    added = joined.ids.difference(old_ids, sort=False)
    ids = old_ids.append(added)
    changed = pd.Series(False, index=old_ids)
    columns, declared = {}, plant.declared_types
    covered, places = ids, np.arange(len(ids))
    for name in plant.columns:
        given = joined.columns.get(name)
        if given is None and name not in stored.values:
            continue
        kind = declared.get(name) if given is None else value_type(given)
        old = _converted(stored.column(name), kind, given)
        column = old.reindex(ids)
        if given is not None:
            if not given.index.is_(covered):  # the columns of one file share their index
                covered, places = given.index, ids.get_indexer(given.index)
            column.iloc[places] = given.array
        kept = column.iloc[: len(old_ids)]
        changed |= (kept != old) & (kept.notna() | old.notna())
        columns[name] = column
    table = BatchTable(plant, pd.DataFrame(columns, index=ids))
    _check_limits(table)
    return Update(
        table=table,
        added=added,
        changed=old_ids[changed.to_numpy()],
        new_columns=tuple(name for name in columns if name not in stored.values),
        plant_changed=before != plant,
    )


def unjudged_notes(table: BatchTable) -> list[str]:
    """A result that cannot be judged must not pass for a good one."""
    notes = []
    for quality in table.plant.qualities:
        tested, results = table.column(quality.name), table.results(quality)
        if unjudged := tested.index[tested.notna() & results["state"].isna()].tolist():
            notes.append(
                f"{quoted(quality.name)} has no limit, and so no state, for "
                f"{counted(len(unjudged), 'batch')}: {listing(unjudged)}."
            )
        words = sorted(tested[results["state"] == "ok"].unique()) if quality.bad else []
        if len(words) > 1:
            notes.append(
                f"{quoted(quality.name)}: {listing(words)} all count as good, "
                f"since `bad` lists only {listing(quality.bad)}."
            )
    return notes


def _check_limits(table: BatchTable) -> None:
    for quality in table.plant.qualities:
        results = table.results(quality)
        if crossed := results.index[results["lower"] > results["upper"]].tolist():
            raise InputError(
                f"The lower limit of {quoted(quality.name)} ({quality.lower}) is above its upper "
                f"limit ({quality.upper}) for {counted(len(crossed), 'batch')}: "
                f"{listing(crossed)}.\nNothing was loaded."
            )


def _converted(stored: pd.Series, kind: ValueType | None, given: pd.Series | None) -> pd.Series:
    """A stored column in the type that the plant description now gives it."""
    if kind is None or kind == value_type(stored):
        return stored
    if stored.isna().all():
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
