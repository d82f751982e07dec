"""Reads tables that have a row for each batch into typed columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lotcause.ingestion.genealogy import batch_keys, read_links
from lotcause.ingestion.numbers import holds_numbers
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.recognition import batch_file_columns, keyed_kinds
from lotcause.ingestion.tables import Sheet, read_whole
from lotcause.ingestion.tables.header import Header
from lotcause.schema.derived import implied_times
from lotcause.schema.names import did_you_mean, fold, nearest, quoted
from lotcause.schema.plant import Plant
from lotcause.schema.sources import PRODUCT, censored_column

_MISSPELLING = 0.75  # how like an unused column a name must be to pass for a slip


@dataclass(frozen=True)
class BatchFile:
    path: Path
    kind: str
    ids: pd.Series
    values: pd.DataFrame
    """Like `ids`, indexed by row number."""


def read_batch_files(
    headers: Sequence[Header], plant: Plant, stored_types: Mapping[str, str], problems: Problems
) -> tuple[list[BatchFile], list[pd.DataFrame], list[str]]:
    """The rows of each kind of batch in each file, the links between them, and notes."""
    kinds = [keyed_kinds(header, plant) for header in headers]
    sheets = [read_whole(h, _wanted(plant, k)) for h, k in zip(headers, kinds, strict=True)]
    notes = [note for sheet in sheets for note in _remarks(sheet, plant)]
    _check_columns(sheets, plant, stored_types, problems)
    types = {**stored_types, **plant.declared_types}
    for name in (name for name in plant.parameters if name not in types):
        if columns := [sheet.cells[name] for sheet in sheets if name in sheet.cells]:
            missing = {word for sheet in sheets for word in sheet.layout.missing}
            if (numeric := holds_numbers(pd.concat(columns), missing)) is None:
                notes.append(f"Column {quoted(name)} is blank throughout.")
            else:
                types[name] = "number" if numeric else "text"
    files, links = [], []
    for sheet, keyed in zip(sheets, kinds, strict=True):
        ids = {kind: batch_keys(sheet, plant, kind, keyed, problems) for kind in keyed}
        values = _typed(sheet, plant, keyed, types, problems)
        times = _implied_times(sheet, plant, notes)
        values = values.assign(**times)
        for kind, keys in ids.items():
            own = [n for name in plant.given_columns(kind) for n in (name, censored_column(name))]
            own += times if kind == PRODUCT else ()
            rows = values.loc[keys.notna(), [name for name in own if name in values]]
            files.append(BatchFile(sheet.path, kind, keys.dropna(), rows))
        links += read_links(sheet, ids, plant, problems)
    return files, links, notes


def _wanted(plant: Plant, kinds: Sequence[str]) -> list[str]:
    usable = {name for kind in kinds for name in (*plant.key(kind), *plant.given_columns(kind))}
    usable |= {p.share for p in plant.parents if p.share and {p.kind, p.of} <= set(kinds)}
    usable.update(implied_times(plant) if PRODUCT in kinds else ())
    return [name for name in batch_file_columns(plant) if name in usable]


def _implied_times(sheet: Sheet, plant: Plant, notes: list[str]) -> dict[str, pd.Series]:
    """plant.toml did not ask for these, so one that is not all times is left out, with a note."""
    times = {}
    for name in (name for name in implied_times(plant) if name in sheet.cells):
        column = sheet.times(name, problems := Problems())
        if problems:
            notes.append(f"No wait is worked out from {quoted(name)}. {problems.summary()}")
        else:
            times[name] = column
    return times


def _remarks(sheet: Sheet, plant: Plant) -> list[str]:
    notes = [
        f"{sheet.path} gives {quoted(name)} in {quoted(unit)}, but [units] says "
        f"{quoted(plant.units[name])}. The numbers were loaded as they stand."
        for name, unit in sheet.units.items()
        if fold(plant.units.get(name, unit)) != fold(unit)
    ]
    return [*sheet.notes_with_ignored(), *notes]


def _check_columns(
    sheets: Sequence[Sheet], plant: Plant, stored_types: Mapping[str, str], problems: Problems
) -> None:
    """A column that no file has is either misspelled or due in a later file."""
    given = {name for sheet in sheets for name in sheet.cells.columns}
    unused = [name for sheet in sheets for name in sheet.other_columns]
    absent = [n for n in plant.given_columns(PRODUCT) if n not in given and n not in stored_types]
    misspelled = [name for name in absent if nearest(name, unused, cutoff=_MISSPELLING)]
    needed = {name for q in plant.qualities if q.name in given for name in q.limit_columns}
    if 2 * len(misspelled) >= len(absent) and not plant.sources:
        needed.update(misspelled)
    files = " or ".join(str(sheet.path) for sheet in sheets)
    for name in absent:
        if name in needed:
            problems.add(
                f"{plant.columns[name]} in the plant description: there is no column "
                f"{quoted(name)} in {files}.{did_you_mean(name, unused)}"
            )
    for sheet in sheets:
        sheet.require_rows(problems)


def _typed(
    sheet: Sheet, plant: Plant, kinds: Sequence[str], types: Mapping[str, str], problems: Problems
) -> pd.DataFrame:
    given = [name for kind in kinds for name in plant.given_columns(kind)]
    names = [name for name in given if name in sheet.cells and name in types]
    numeric = [name for name in names if types[name] == "number"]
    measured = set(plant.measured)
    bare, signs = sheet.uncensored([name for name in numeric if name in measured])
    columns = bare.numbers(numeric, problems)
    for name in names:
        if types[name] != "number":
            is_time = types[name] == "time"
            columns[name] = sheet.times(name, problems) if is_time else sheet.text(name)
    columns |= {censored_column(name): found for name, found in signs.items()}
    return pd.DataFrame(columns, index=sheet.cells.index)
