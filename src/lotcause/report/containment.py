"""The batches that may have the same trouble as one, whether or not they passed their tests."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.related import same_trouble, suspects
from lotcause.inference.tracing import Tracer
from lotcause.report.defect import Defect
from lotcause.report.ledger import FAILED, PASSED, UNTESTED, Ledger
from lotcause.report.page import Section
from lotcause.schema.batches import among, value_type
from lotcause.schema.diagnosis import Cause
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.rows import Rows

_MOST_IN_TABLE = 10
_MOST_LISTED = 500


def containment_section(
    ledger: Ledger,
    row: int,
    defects: Sequence[Defect],
    siblings: Mapping[str, pd.Series],
    scope: Mask,
    tracer: Callable[[], Tracer],
) -> Section:
    """`siblings` holds the batches made from each parent. `tracer` is only called at need."""
    wanted, found = scope & (np.arange(len(scope)) != row), {}
    ruled: set[str | None] = set()
    for defect in defects:
        for title, cause, twins in _suspects(defect):
            ids = tracer().history.values.index  # with no `time`, it has an order of its own
            alike = same_trouble(
                tracer(), defect.quality, cause, twins, int((ids == ledger.ids[row]).argmax())
            )
            hit, late = among(ledger.ids, ids[alike]), cause.batches_earlier
            if defect.settled(cause.name) and not cause.rule:  # it may not have looked disturbed
                far = _as_far_out(ledger, row - late, cause.name, defect.quality)
                hit |= np.pad(far, (late, 0))[: len(scope)]
            if not (cause.together_with and cause.rule in ruled):
                found[title] = _group(ledger, row, title, wanted & hit, cause)
            ruled.add(cause.rule)
    groups = list(found.values())
    for parent, children in siblings.items():
        alike = among(ledger.ids, children)
        groups.append(_group(ledger, row, f"Made from {parent}", wanted & alike))
    context = {"groups": groups, "narrowed": not scope.all(), "most": _MOST_LISTED}
    return Section("Containment", "containment.html", context)


def _suspects(defect: Defect) -> Iterator[tuple[str, Cause, list[str]]]:
    """A title and a cause for each group of twins that is likely, or has a confirmed member."""
    likely = {cause.name for cause in suspects([defect.diagnosis] if defect.diagnosis else [])}
    explained = defect.diagnosis and defect.diagnosis.verdict == "explained"
    groups = defaultdict(list)
    for cause in defect.causes:
        groups[cause.group or cause.name].append(cause)
    for twins in groups.values():
        standing = [c for c in twins if defect.settled(c.name)] or [
            c for c in twins if c.name in likely and defect.settled(c.name) is None
        ]
        if standing and standing[0].name != UNEXPLAINED:
            title = f"The same trouble in {' or '.join(c.name for c in standing)}"
            if standing[0].rule and standing[0].basis != "excursion":
                title = f"Where {standing[0].rule}"
            found = explained or defect.settled(standing[0].name)
            yield title + ("" if found else " (only a lead)"), standing[0], [c.name for c in twins]


def _as_far_out(ledger: Ledger, row: int, name: str, quality: str) -> Mask:
    column, alike = ledger.table.column(name), ledger.like(row, quality)[0]
    if value_type(column) == "text":
        return (column == column.iloc[row]).to_numpy()
    off = (column - column[alike].median()).to_numpy()
    return alike & (off * np.sign(off[row]) >= abs(off[row]))


def _group(
    ledger: Ledger, row: int, title: str, members: Mask, cause: Cause | None = None
) -> dict[str, Any]:
    """The table holds those that may still be shipped first, and of them the closest in time."""
    rows = np.flatnonzero(members)
    rows = rows[np.lexsort((abs(rows - row), ledger.defective[rows]))]
    first, rest = rows[:_MOST_IN_TABLE], rows[_MOST_IN_TABLE:]
    columns: dict[str, list[Any]] = {"Batch": ledger.ids[first].tolist()}
    if ledger.plant.time:
        columns["Made"] = ledger.made.iloc[first].tolist()
    if kinds := ledger.plant.conditions:  # a value that is usual for one product is not for another
        columns["Conditions"] = [[ledger.written(n, kind) for kind in kinds] for n in first]
    if cause:
        columns["Value"] = [ledger.written(n - cause.batches_earlier, cause.name) for n in first]
    columns["Tests"] = ledger.status[first].tolist()
    statuses = (PASSED, UNTESTED, FAILED)
    others = {status: rest[ledger.status[rest] == status] for status in statuses}
    return {
        "title": title,
        "counts": {status: np.count_nonzero(ledger.status[rows] == status) for status in statuses},
        "table": Rows(list(columns), list(zip(*columns.values(), strict=True))),
        "others": [
            (status, ledger.ids[np.sort(own[:_MOST_LISTED])].tolist(), len(own))
            for status, own in others.items()
            if len(own)
        ],
    }
