"""The report's sections on operator rules."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.rules import Rules
from lotcause.report.page import Section


def sections(project: Rules, graph: Snapshot, batches: pd.Index) -> list[Section]:
    return []
