"""The batches that may have the same trouble as one, whether or not they passed their tests."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.related import _disturbed_alike as disturbed_alike
from lotcause.inference.related import _suspects as suspects
from lotcause.inference.tracing import Tracer
from lotcause.report.defect import Defect
from lotcause.report.ledger import FAILED, PASSED, UNTESTED, Ledger
from lotcause.report.page import Section
from lotcause.schema.batches import among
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
    wanted, groups = scope & (np.arange(len(scope)) != row), []
    for cause in {cause.name: cause for defect in defects for cause in _suspects(defect)}.values():
        network, late = tracer().network, cause.batches_earlier
        for node, variable in enumerate(network.variables):
            if variable.name == cause.name:
                alike = np.zeros(len(scope), bool)
                alike[late:] = disturbed_alike(network, node, row - late)[: len(scope) - late]
                title = f"With {cause.name} as in this batch"
                groups.append(_group(ledger, row, title, wanted & alike, cause))
    for parent, children in siblings.items():
        alike = among(ledger.ids, children)
        groups.append(_group(ledger, row, f"Made from {parent}", wanted & alike))
    context = {"groups": groups, "narrowed": not scope.all(), "most": _MOST_LISTED}
    return Section("Containment", "containment.html", context)


def _suspects(defect: Defect) -> Iterator[Cause]:
    likely = set(suspects([defect.diagnosis] if defect.diagnosis else []))
    for cause in defect.causes:
        settled = defect.settled(cause.name)
        if cause.name != UNEXPLAINED and (cause.name in likely if settled is None else settled):
            yield cause


def _group(
    ledger: Ledger, row: int, title: str, members: Mask, cause: Cause | None = None
) -> dict[str, Any]:
    """The table holds those that may still be shipped first, and of them the closest in time."""
    rows = np.flatnonzero(members)
    rows = rows[np.lexsort((abs(rows - row), ledger.defective[rows]))]
    first, rest = rows[:_MOST_IN_TABLE], rows[_MOST_IN_TABLE:]
    columns = {"Batch": ledger.ids[first].tolist()}
    if ledger.plant.time:
        columns["Made"] = ledger.made.iloc[first].tolist()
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
