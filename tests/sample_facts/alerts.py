"""For the sample plant: what watching a folder records."""

from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from lotcause.kg import alerts
from lotcause.schema.alerts import AlarmLimits, Alert, Arrival, Incident, Normal, WatchedColumn
from lotcause.schema.ontology.alerts import ALERT

WHEN = datetime(2026, 3, 5, 6, 7, 8, tzinfo=UTC)


def add(graph):
    alerts.write_files(graph, [Arrival(Path("=in/批次.csv"), "1/2/3", "ab", 'Row 2: "x" is bad.')])
    limits = AlarmLimits(0.2, 0.33, 4.0, 4.1, -4.0, 4.5, 500)
    normals = {'{"grade": "B"}': Normal(1.5, 0.1, 0.01, 100)}
    alerts.write_columns(graph, [WatchedColumn("thickness", normals, limits, WHEN)])
    plot = '{"batches":["7"],"values":[2.5],"distance":[9],"ewma":[1],"upper":[1.4],"bounds":[4]}'
    alert = Alert(
        *("a1", "defect", "out of specification", "=It is <b>thick</b>.", WHEN),
        *("thickness", "high", "7", "grade=B", 2.5, "speed", 0.9, 0.8, 1, plot),
    )
    alerts.write_incidents(graph, [Incident(alert, "speed", {"defect"}, {"7"})], to_post=True)
    graph.put_nodes(ALERT, pd.DataFrame([{"id": "a1", "shown_at": WHEN.replace(tzinfo=None)}]))
