"""Tells which of the plant's sources each file is, from its header."""

from collections.abc import Sequence
from pathlib import Path

from lotcause.errors import InputError
from lotcause.ingestion import headings
from lotcause.ingestion.tables import open_tables
from lotcause.ingestion.tables.header import Header, find_header, require_columns
from lotcause.schema.derived import implied_times
from lotcause.schema.layout import ROW_KEY
from lotcause.schema.names import fold, listing, quoted
from lotcause.schema.plant import Plant
from lotcause.schema.sources import PRODUCT, Source

BATCHES = "batches"


def recognise(paths: Sequence[Path], plant: Plant) -> tuple[list[tuple[str, Header]], list[str]]:
    """Each table with its source's key in plant.toml, or BATCHES; and notes for the user."""
    names = [*batch_file_columns(plant), *plant.tags]
    names += [name for source in plant.sources.values() for name in source.columns]
    found, notes = [], []
    for path in dict.fromkeys(paths):
        headers = [find_header(table, names) for table in open_tables(path, plant.layout(path))]
        sources = [_source(header, plant) for header in headers]
        if not any(sources):
            raise _unknown(max(headers, key=lambda header: sum(map(header.has, names))), plant)
        for source, header in zip(sources, headers, strict=True):
            if source:
                found.append((source, header))
            else:
                notes.append(f"{header.table.path} was skipped: it fits nothing in plant.toml.")
    return found, notes


def batch_file_columns(plant: Plant) -> list[str]:
    """Whatever a file of batches may bring, keys first."""
    keys = [key for kind in reversed(plant.kinds) for key in plant.key(kind)]
    shares = [parent.share for parent in plant.parents if parent.share]
    given = [name for kind in plant.kinds for name in plant.given_columns(kind)]
    return list(dict.fromkeys([*keys, *shares, *given, *implied_times(plant)]))


def keyed_kinds(header: Header, plant: Plant) -> list[str]:
    """The kinds of batch that a table has the key of."""
    kinds = [kind for kind in plant.kinds if all(map(header.has, plant.key(kind)))]
    if ROW_KEY in plant.batch and not any(map(header.has, plant.given_columns(PRODUCT))):
        kinds.remove(PRODUCT)
    return kinds


def _source(header: Header, plant: Plant) -> str | None:
    for key, source in plant.sources.items():
        if all(map(header.has, source.marks)):
            require_columns(header, source.columns, f"which [{key}] in plant.toml names")
            _check_unnamed(header, key, source)
            return key
    kinds = keyed_kinds(header, plant)
    brought = {name for kind in kinds for name in plant.given_columns(kind) if header.has(name)}
    brought.update(filter(header.has, implied_times(plant) if PRODUCT in kinds else ()))
    is_wide = plant.historian and header.has(plant.historian.time)
    if is_wide and any(map(header.has, plant.tags)) and brought <= {plant.time, *plant.conditions}:
        return "historian"
    return BATCHES if brought or len(kinds) > 1 or (kinds and not plant.sources) else None


def _check_unnamed(header: Header, key: str, source: Source) -> None:
    """Passing over a column of units or statuses would let in wrong values without a word."""
    others = [name for name in header.names if fold(name) not in map(fold, source.columns)]
    for role, pattern in (("unit", headings.UNIT), ("status", headings.STATUS)):
        is_unnamed = role in source.COLUMNS and not getattr(source, role)
        if is_unnamed and (name := headings.first_like(others, pattern)):
            raise InputError(
                f"{header.table.path} has a column {quoted(name)} that [{key}] does not name.\n"
                f"Nothing was loaded. Add `{role} = {quoted(name)}` to [{key}] in plant.toml, or "
                "`rename` the column under [[files]] if it is something else."
            )


def _unknown(header: Header, plant: Plant) -> InputError:
    if not plant.sources and not plant.parents:
        require_columns(header, plant.batch, "which identifies its rows")
    needs = [f"a table of batches has {listing(plant.batch)} and a column of the plant's"]
    needs += [f"a table of {quoted(p.kind)} has {listing(p.key)}" for p in plant.parents]
    needs += [f"[{key}] has {listing(source.columns)}" for key, source in plant.sources.items()]
    if plant.historian:
        needs.append(f"a wide historian table has {quoted(plant.historian.time)} and a tag")
    return InputError(
        f"{header.table.path} fits nothing in plant.toml. Row {header.row or 1} has "
        f"{listing(header.names)}, but {'; '.join(needs)}.\nNothing was loaded. If the file calls "
        "a column by another name, `rename` it under [[files]]."
    )
