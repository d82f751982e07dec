"""The report's sections on operator rules."""

import pandas as pd

from lotcause.kg.store import Snapshot
from lotcause.project.rules import Rules
from lotcause.report.page import Section
from lotcause.report.rule_sections import rules_section


def sections(project: Rules, graph: Snapshot, batches: pd.Index) -> list[Section]:
    return [rules_section(learned) for learned in project._rule_sets(graph)]
