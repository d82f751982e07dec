"""The report's sections on control charts."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.charts import Charts
from lotcause.report.page import Section


def sections(project: Charts, graph: Snapshot, batches: pd.Index) -> list[Section]:
    return []
