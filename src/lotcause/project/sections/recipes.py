"""The report's sections on recipes."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.recipes import Recipes
from lotcause.report.page import Section


def sections(project: Recipes, graph: Snapshot, batches: pd.Index) -> list[Section]:
    return []
