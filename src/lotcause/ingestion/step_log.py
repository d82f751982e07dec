"""Turns a log of steps, with a row for each batch at each step, into start and end columns."""

import pandas as pd

from lotcause.ingestion.batch_files import BatchFile
from lotcause.ingestion.genealogy import of_kind
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import read_whole
from lotcause.ingestion.tables.header import Header
from lotcause.schema.names import listing
from lotcause.schema.plant import Plant
from lotcause.schema.sources import StepLog


def read_step_log(
    header: Header, log: StepLog, plant: Plant, problems: Problems
) -> tuple[list[BatchFile], list[str]]:
    sheet = read_whole(header, log.columns)
    sheet.require_rows(problems)
    steps = [step for step in plant.steps if step.start]
    names = sheet.named(log.step, {step.name: step.name for step in steps})
    notes = sheet.notes_with_ignored()
    if others := sheet.cells[log.step][names.isna()].fillna("").unique().tolist():
        notes.append(f"{sheet.path}: ignored steps that have no window: {listing(others, 20)}.")
    ids = sheet.ids(log.batch, problems)
    starts, ends = sheet.times(log.start, problems), sheet.times(log.end, problems)
    files = []
    for step in steps:
        if (rows := names == step.name).any():
            window = pd.DataFrame({step.start: starts[rows], step.end: ends[rows]})
            files.append(BatchFile(sheet.path, step.on, of_kind(step.on, ids[rows]), window))
    return files, notes
