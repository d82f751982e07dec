"""Reads known causes, for scoring. They are never stored, and the tracer never sees them."""

from pathlib import Path

from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import read_sheet
from lotcause.ingestion.tables.sheet import batch_ids
from lotcause.schema.layout import ROW_KEY
from lotcause.schema.names import did_you_mean, quoted
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Plant

_COLUMNS = ("quality", "cause")


def read_truth(path: Path, plant: Plant) -> dict[tuple[str, str], set[str]]:
    """The causes of each (batch, quality). A row with a blank cause is passed over."""
    wanted = [name for name in ("batch", *plant.batch) if name != ROW_KEY]
    sheet = read_sheet(path, _COLUMNS, wanted, plant.layout(path))
    sheet = sheet.rows(sheet.cells["cause"].notna())
    cells, problems = sheet.cells, Problems()
    keys = plant.batch if set(plant.batch) <= set(cells.columns) else ("batch",)
    if keys[0] not in cells:
        problems.add(f"{path} has no column {quoted('batch')}.")
    named = {}
    for column, names, what in (
        ("quality", [quality.name for quality in plant.qualities], "a quality"),
        ("cause", [*plant.causes, UNEXPLAINED], "a parameter"),
    ):
        written = cells[column].fillna("")
        named[column] = sheet.named(column, {name: name for name in names})
        if len(unknown := written[named[column].isna()]):
            hint = did_you_mean(unknown.iloc[0], names).strip()
            problems.add_cells(path, unknown, f"is not {what} of this plant", hint)
    problems.raise_if_any()
    truth: dict[tuple[str, str], set[str]] = {}
    for batch, quality, cause in zip(batch_ids(cells, keys), *named.values(), strict=True):
        truth.setdefault((batch, quality), set()).add(cause)
    return truth
