"""Reads historian exports, long or wide, a block at a time."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lotcause.ingestion.categories import known_as
from lotcause.ingestion.historian.trend import Floats, Moments, Trend
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet, limits, read_blocks
from lotcause.ingestion.tables.header import Header
from lotcause.ingestion.times import read_clocks, settled_order
from lotcause.ingestion.zones import to_utc
from lotcause.schema.names import counted, fold, listing, quoted
from lotcause.schema.sources import Historian

log = logging.getLogger(__name__)


@dataclass
class _Export:
    """What one file has brought so far."""

    samples: dict[str, list[tuple[NDArray[Any], ...]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """For each tag, blocks of rows, times as written, which of those are UTC, and values."""
    other_tags: dict[str, None] = field(default_factory=dict)
    bad: Counter[str] = field(default_factory=Counter)
    count: int = 0


def read_trends(
    headers: Sequence[Header], historian: Historian, tags: Collection[str], problems: Problems
) -> tuple[dict[str, Trend], list[str]]:
    """The samples of each of `tags` that the files have, in UTC, and notes."""
    parts: dict[str, list[tuple[Moments, Floats]]] = defaultdict(list)
    notes: list[str] = []
    room = limits.MAX_SAMPLES
    for header in headers:
        export = _read_export(header, historian, tags, room, notes, problems)
        room -= export.count
        notes += _remarks(header, export, problems)
        while export.samples:
            tag, blocks = export.samples.popitem()
            parts[tag].append(_in_utc(header, historian.time, blocks, problems))
            problems.raise_if_any()
    trends = {}
    for tag in sorted(parts):
        trends[tag], disputed = Trend.of(parts.pop(tag))
        if disputed:
            notes.append(
                f"Tag {quoted(tag)} has two values at {counted(disputed, 'moment')}, and the later "
                "row counts. If the clocks went back then, set `timezone` in plant.toml."
            )
    return trends, notes


def _read_export(
    header: Header,
    historian: Historian,
    tags: Collection[str],
    room: int,
    notes: list[str],
    problems: Problems,
) -> _Export:
    export, path = _Export(), header.table.path
    is_long = all(map(header.has, historian.marks))
    wanted = historian.columns if is_long else (historian.time, *tags)
    time_cells = (sheet.text(historian.time) for sheet in read_blocks(header, wanted))
    order = header.table.layout.date_order or settled_order(time_cells)
    for sheet in read_blocks(header, wanted):
        log.info("Reading %s, sample %s", path.name, f"{export.count:,}")
        notes += sheet.notes_with_ignored() if is_long else sheet.notes
        split = _long_rows if is_long else _wide_rows
        sheet, columns = split(sheet, historian, tags, export, problems)
        written = sheet.cells[historian.time]
        problems.add_cells(path, written[written.isna()], "is blank, but is the time of a sample")
        times, zoned = read_clocks(path, written, order, problems)
        problems.raise_if_any()  # a fault in a file this long is told at once, not minutes later
        rows, moments = times.index.to_numpy("uint32"), times.to_numpy()
        for tag, places, values in columns:
            export.samples[tag].append((rows[places], moments[places], zoned[places], values))
            export.count += len(values)
        if export.count > room:
            raise limits.exceeded(path, f"{limits.MAX_SAMPLES:,} samples in one ingest")
    return export


_Columns = Iterator[tuple[str, NDArray[Any], Floats]]
"""Each tag, the places of its samples among a sheet's rows, and their values."""


def _long_rows(
    sheet: Sheet, historian: Historian, tags: Collection[str], export: _Export, problems: Problems
) -> tuple[Sheet, _Columns]:
    codes, written = pd.factorize(sheet.cells[historian.tag])
    names = known_as(pd.Series(written), {tag: tag for tag in tags})
    export.other_tags |= dict.fromkeys(written[names.isna().to_numpy()])
    numbers, used = pd.factorize(names)
    codes = np.append(numbers, -1)[codes]
    if (codes < 0).any():
        sheet, codes = sheet.rows(pd.Series(codes >= 0, sheet.cells.index)), codes[codes >= 0]
    good = _is_good(sheet, historian, export)
    values = np.full(len(codes), np.nan)
    readable = sheet if good.all() else sheet.rows(good)  # a bad sample may hold an error's text
    values[good] = readable.numbers([historian.value], problems)[historian.value]
    counts = np.bincount(codes, minlength=len(used))
    places = np.split(np.argsort(codes, kind="stable"), counts.cumsum())
    return sheet, ((tag, at, values[at]) for tag, at in zip(used, places, strict=False))


def _wide_rows(
    sheet: Sheet, historian: Historian, tags: Collection[str], export: _Export, problems: Problems
) -> tuple[Sheet, _Columns]:
    export.other_tags |= dict.fromkeys(sheet.other_columns)
    columns = sheet.numbers([tag for tag in tags if tag in sheet.cells], problems)
    places = {tag: np.flatnonzero(sheet.cells[tag].notna()) for tag in columns}
    return sheet, ((tag, at, columns[tag].to_numpy()[at]) for tag, at in places.items() if len(at))


def _is_good(sheet: Sheet, historian: Historian, export: _Export) -> pd.Series:
    if not historian.status:
        return pd.Series(True, index=sheet.cells.index)
    codes, written = pd.factorize(sheet.cells[historian.status])
    words = list(map(fold, historian.good))
    # "Good (192)" and "Good_LocalOverride" are good; 1920 is not 192.
    good = [
        any(s == word or (s.startswith(word) and not s[len(word)].isalnum()) for word in words)
        for s in map(fold, written)
    ]
    counts = np.bincount(codes[codes >= 0], minlength=len(written))
    export.bad.update({s: int(n) for s, n, ok in zip(written, counts, good, strict=True) if not ok})
    return pd.Series(np.array([*good, True])[codes], index=sheet.cells.index)


def _in_utc(
    header: Header, name: str, blocks: list[tuple[NDArray[Any], ...]], problems: Problems
) -> tuple[Moments, Floats]:
    rows, moments, zoned, values = map(np.concatenate, zip(*blocks, strict=True))
    blocks.clear()
    times, table = pd.Series(moments, index=rows, name=name, copy=False), header.table
    times = to_utc(table.path, times, zoned, table.layout, problems, distinct=True)
    return times.to_numpy().view("int64"), values


def _remarks(header: Header, export: _Export, problems: Problems) -> list[str]:
    path, notes, others = header.table.path, [], list(export.other_tags)
    bad = [f"{quoted(status)} ({count:,})" for status, count in export.bad.most_common(8)]
    if not export.count:
        has = f" It has {listing(others)}." if others else ""
        problems.add(f"{path} has no sample of any tag that a step of plant.toml names.{has}")
    elif export.bad.total() == export.count:
        problems.add(
            f"{path} has no sample with a good status, only {', '.join(bad)}.",
            "List the statuses that mean good under `good` in [historian].",
        )
    if bad:
        notes.append(f"{path}: left out the samples whose status is {', '.join(bad)}.")
    if others:
        notes.append(
            f"{path}: ignored {counted(len(others), 'tag')} that no step names: {listing(others)}."
        )
    zoned = any(block[2].any() for blocks in export.samples.values() for block in blocks)
    if zoned and not header.table.layout.timezone:
        notes.append(
            f"{path} gives its times with an offset, so times without one are taken for UTC. "
            "If the batches' times are local, set `timezone` in plant.toml."
        )
    return notes
