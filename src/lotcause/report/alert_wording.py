"""Puts what `watch` found into an alert."""

import json

import numpy as np

from lotcause.inference.alerting.findings import Finding, Review
from lotcause.inference.alerting.incidents import Group
from lotcause.inference.evidence import known
from lotcause.report.wording import number, percent
from lotcause.schema.alerts import Alert, Arrival, Incident, alert_id
from lotcause.schema.charts import RULES
from lotcause.schema.diagnosis import describe_conditions
from lotcause.schema.names import listing

_RULES = {
    "drift": "EWMA beyond its limit",
    "spike": "one point beyond its limit",
    "defect": "out of specification",
    "file": "file not loaded",
}
_PLOTTED_BEFORE, _PLOTTED_AFTER = 60, 30


def file_incident(file: Arrival) -> Incident:
    key = alert_id(file.key, file.stamp, file.problem or "")
    return Incident(Alert(key, "file", _RULES["file"], file.problem or ""), None, set(), set())


def incident(group: Group, review: Review) -> Incident:
    lead, history = group.lead, review.history
    ids, plant = history.values.index, history.plant
    batch, defects = ids[lead.row], [found for found in group.findings if found.diagnosis]
    blamed = next((found for found in (lead, *group.findings) if found.blame.causes), lead)
    conditions = history.values.iloc[[lead.row]].filter(plant.conditions).iloc[0].dropna()
    value = history.column(lead.column).iloc[lead.row]
    sentences = [_what_happened(lead, review), _why(blamed, review)]
    if blamed.blame.rule:
        sentences.append(f"The driver is: {blamed.blame.rule}.")
    if others := {found.column: None for found in group.findings if found.column != lead.column}:
        sentences.append(f"Also moved: {', '.join(others)}.")
    spoiled = dict.fromkeys(
        ids[found.row] for found in defects if found.row != lead.row or not lead.diagnosis
    )
    if spoiled:
        opening = "Also out" if lead.diagnosis else "Out"
        sentences.append(f"{opening} of specification: {listing(list(spoiled), 5)}.")
    if group.follows:
        drift = group.follows.alert
        sentences.append(f"It comes during the drift of {drift.parameter} (alert {drift.id}).")
    alert = Alert(
        alert_id(plant.name, lead.kind, lead.column, lead.direction, batch, group.subject),
        *(lead.kind, _rule(lead), " ".join(sentences)),
        parameter=lead.column,
        direction=lead.direction,
        batch=batch,
        conditions=describe_conditions(conditions.to_dict()) or None,  # type: ignore[arg-type]
        value=None if isinstance(value, str) else known(value),
        cause=" or ".join(blamed.blame.causes) or None,
        probability=blamed.blame.probability,
        share=blamed.blame.share,
        defects=len(defects),
        plot=_plot(lead, review),
    )
    return Incident(alert, group.subject, group.kinds, set(ids[group.rows]))


def _rule(found: Finding) -> str:
    if not (signal := found.signal):
        return _RULES[found.kind]
    return f"rule {signal.rule} ({signal.chart.statistic}): {RULES[signal.rule]}"


def _what_happened(found: Finding, review: Review) -> str:
    ids, name = review.history.values.index, found.column
    unit = f" {unit}" if (unit := review.history.plant.units.get(name)) else ""
    if defect := found.diagnosis:
        if defect.value is None:
            return f"{name} failed in batch {defect.batch}."
        limit = defect.lower if defect.state == "low" else defect.upper
        side = "under its lower" if defect.state == "low" else "over its upper"
        beyond = f"{side} limit of {number(limit or 0)}"
        return f"{name} is {number(defect.value)}{unit} in batch {defect.batch}, {beyond}."
    if signal := found.signal:
        point = signal.chart.points.iloc[signal.place]
        return (
            f"{name} broke rule {signal.rule} of its frozen chart at batch {ids[found.row]}: "
            f"{RULES[signal.rule]}. The {signal.chart.statistic} is {number(point['value'], 5)}, "
            f"and the centre {number(point['center'], 5)}."
        )
    chart = review.charts[name]
    points = np.searchsorted(chart.rows, found.rows)
    value, usual = chart.values[points].mean(), chart.centre[points].mean()
    since = f"from batch {ids[found.rows[0]]} to {ids[found.rows[-1]]}"
    if chart.limits.below is None:
        return f"{name} failed in {percent(value)} of batches {since}; {percent(usual)} is usual."
    seen = f"{number(value, 5)}{unit}"
    like = f"where like batches have {number(usual, 5)}"
    if found.kind == "spike":
        return f"{name} was {seen} in batch {ids[found.row]}, {like}."
    return f"{name} ran {found.direction} {since}: {seen} on average, {like}."


def _why(found: Finding, review: Review) -> str:
    blame = found.blame
    cause = " or ".join(blame.causes)
    if blame.probability is not None:
        return f"Likely cause: {cause} ({percent(blame.probability)} likely)."
    if blame.causes == (found.column,):
        return f"Likely cause: {cause} itself, as nothing upstream accounts for it."
    if blame.share is not None:
        return f"Likely cause: {cause}, which accounts for {percent(blame.share)} of the move."
    if not review.placed[found.row]:
        return "No cause is known: the batch's settings and readings have not arrived."
    if found.diagnosis and not blame.unrecorded:
        return f"No cause is known: {found.diagnosis.verdict}."
    if blame.unrecorded:
        return "No cause is known: nothing that is recorded accounts for it."
    return "No cause is known: no single parameter accounts for it."


def _plot(found: Finding, review: Review) -> str | None:
    bounds: list[float | None]
    if signal := found.signal:
        points, design = signal.chart.points, signal.chart.limits.design
        rows, values = signal.ends, points["value"].to_numpy()
        lines, bounds = {"distance": points["score"].to_numpy()}, [-design.width, design.width]
    elif (chart := review.charts.get(found.column)) and found.row in chart.rows:
        rows, values = chart.rows, chart.values
        lines = {"distance": chart.distance, "ewma": chart.ewma, "upper": chart.upper}
        lines |= {} if chart.limits.below is None else {"lower": chart.lower}
        bounds = [chart.limits.lowest, chart.limits.highest]
    else:
        return None
    point = int(np.argmax(rows == found.row))
    shown = slice(max(point - _PLOTTED_BEFORE, 0), point + _PLOTTED_AFTER)
    plot = {name: line[shown].round(2).tolist() for name, line in lines.items()}
    plot |= {"batches": review.history.values.index[rows[shown]].tolist(), "bounds": bounds}
    return json.dumps(plot | {"values": values[shown].tolist()}, separators=(",", ":"))
