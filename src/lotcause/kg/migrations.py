"""Brings a graph that an older format holds up to the current one.

To change the ontology after a release, raise FORMAT_VERSION and add a step here. If the change only
adds kinds or optional properties, the step is `only_adds`, and Neo4j then needs no upgrade.
"""

from collections.abc import Callable

import pandas as pd

from lotcause.kg.frames import conform
from lotcause.kg.store import FORMAT_VERSION
from lotcause.schema.graph import Graph, table_name
from lotcause.schema.names import listing
from lotcause.schema.ontology import KINDS

Tables = dict[str, pd.DataFrame]
"""Frames as they were written, by `table_name`. Today's ontology need not know them."""


def only_adds(tables: Tables) -> Tables:
    return tables


STEPS: dict[int, Callable[[Tables], Tables]] = {1: only_adds}
"""For each older format, what turns its tables into those of the next."""


def reads_as_it_stands(written_in: int) -> bool:
    return all(STEPS.get(version) is only_adds for version in range(written_in, FORMAT_VERSION))


def upgrade(tables: Tables, written_in: int) -> Graph:
    """The tables as today's graph. Raises ValueError rather than leave anything behind."""
    for version in range(written_in, FORMAT_VERSION):
        if version not in STEPS:
            raise ValueError(f"no lotcause ever wrote format {version}")
        tables = STEPS[version](tables)
    if unknown := sorted(set(tables) - set(map(table_name, KINDS))):
        raise ValueError(f"the ontology does not declare {listing(unknown)}")
    return {kind: conform(kind, tables.get(table_name(kind))) for kind in KINDS}
