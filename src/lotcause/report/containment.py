"""The batches that may have the same trouble as one, whether or not they passed their tests."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.network import Network
from lotcause.inference.related import disturbed_alike, suspects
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
    for defect in defects:
        for title, cause, twins in _suspects(defect):
            source = row - cause.batches_earlier
            alike = _disturbed(tracer().network, twins, source)
            if defect.settled(cause.name):  # the network may not have seen it as disturbed
                alike |= _as_far_out(ledger, source, cause.name, defect.quality)
            hit = np.pad(alike, (cause.batches_earlier, 0))[: len(scope)]
            found[title] = _group(ledger, row, title, wanted & hit, cause)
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
            found = explained or defect.settled(standing[0].name)
            yield title + ("" if found else " (only a lead)"), standing[0], [c.name for c in twins]


def _disturbed(network: Network, twins: Sequence[str], row: int) -> Mask:
    """Only one of some twins carries their disturbance, and it need not be the one to blame."""
    nodes = [node for node, variable in enumerate(network.variables) if variable.name in twins]
    masks = (disturbed_alike(network, node, row) for node in nodes)
    return np.any([np.zeros(len(network.good), bool), *masks], axis=0)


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
