"""Selects batches by id, by a column's value and by time, the same way for every command."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.batches import BatchTable, fold_category, value_type
from lotcause.schema.claims import Claim
from lotcause.schema.names import listing, quoted, spelled


def select(
    table: BatchTable,
    ids: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
) -> pd.Index:
    """The batches that meet every test. Both ends count, and a bare date stands for its day."""
    known = table.values.index
    if unknown := [batch for batch in ids if batch not in known]:
        raise InputError(f"The store has no batch {listing(unknown)}.")
    chosen = pd.Series(known.isin(ids) if ids else True, index=known)
    for name, value in (where or {}).items():
        chosen &= _equals(table, name, str(value))
    if since or until:
        if not table.plant.time:
            raise InputError("Batches cannot be selected by time: plant.toml names no `time`.")
        times = table.column(table.plant.time)
        if since:
            chosen &= times >= span(since, table.plant.timezone)[0]
        if until:
            chosen &= times <= span(until, table.plant.timezone)[1]
    return known[chosen.to_numpy()]


def as_it_stood(
    table: BatchTable, claims: Sequence[Claim], moment: str | date
) -> tuple[BatchTable, list[Claim]]:
    """The batches made by `moment`, and the claims that are dated no later."""
    made = select(table, until=moment)
    if made.empty:
        raise InputError(f"No batch had been made by {moment}.")
    # A claim has only a day, which counts once it is over.
    last_day = (span(moment, None)[1] + pd.Timedelta(microseconds=1)).date() - timedelta(days=1)
    dated = [(claim, claim.reviewed_on or claim.stated_on) for claim in claims]
    known = [claim for claim, day in dated if day and day <= last_day]
    return replace(table, values=table.values.loc[made]), known


def _equals(table: BatchTable, name: str, value: str) -> pd.Series:
    found = spelled(name, table.plant.columns, "column")
    column = table.column(found)
    if value_type(column) == "text":
        values = column.dropna().unique().tolist()
        matches = column.isin([v for v in values if fold_category(v) == fold_category(value)])
        hint = f" It holds {listing(sorted(values))}."
    else:
        matches, hint = column == pd.to_numeric(value, errors="coerce"), ""
    if not matches.any():
        raise InputError(f"No batch has {quoted(value)} in column {quoted(found)}.{hint}")
    return matches


def span(moment: str | date, zone: str | None) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last instant, in UTC, of a date or a time on the plant's clocks."""
    text = moment if isinstance(moment, str) else moment.isoformat()
    try:
        if not re.match(r"[1-8]\d{3}-?\d", text):  # Python would also take weeks, and the year 1
            raise ValueError
        first = pd.Timestamp(datetime.fromisoformat(text))
    except ValueError:
        raise InputError(f"{quoted(text)} is not a date like 2026-03-01 14:30.") from None
    whole_day = re.fullmatch(r"[\d-]+", text)
    last = first + pd.Timedelta(days=1, microseconds=-1) if whole_day else first

    def in_utc(time: pd.Timestamp, *, summer: bool) -> pd.Timestamp:
        if not time.tz:  # the hour that repeats in autumn counts both times
            time = time.tz_localize(zone or "UTC", ambiguous=summer, nonexistent="shift_forward")
        return time.tz_convert(None)

    return in_utc(first, summer=True), in_utc(last, summer=False)
