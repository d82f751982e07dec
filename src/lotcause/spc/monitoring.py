"""Charts a column of a table, with limits of their own for each class of batches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.batches import BatchTable
from lotcause.schema.charts import Baseline, Design, Limits
from lotcause.schema.names import counted, quoted
from lotcause.spc import columns
from lotcause.spc.charts import apply_limits
from lotcause.spc.column_chart import ColumnChart
from lotcause.spc.defects import count_defects
from lotcause.spc.limits import BaselineError, estimate_limits
from lotcause.spc.subgroups import summarise

_FEWEST_IN_A_CLASS = 10  # limits from fewer points would mostly raise false alarms


def chart_column(
    table: BatchTable,
    column: str,
    design: Design,
    baseline: Baseline | None,
    frozen: Sequence[Limits] = (),
) -> ColumnChart:
    """The table is in the order made. A class with no `frozen` limits gets them from `baseline`."""
    subgroup = columns.subgrouping(table, design.subgroup)
    by_class = _points_by_class(table, column, design, subgroup)
    held = {
        limits.condition: replace(limits, design=design)
        for limits in frozen
        if limits.column == column and limits.design.identity == design.identity
    }
    numbered = _numbered_together(by_class, single=subgroup is None)
    charts, skipped = [], []
    for condition, points in numbered.items():
        try:
            if not (limits := held.get(condition)):
                if baseline is None or (len(by_class) > 1 and len(points) < _FEWEST_IN_A_CLASS):
                    raise BaselineError(f"it has only {counted(len(points), 'point')}")
                own = by_class[condition].index.to_numpy()
                limits = _estimate(points, own, design, baseline)
        except BaselineError as error:
            if len(by_class) == 1:
                raise
            skipped.append((condition, error))
            continue
        charts.append(apply_limits(points, replace(limits, column=column, condition=condition)))
    if not charts:
        raise BaselineError(
            f"None of the {len(by_class):,} conditions can be charted ({skipped[0][0]}: "
            f"{str(skipped[0][1]).rstrip('.')}). Use smaller subgroups, or fewer columns with --by."
        )
    notes = _limit_notes([chart.limits for chart in charts])
    if skipped:
        notes.append(
            f"Not charted, for want of {_FEWEST_IN_A_CLASS} points or of a stable baseline: "
            f"{counted(len(skipped), 'condition')}, such as {skipped[0][0]}."
        )
    if bounds := table.censored(column).count() if design.kind != "p" else 0:
        notes.append(f"Only a bound is known of {counted(bounds, 'value')}. It is drawn instead.")
    labels = subgroup if isinstance(subgroup, pd.Series) else None
    end = baseline.first if baseline and len(by_class) == 1 else None
    end = end if end and end < charts[0].points.index[-1] else None
    return ColumnChart(table, column, design, tuple(charts), labels, tuple(notes), end)


def frozen_charts(table: BatchTable, frozen: Sequence[Limits]) -> list[ColumnChart]:
    """Every frozen chart, latest first. One is passed over if its columns or batches are gone."""
    table, charts = columns.in_order_made(table), []
    designs = {(held.column, held.design.identity, held.design.by): held for held in frozen}
    for limits in reversed(designs.values()):
        try:
            charts.append(chart_column(table, limits.column, limits.design, None, frozen))
        except InputError:
            continue
    return charts


def _points_by_class(
    table: BatchTable, column: str, design: Design, subgroup: "int | pd.Series | None"
) -> dict[str, pd.DataFrame]:
    if design.kind == "p":
        values, inspected = count_defects(table, column, design.bad, design.inspected)
    else:
        values, inspected = columns.numbers(table, column), None
    by_class = {}
    for condition, places in columns.classes(table, design.by):
        sizes = None if inspected is None else inspected.to_numpy()[places]
        points = summarise(values.to_numpy()[places], columns.part_of(subgroup, places), sizes)
        if len(points):
            by_class[condition] = points.assign(last=places[points["last"].to_numpy()])
    if not by_class:
        raise InputError(f"{quoted(column)} has no values to chart.")
    return by_class


def _numbered_together(
    by_class: dict[str, pd.DataFrame], *, single: bool
) -> dict[str, pd.DataFrame]:
    """Points of all classes share one numbering, in the order that they were completed."""
    if len(by_class) == 1:
        return by_class
    ends = {name: np.maximum.accumulate(p["last"].to_numpy()) for name, p in by_class.items()}
    together = np.concatenate(list(ends.values()))
    numbers = 1 + (together if single else together.argsort(kind="stable").argsort())
    parts = np.split(numbers, np.cumsum([len(part) for part in ends.values()])[:-1])
    return {
        name: points.set_axis(pd.Index(part, name="point"))
        for (name, points), part in zip(by_class.items(), parts, strict=True)
    }


def _estimate(points: pd.DataFrame, own: np.ndarray, design: Design, baseline: Baseline) -> Limits:
    """The baseline counts by `own`, the numbers that the points have within their class."""
    if baseline.first and (count := int(np.sum(own <= baseline.first))):
        baseline = replace(baseline, first=int(points.index[count - 1]))
    return estimate_limits(points, design, baseline)


def _limit_notes(all_limits: Sequence[Limits]) -> list[str]:
    if len(all_limits) > 1:
        cautioned = Counter(note for limits in all_limits for note in limits.notes)
        return [f"In {counted(count, 'condition')}: {note}" for note, count in cautioned.items()]
    return list(all_limits[0].notes)
