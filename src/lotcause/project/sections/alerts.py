"""The report's sections on alerts."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.watching import Watching
from lotcause.report.alerts import alert_sections
from lotcause.report.page import Section

_IN_FULL = 3


def sections(project: Watching, graph: Snapshot, batches: pd.Index) -> list[Section]:
    if not (incidents := project._incidents(graph)):
        return []
    chosen = set(batches.tolist())
    covering = [incident for incident in incidents if not chosen.isdisjoint(incident.batches)]
    return alert_sections(covering, _IN_FULL) if covering else []
