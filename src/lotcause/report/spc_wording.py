"""Charts, capability and gauge checks in words, for the terminal and for pages alike."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from lotcause.report.wording import number
from lotcause.schema.charts import RULES, Lines
from lotcause.schema.names import counted, listing
from lotcause.schema.rows import Rows
from lotcause.spc.capability import Capability, Change, Index
from lotcause.spc.column_chart import ColumnChart
from lotcause.spc.gauge import GaugeCheck, Slope

_KIND_NAMES = {
    "individuals": "Individuals",
    "xbar": "X-bar",
    "xbar-r": "X-bar and R",
    "xbar-s": "X-bar and S",
    "ewma": "EWMA",
    "cusum": "CUSUM",
    "p": "p",
}
_LONG = 30
_INDICES = {"cp": "Cp", "cpk": "Cpk", "pp": "Pp", "ppk": "Ppk", "percentile_ppk": "Percentile Ppk"}


def kind_name(kind: str) -> str:
    return _KIND_NAMES.get(kind, kind.capitalize())


def short(condition: str | None) -> str:
    """Only the values of a long condition, which would otherwise fill a table."""
    condition = condition or ""
    return re.sub(r"(^|, )[^=,]+=", r"\1", condition) if len(condition) > _LONG else condition


def chart_title(chart: ColumnChart) -> str:
    condition = "" if chart.standardised else chart.whole.limits.condition
    title = f"{kind_name(chart.design.kind)} chart of {chart.column}"
    return f"{title} ({condition})" if condition else title


def on_scale(value: float | None, lines: Lines) -> str:
    """With enough digits to tell the lines apart, and no more."""
    if value is None:
        return ""
    reach = max(abs(at - lines.center) for at in lines[1:] if at is not None)
    extra = math.ceil(math.log10(abs(value) / reach)) if value and reach else 2
    return number(value, min(max(4 + extra, 4), 12))


def describe_basis(chart: ColumnChart) -> list[str]:
    """What the points are, and where their limits come from."""
    design, parts = chart.design, [part.limits for part in chart.charts]
    points = counted(len(chart.whole.points), "point")
    if design.subgroup:
        sized = design.subgroup.isdecimal()
        points += f", each {'a subgroup of' if sized else 'one'} {design.subgroup}"
    said = [f"{points}. Signals by rule {listing(design.rules)}."]
    if chart.standardised:
        said.append(f"Each of {len(parts):,} conditions has its own limits.")
    dates = [limits.frozen_at for limits in parts if limits.frozen_at]
    basis = f"Limits from {counted(sum(limits.points for limits in parts), 'point')}"
    if not dates:
        said.append(f"{basis}, not frozen.")
    else:
        some = "" if len(dates) == len(parts) else f" for {counted(len(dates), 'condition')}"
        said.append(f"{basis}, frozen{some} on {max(dates):%Y-%m-%d at %H:%M} UTC.")
    if removed := sorted(point for limits in parts for point in limits.removed):
        said.append(f"Removed from the baseline: point {listing(removed, 40)}.")
    return said


def chart_cautions(chart: ColumnChart) -> list[str]:
    design, parts = chart.design, [part.limits for part in chart.charts]
    if chart.standardised:
        reasons = Counter(reason.split(" (")[0] for limits in parts for reason in limits.widened)
        said = [
            f"Limits were widened for {counted(count, 'condition')}, since {reason}."
            for reason, count in reasons.items()
        ]
    else:
        said = [f"Limits were widened, since {reason}." for reason in parts[0].widened]
    if any(limits.lag_one for limits in parts):
        said.append("What each point owes to the one before it was taken out before summing.")
    if said and set(design.rules) - {1}:
        said.append("Rules 2 to 8 expect independent, symmetric points, and will overreact here.")
    if design.kind.startswith(("xbar", "median")) and parts[0].spread == "moving range":
        said.append("The subgroups hold single values, so the spread is their moving range.")
    return [*said, *chart.notes]


def count_signals(chart: ColumnChart) -> str:
    whole = chart.whole
    said = counted(len(whole.signals), "signal")
    if whole.spread and len(whole.spread.signals):
        said += f", and {len(whole.spread.signals):,} of the {whole.spread.statistic}"
    return said


def limit_rows(chart: ColumnChart) -> Rows:
    """The lines of each condition, or of the one chart and its spread."""
    if chart.standardised:
        first, parts = "condition", [(short(part.limits.condition), part) for part in chart.charts]
    else:
        first, parts = "chart", [(c.statistic, c) for c in (chart.whole, chart.whole.spread) if c]
    rows = [
        [
            name,
            len(part.points),
            *(on_scale(at, part.lines) for at in part.lines),
            len(part.signals),
        ]
        for name, part in parts
    ]
    return Rows([first, "points", "center", "lower", "upper", "signals"], rows)


def latest_signals(chart: ColumnChart, most: int) -> Rows:
    rows = chart.signal_rows(most)
    shown = [name for name in rows.columns if name not in ("size", "center")]
    values = [
        [*(short(row[n]) if n == "condition" else row[n] for n in shown), RULES[row["rule"]]]
        for row in rows
    ]
    return Rows([*shown, "meaning"], values)


def indices(capability: Capability) -> dict[str, Index]:
    found = {shown: getattr(capability, name) for name, shown in _INDICES.items()}
    return {shown: index for shown, index in found.items() if index}


def interval(ends: Sequence[float], digits: int = 3) -> str:
    """With more digits where the ends would otherwise look the same."""
    telling = (more for more in range(digits, 8) if len({number(end, more) for end in ends}) > 1)
    digits = next(telling, digits)
    return " to ".join(number(end, digits) for end in ends)


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def ppm(value: float) -> str:
    return "<0.01" if 0 < value < 0.01 else f"{value:,.0f}" if value >= 100 else number(value, 2)


def describe_capability(capability: Capability) -> str:
    limits = {"lower": capability.lower, "upper": capability.upper}
    against = " and ".join(f"{side} {number(at)}" for side, at in limits.items() if at is not None)
    if capability.scale:
        against = f"limits that differ, so each is taken as its {capability.scale} ({against})"
    tested = capability.normality_p_value
    return (
        f"{counted(capability.count, 'value')} against {against}. Mean {number(capability.mean)}, "
        f"sigma {number(capability.sigma_within, 4)} within and "
        f"{number(capability.sigma_overall, 4)} overall."
        + ("" if tested is None else f" Normality (Shapiro-Wilk): {p_value(tested)}.")
    )


def describe_change(change: Change, split: str | None) -> str:
    gain, better = change.difference, change.verdict != "no clear change"
    said = (
        f"From {split} on: {change.verdict}. Ppk moved by {gain.value:+.2f} (95%: "
        f"{interval(gain[1:], 2)}; {p_value(change.p_value)}), which "
        f"{'is more than' if better else 'could be'} noise."
    )
    if change.mean_p_value is not None and change.spread_p_value is not None:
        said += f" Mean: {p_value(change.mean_p_value)}. Spread: {p_value(change.spread_p_value)}."
    return said


def change_rows(change: Change) -> Rows:
    rows = [
        [name, side.count, side.mean, number(side.sigma_overall, 4)]
        + [number(index.value, 3) if index else "" for index in (side.cpk, side.performance)]
        + [interval(side.performance[1:]), ppm(side.observed_ppm)]
        for name, side in (("before", change.before), ("after", change.after))
    ]
    names = ["period", "values", "mean", "sigma", "Cpk", "Ppk", "95% interval", "observed ppm"]
    return Rows(names, rows)


def readable_indices(rows: Rows) -> Rows:
    """A table of capability, rounded and without its empty columns."""

    def shown(row: Mapping[str, Any], name: str) -> Any:
        if name == "condition":
            return short(row[name])
        if name == "ppk_low":
            return row[name] and interval([row[name], row["ppk_high"]])
        if not isinstance(row[name], float):
            return row[name]
        return ppm(row[name]) if name.endswith("ppm") else f"{row[name]:.2f}"

    names = [n for n in rows.columns if n != "ppk_high" and any(r[n] is not None for r in rows)]
    headings = _INDICES | {"ppk_low": "95% interval", "count": "values"}
    return Rows(
        [headings.get(name, name.replace("_", " ")) for name in names],
        [[shown(row, name) for name in names] for row in rows],
    )


def describe_gauge(check: GaugeCheck) -> str:
    least = number(check.least_tolerance, 3)
    if check.tolerance is None:
        found = {
            "biased": "The gauge is biased.",
            "drifts": "The difference drifts, so a small mean bias is no agreement.",
        }
        return (
            f"{found.get(check.verdict, 'No bias was found, but that does not show agreement.')} "
            f"Give a tolerance to test for agreement: these pairs could pass {least} or more."
        )
    tolerance = f"the tolerance of {number(check.tolerance)}"
    if check.verdict == "agrees":
        return f"The gauge agrees with its reference: its bias is within {tolerance}."
    if check.verdict == "not shown":
        if check.equivalent:
            return (
                f"Agreement is not shown: the mean bias is within {tolerance}, but it changes with "
                "time or with the size of the reading, and may not stay within it."
            )
        return (
            f"Agreement is not shown: the bias may or may not be within {tolerance}. These pairs "
            f"could pass {least} or more, so take more of them."
        )
    partly = (
        ", at one end of the period or of its range" if abs(check.bias) < check.tolerance else ""
    )
    return f"The gauge disagrees with its reference: its bias is beyond {tolerance}{partly}."


def gauge_rows(check: GaugeCheck) -> Rows:
    def sloped(line: Slope | None, per: str) -> str | None:
        if line is None:
            return None
        return (
            f"{number(line.slope, 3)} per {per} ({p_value(line.p_value)}), "
            f"from {interval([line.at_start, line.at_end])}"
        )

    chance = check.equivalence_p_value
    found = {
        "Pairs": f"{check.pairs:,}",
        "Bias": f"{number(check.bias, 4)} (95%: {interval(check.bias_interval)})",
        "Paired t-test": p_value(check.paired_p_value),
        "Two-sample t-test": p_value(check.p_value),
        "Equivalence test": None if chance is None else p_value(chance),
        "95% of differences": interval(check.agreement_limits),
        "Drift": sloped(check.drift, check.drift_per),
        "Linearity": sloped(check.linearity, "unit"),
    }
    return Rows(["measure", "result"], [[name, text] for name, text in found.items() if text])
