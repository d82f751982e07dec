"""The report's sections on quality models."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.models import Models
from lotcause.report.page import Section


def sections(project: Models, graph: Snapshot, batches: pd.Index) -> list[Section]:
    return []
