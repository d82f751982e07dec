"""For the sample plant: frozen control limits and a gauge check."""

from dataclasses import replace
from datetime import datetime

from lotcause.kg.charts import write_gauge, write_limits
from lotcause.schema.charts import Design, GaugePair, Limits, Lines

LIMITS = Limits(
    Design("xbar", "5", rules=(1, 2), bad=("no", "ng"), inspected="speed", by=("grade",)),
    mean=2.0,
    sigma=0.1,
    spread="range",
    size=5,
    points=23,
    extra_sigma=0.05,
    widened=("successive points are autocorrelated",),
    notes=("One caution.", "Another."),
    removed=(4, 17),
    column="thickness",
    condition="grade=A/1",
    frozen_at=datetime(2026, 3, 1, 8, 30),
)


def add(graph):
    lines = Lines(2.0, 1.8, 2.2)
    write_limits(graph, [(LIMITS, lines), (replace(LIMITS, column="speed"), lines)])
    write_gauge(graph, GaugePair("speed", "thickness", 0.5))
