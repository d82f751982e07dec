"""The report's sections on alerts."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.watching import Watching
from lotcause.report.page import Section


def sections(project: Watching, graph: Snapshot, batches: pd.Index) -> list[Section]:
    return []
