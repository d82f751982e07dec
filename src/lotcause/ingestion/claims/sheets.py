"""Reads a CSV file or a workbook of claims into cells of text."""

from dataclasses import replace
from pathlib import Path

from lotcause.errors import InputError
from lotcause.ingestion.claims.columns import HEADINGS
from lotcause.ingestion.claims.files import is_zip, read_bytes, text_encoding
from lotcause.ingestion.tables import Sheet, open_tables, read_whole
from lotcause.ingestion.tables.header import find_header
from lotcause.ingestion.tables.sheet import batch_ids
from lotcause.schema.layout import ROW_KEY
from lotcause.schema.names import fold, listing, nearest, quoted
from lotcause.schema.plant import Plant

_MISSPELLING = 0.8  # how like a heading a column's name must be to pass for a slip


def read_claim_sheet(path: Path, plant: Plant) -> Sheet:
    """The cells, under the names in HEADINGS and those of the plant's conditions."""
    headings = [heading for known in HEADINGS.values() for heading in known]
    own = [name for name in (*plant.conditions, *plant.batch) if fold(name) not in headings]
    own = [name for name in own if name != ROW_KEY]
    sheet = _sheet_of_claims(path, [*headings, *own], plant)
    cells, others = sheet.cells, list(sheet.other_columns)
    named = cells[[kind for kind in plant.conditions if kind in own and kind in cells]].copy()
    for name, known in HEADINGS.items():
        if found := [heading for heading in known if heading in cells]:
            named[name] = cells[found[0]]
            others += found[1:]
    if "batch" not in named and all(key in cells for key in plant.batch):
        keyed = cells[list(plant.batch)].notna().any(axis="columns")
        named["batch"] = batch_ids(cells, plant.batch).where(keyed)
    _check_headings(path, list(named.columns), others, plant)
    notes = [f"{path}: ignored the columns {listing(others)}."] if others else []
    return replace(sheet, cells=named.dropna(how="all"), notes=sheet.notes + notes)


def _check_headings(path: Path, found: list[str], others: list[str], plant: Plant) -> None:
    """A misspelt `stance` would turn denials into claims, so it is not just passed over."""
    absent = [name for name in (*HEADINGS, *plant.conditions) if name not in found]
    problems = [
        f"{path}: the column {quoted(other)} is not known. Did you mean {quoted(meant)}?"
        for other in others
        if (meant := nearest(other, absent, cutoff=_MISSPELLING))
    ]
    if not problems and ("cause" not in found or {"quality", "effect"}.isdisjoint(found)):
        problems = [f'{path} needs a column "cause", and a column "quality" or "effect".']
    if problems:
        raise InputError("\n".join([*problems, "Nothing was loaded."]))


def _sheet_of_claims(path: Path, wanted: list[str], plant: Plant) -> Sheet:
    """Of a workbook, the worksheet that has a column of causes."""
    data, layout = read_bytes(path), plant.layout(path)
    encoding = None if is_zip(path, data) else text_encoding(data, layout.encoding)
    tables = open_tables(path, layout.model_copy(update={"encoding": encoding}))
    headers = [find_header(table, wanted) for table in tables]
    found = [
        h for h in headers if sum(map(bool, h.names)) > 1 and any(map(h.has, HEADINGS["cause"]))
    ]
    if len(found) > 1:
        names = listing([header.table.path.name for header in found])
        raise InputError(f"{path} has claims on the worksheets {names}. Keep one.")
    return read_whole((found or headers)[0], wanted)
