"""Lab results in long form: every test is kept, and the latest valid one of each batch counts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.categories import respellings
from lotcause.ingestion.genealogy import of_kind
from lotcause.ingestion.numbers import holds_numbers
from lotcause.ingestion.problems import Problems, more_rows
from lotcause.ingestion.tables import Sheet, read_whole
from lotcause.ingestion.tables.header import Header
from lotcause.ingestion.units import convert, tidy_unit
from lotcause.ingestion.update import upserted
from lotcause.schema.batches import among
from lotcause.schema.names import compound_key, counted, listing, quoted
from lotcause.schema.plant import Plant
from lotcause.schema.sources import Lab, censored_column

_OF = ["batch", "name"]


def read_tests(
    headers: Sequence[Header], lab: Lab, plant: Plant, types: Mapping[str, str], problems: Problems
) -> tuple[pd.DataFrame, list[str]]:
    """Test records in file order, each with the `file` and `row` that it came from."""
    frames, notes, types = [], [], {**types, **plant.declared_types}
    for header in headers:
        sheet = read_whole(header, lab.columns)
        sheet.require_rows(problems)
        names = sheet.named(lab.test, plant.test_names)
        notes += sheet.notes_with_ignored()
        if others := sheet.cells[lab.test][names.isna()].fillna("").unique().tolist():
            notes.append(
                f"{sheet.path}: ignored {counted(len(others), 'test')} that the plant description "
                f"does not name: {listing(others, 20)}. `tests` under [lab] matches other names."
            )
        sheet = sheet.rows(names.notna() & sheet.text(lab.value).notna())
        if (unnamed := sheet.cells[list(lab.batch)].isna().all(axis="columns")).any():
            rows = listing(sheet.cells.index[unnamed].tolist())
            notes.append(f"{sheet.path}: skipped row {rows}, since it names no batch.")
            sheet = sheet.rows(~unnamed)
        names = names[sheet.cells.index]
        for name, cells in sheet.cells[lab.value].groupby(names):
            numeric = holds_numbers(cells, sheet.layout.missing)
            types.setdefault(str(name), "text" if numeric is False else "number")
        frames.append(_tests(sheet, names, names.map(types) == "number", lab, plant, problems))
    return pd.concat(frames, ignore_index=True), notes


def _tests(
    sheet: Sheet, names: pd.Series, numeric: pd.Series, lab: Lab, plant: Plant, problems: Problems
) -> pd.DataFrame:
    void = _is_void(sheet, lab, problems)
    bare, signs = sheet.rows(numeric).uncensored([lab.value])
    # A void test may hold anything, such as "spilled".
    values = [
        bare.rows(rows[numeric]).numbers([lab.value], told)[lab.value]
        for rows, told in ((~void, problems), (void, Problems()))
    ]
    keys, kinds = sheet.ids(lab.batch, problems), names.map(plant.kind_of_column)
    for kind in kinds.unique():
        keys = keys.mask(kinds == kind, of_kind(kind, keys))
    value = pd.concat(values).reindex(sheet.cells.index)
    tests = pd.DataFrame(
        {
            "batch": keys,
            "name": names,
            "value": value,
            "censored": signs.get(lab.value, sheet.text(None)),
            "text": sheet.text(lab.value).where(value.isna() & (void | ~numeric)),
            "unit": sheet.text(lab.unit).where(numeric).replace("-", None),
            "at": sheet.times(lab.time, problems),
            "sample": sheet.text(lab.sample),
        }
    ).dropna(subset=["value", "text"], how="all")
    # With the result in the id, a corrected value is a new test and the old one stays visible.
    result = tests["censored"].fillna("") + tests["value"].astype("str").fillna(tests["text"])
    parts = [*map(tests.__getitem__, _OF), tests["at"].map(pd.Timestamp.isoformat, "ignore")]
    parts += [tests["sample"], result, tests["unit"]]
    ids = list(map(compound_key, *(part.astype("str").fillna("").tolist() for part in parts)))
    status = pd.Series(np.where(void[tests.index], "void", "superseded"), tests.index, "str")
    return tests.assign(
        id=pd.Series(ids, tests.index, "str"), status=status, file=str(sheet.path), row=tests.index
    )


def _is_void(sheet: Sheet, lab: Lab, problems: Problems) -> pd.Series:
    if not lab.status:
        return pd.Series(False, index=sheet.cells.index)
    meanings = dict.fromkeys(lab.valid, "valid") | dict.fromkeys(lab.void, "void")
    status = sheet.named(lab.status, meanings)
    problems.add_cells(
        sheet.path,
        sheet.text(lab.status)[status.isna()].dropna(),
        "is not a known status",
        "List each status under `valid` or `void` in the [lab] section of plant.toml.",
    )
    return status == "void"


def merged_tests(stored: pd.DataFrame, new: pd.DataFrame | None) -> pd.DataFrame:
    """All tests, with the one that counts marked `current`. Ties go to the later row."""
    if new is None:
        return stored
    new = new.drop_duplicates("id", keep="last")
    arrival = new["id"].map(stored.set_index("id")["arrival"]).astype("Int64")
    arrival[arrival.isna()] = np.arange(arrival.isna().sum()) + len(stored)
    tests = upserted(stored, new.assign(arrival=arrival))
    valid = tests[tests["status"] != "void"].sort_values(["at", "arrival"], na_position="first")
    tests.loc[valid.index, "status"] = np.where(
        valid.duplicated(_OF, keep="last"), "superseded", "current"
    )
    return tests


def current_cells(
    tests: pd.DataFrame, names: Sequence[str], ids: pd.Index, lab: Lab, plant: Plant
) -> dict[str, pd.Series]:
    """For each tested column, the value of each tested batch; blank if all its tests are void."""
    columns, problems = {}, Problems()
    ours = tests[tests["name"].isin(names) & among(tests["batch"], ids)]
    for key, group in ours.groupby("name"):
        name, batches = str(key), pd.Index(group["batch"].unique())
        valid = group[group["status"] != "void"]
        if valid.empty and name not in plant.declared_types and group["value"].isna().all():
            continue
        if plant.declared_types.get(name) == "text" or (
            name not in plant.declared_types and valid["text"].notna().any()
        ):
            values = valid["text"].fillna(valid["value"].map("{:.15g}".format)).astype("str")
            values = values.replace(respellings(values, ()))
        else:
            values = _in_one_unit(valid, name, plant.units.get(name), lab, problems)
        current = valid[valid["status"] == "current"]
        cells = {name: values[current.index]}
        if current["censored"].notna().any():
            cells[censored_column(name)] = current["censored"]
        for column, held in cells.items():
            columns[column] = held.set_axis(pd.Index(current["batch"])).reindex(batches)
    problems.raise_if_any()
    return columns


def retest_notes(tests: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    pairs = tests.merge(new[_OF].drop_duplicates())
    notes = []
    if batches := pairs["batch"][pairs["status"] == "superseded"].unique().tolist():
        notes.append(
            f"The latest valid test counts for {counted(len(batches), 'retested batch')}, and the "
            f"earlier ones stay as Test nodes: {listing(batches)}."
        )
    valid = pairs[(pairs["status"] != "void") & pairs["at"].notna()]
    tied = valid[valid.duplicated([*_OF, "at"]) | valid.duplicated([*_OF, "at"], keep="last")]
    if batches := tied["batch"][tied["status"] == "current"].unique().tolist():
        notes.append(f"Tests share their time, so the later row counts, for {listing(batches)}.")
    return notes


def _in_one_unit(
    tests: pd.DataFrame, name: str, target: str | None, lab: Lab, problems: Problems
) -> pd.Series:
    if len(words := tests["text"].dropna()):
        batch = tests["batch"][words.index[0]]
        raise InputError(
            f"{quoted(name)} cannot become a number: batch {quoted(batch)} "
            f"has a test that reads {quoted(words.iloc[0])}.\nNothing was loaded."
        )
    values, units = tests["value"].copy(), tests["unit"].replace(lab.unit_names)
    written = units.dropna().unique().tolist()
    spellings = set(map(tidy_unit, written))
    if target is None and len(spellings) > 1:
        problems.add(
            f"{_place(tests[units == written[-1]])}: {quoted(name)} is in {listing(written)}.",
            "Name the unit that its limits are in, under [units] in plant.toml.",
        )
    if target is None or spellings <= {tidy_unit(target)}:
        return values
    if units.isna().any():
        problems.add(
            f"{_place(tests[units.isna()])}: {quoted(name)} has no unit, and other tests of it are "
            f"in {listing(written)}."
        )
    for unit in written:
        if (converted := convert(values[units == unit], unit, target)) is None:
            problems.add(
                f"{_place(tests[units == unit])}: {quoted(name)} is in {quoted(unit)}, which "
                f"cannot be converted to {quoted(target)}.",
                "If that is another name for a unit, list it under `unit_names` in [lab].",
            )
        else:
            values[converted.index] = converted
    return values


def _place(tests: pd.DataFrame) -> str:
    """Where some tests came from: a file being loaded, or else the store."""
    if "file" not in tests or (fresh := tests.dropna(subset="file")).empty:
        return f"The stored test of batch {quoted(tests['batch'].iloc[0])}"
    file = fresh["file"].min()
    first, *rest = sorted(fresh["row"][fresh["file"] == file].astype(int))
    return f"{file}, row {first}{more_rows(rest)}"
