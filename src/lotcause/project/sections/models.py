"""The report's sections on quality models."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.models import Models
from lotcause.report.models import model_section
from lotcause.report.page import Section


def sections(project: Models, graph: Snapshot, batches: pd.Index) -> list[Section]:
    """Each model as it was kept, whichever batches the report covers."""
    return [model_section(model, project._plant(graph)) for model in project._models(graph)]
