"""The report's sections on recipes."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.recipes import Recipes
from lotcause.report.page import Section
from lotcause.report.recipes import review_section


def sections(project: Recipes, graph: Snapshot, batches: pd.Index) -> list[Section]:
    """A recipe is judged on all the batches since it started, whichever the report selects."""
    return list(map(review_section, project._reviews(graph)))
