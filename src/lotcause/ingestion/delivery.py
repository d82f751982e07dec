"""Reads the files of one ingest, whichever sources they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from lotcause.ingestion.batch_files import BatchFile, read_batch_files
from lotcause.ingestion.historian.reading import read_trends
from lotcause.ingestion.historian.trend import Trend
from lotcause.ingestion.lab import read_tests
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.recognition import BATCHES, recognise
from lotcause.ingestion.specifications import read_specifications
from lotcause.ingestion.step_log import read_step_log
from lotcause.ingestion.tables.header import Header
from lotcause.schema.plant import Plant


@dataclass
class Delivery:
    files: list[BatchFile]
    links: list[pd.DataFrame]
    notes: list[str]
    tests: pd.DataFrame | None = None
    specifications: pd.DataFrame | None = None
    trends: dict[str, Trend] = field(default_factory=dict)


def read_delivery(paths: Sequence[Path], plant: Plant, stored_types: Mapping[str, str]) -> Delivery:
    """Raises one InputError with every bad cell."""
    found, skipped = recognise(paths, plant)
    problems = Problems()

    def headers(source: str) -> list[Header]:
        return [header for key, header in found if key == source]

    delivery = Delivery(*read_batch_files(headers(BATCHES), plant, stored_types, problems))
    delivery.notes += skipped
    if plant.step_log:
        for header in headers("step_log"):
            files, notes = read_step_log(header, plant.step_log, plant, problems)
            delivery.files += files
            delivery.notes += notes
    if plant.lab and (tables := headers("lab")):
        delivery.tests, notes = read_tests(tables, plant.lab, plant, stored_types, problems)
        delivery.notes += notes
    if plant.specifications and (tables := headers("specifications")):
        delivery.specifications, notes = read_specifications(
            tables, plant.specifications, plant, problems
        )
        delivery.notes += notes
    problems.raise_if_any()  # before the historian, which takes longest
    if plant.historian and (tables := headers("historian")):
        delivery.trends, notes = read_trends(tables, plant.historian, plant.tags, problems)
        delivery.notes += notes
        problems.raise_if_any()
    return delivery
