"""The report's sections on control charts, capability and gauges."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pandas as pd

from lotcause.errors import InputError
from lotcause.kg.charts import read_gauges, read_limits
from lotcause.kg.store import Snapshot
from lotcause.project.charts import Charts
from lotcause.report.capability import study_section
from lotcause.report.charts import chart_section
from lotcause.report.gauge import gauge_section
from lotcause.report.page import Section
from lotcause.schema.batches import BatchTable, among
from lotcause.schema.charts import Baseline, GaugePair
from lotcause.spc.column_chart import ColumnChart
from lotcause.spc.designs import choose_design
from lotcause.spc.gauge import check_gauge
from lotcause.spc.monitoring import chart_column, frozen_charts
from lotcause.spc.studies import study_column

_MOST_QUALITIES = 4  # those with the most defects


def sections(project: Charts, graph: Snapshot, batches: pd.Index) -> list[Section]:
    """Every frozen chart and kept gauge check, and the worst qualities' charts and capability."""
    table = project._as_measured(graph)
    if len(batches) == len(table):
        return project._remembered(graph, "chart sections", partial(_sections, table, graph))
    return _sections(replace(table, values=table.values[among(table.values.index, batches)]), graph)


def _sections(table: BatchTable, graph: Snapshot) -> list[Section]:
    frozen = frozen_charts(table, read_limits(graph))
    found = [_brief(chart) for chart in frozen]
    worst = sorted(
        table.plant.qualities,
        key=lambda q: -int((table.results(q)["state"].dropna() != "ok").sum()),
    )
    names = [quality.name for quality in worst[:_MOST_QUALITIES]]
    charted = {chart.column for chart in frozen}
    makers: list[Callable[[], Section]] = [
        *(partial(_chart, table, name) for name in names if name not in charted),
        *(partial(_capability, table, name) for name in names),
        *(partial(_gauge, table, pair) for pair in read_gauges(graph)),
    ]
    for make in makers:
        with suppress(InputError):  # too few values, a verdict, or a column that has gone
            found.append(make())
    return found


def _brief(chart: ColumnChart) -> Section:
    return chart_section(chart, most_signals=5, brief=True)


def _chart(table: BatchTable, name: str) -> Section:
    return _brief(chart_column(table, name, choose_design(table, name, {}), Baseline()))


def _capability(table: BatchTable, name: str) -> Section:
    return study_section(study_column(table, name))


def _gauge(table: BatchTable, pair: GaugePair) -> Section:
    return gauge_section(check_gauge(table, *pair))
