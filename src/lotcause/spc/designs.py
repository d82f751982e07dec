"""Settles a column's kind of chart, from what was asked for, what is frozen and the data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.batches import BatchTable, value_type
from lotcause.schema.charts import KINDS, RULES, SIDES, Baseline, Design, Limits
from lotcause.spc.columns import cells, quality_named, subgrouping

_USUAL_SUBGROUP = {"p": "50", "individuals": "", "ewma": "", "cusum": ""}


def choose_design(
    table: BatchTable, column: str, asked: Mapping[str, Any], frozen: Sequence[Limits] = ()
) -> Design:
    """`asked` holds fields of Design. The latest frozen chart that fits supplies the others."""
    given = {name: value for name, value in asked.items() if value not in (None, "", (), [])}
    given |= {name: tuple(sorted(set(given[name]))) for name in ("rules", "bad") if name in given}
    if "subgroup" in given:
        subgroup = subgrouping(table, given["subgroup"])
        given["subgroup"] = str(subgroup.name if isinstance(subgroup, pd.Series) else subgroup)
    if "inspected" in given:
        size = str(given["inspected"])
        given["inspected"] = size if size.isdecimal() else str(cells(table, size).name)
    named = [name for name in ("kind", "subgroup", "bad", "inspected") if name in given]
    fitting = [
        limits.design
        for limits in frozen
        if limits.column == column and all(getattr(limits.design, n) == given[n] for n in named)
    ]
    design = replace(fitting[-1] if fitting else _usual_design(table, column, given), **given)
    _check(design)
    if design.kind in ("ewma", "cusum") and design.rules != (1,):
        raise InputError("EWMA and CUSUM points follow each other, so only rule 1 applies to them.")
    return replace(design, subgroup="") if design.subgroup == "1" else design


def _usual_design(table: BatchTable, column: str, given: Mapping[str, Any]) -> Design:
    counts = given.keys() & {"bad", "inspected"} or value_type(cells(table, column)) == "text"
    kind = given.get("kind") or ("p" if counts else "xbar" if "subgroup" in given else Design.kind)
    subgroup = "" if "inspected" in given else _USUAL_SUBGROUP.get(kind, "5")
    quality, side = quality_named(table, column), "both"
    if quality and kind not in ("p", "range", "s"):
        sides = {(True, False): "upper", (False, True): "lower"}
        side = sides.get((quality.lower is None, quality.upper is None), side)
    return Design(kind, subgroup, side, by=table.plant.conditions)


def _check(design: Design) -> None:
    demands = {
        f"The kind of chart is one of {', '.join(KINDS)}.": design.kind in KINDS,
        f"The side is one of {', '.join(SIDES)}.": design.side in SIDES,
        "Rules are numbered from 1 to 8.": set(design.rules) <= set(RULES),
        "Lambda lies above 0, and at most at 1.": 0 < design.weight <= 1,
        "The width, k and h are positive numbers.": all(
            0 < value < math.inf for value in (design.width, design.slack, design.decision)
        ),
        "--bad and --size are for a p chart.": design.kind == "p"
        or not (design.bad or design.inspected),
        "An individuals chart has no subgroups. Choose xbar or median.": (
            design.kind != "individuals" or design.subgroup in ("", "1")
        ),
    }
    _require(demands)


def check_baseline(baseline: Baseline, design: Design) -> None:
    center, sigma = baseline.center, baseline.sigma
    demands = {
        "A baseline has at least 2 points.": baseline.first is None or baseline.first > 1,
        "The centre is a number.": center is None or math.isfinite(center),
        "Sigma is a positive number.": sigma is None or 0 < sigma < math.inf,
        "A p chart takes a centre from 0 to 1, and no sigma.": design.kind != "p"
        or (sigma is None and 0 <= (center or 0) <= 1),
    }
    _require(demands)


def _require(demands: Mapping[str, bool]) -> None:
    if unmet := [demand for demand, met in demands.items() if not met]:
        raise InputError(" ".join(unmet))
