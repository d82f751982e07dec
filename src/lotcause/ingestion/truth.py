"""Reads known causes, for scoring. They are never stored, and the tracer never sees them."""

from pathlib import Path

from lotcause.ingestion.batch_files import batch_ids
from lotcause.ingestion.delimited import read_sheet
from lotcause.ingestion.problems import Problems
from lotcause.schema.names import did_you_mean, fold, quoted
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Plant

_COLUMNS = ("quality", "cause")


def read_truth(path: Path, plant: Plant) -> dict[tuple[str, str], set[str]]:
    """The causes of each (batch, quality). A row with a blank cause is passed over."""
    sheet = read_sheet(path, _COLUMNS, ("batch", *plant.batch), plant.encoding)
    cells, problems = sheet.cells.dropna(subset="cause"), Problems()
    keys = plant.batch if set(plant.batch) <= set(cells.columns) else ("batch",)
    if keys[0] not in cells:
        problems.add(f"{path} has no column {quoted('batch')}.")
    named = {}
    for column, names, what in (
        ("quality", [quality.name for quality in plant.qualities], "a quality"),
        ("cause", [*plant.parameters, UNEXPLAINED], "a parameter"),
    ):
        known = {fold(name): name for name in names} | {name: name for name in names}
        written = cells[column].fillna("")
        named[column] = written.map({w: known.get(w) or known.get(fold(w)) for w in written})
        if len(unknown := written[named[column].isna()]):
            hint = did_you_mean(unknown.iloc[0], names).strip()
            problems.add_cells(path, unknown, f"is not {what} of this plant", hint)
    problems.raise_if_any()
    truth: dict[tuple[str, str], set[str]] = {}
    for batch, quality, cause in zip(batch_ids(cells, keys), *named.values(), strict=True):
        truth.setdefault((batch, quality), set()).add(cause)
    return truth
