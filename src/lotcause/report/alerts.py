"""Alerts as a table, and as sections of a page."""

import json
from collections import Counter
from collections.abc import Sequence

from lotcause.report.figures import BLUE, GREY, RED, Figure, Spec, axis, named_axis
from lotcause.report.page import Headline, Note, Section
from lotcause.schema.alerts import Alert, Incident
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows

_KINDS = {"drift": "Drifts", "defect": "Defects", "spike": "Spikes", "file": "Files not loaded"}
_TICKS = 6


def alert_table(alerts: Sequence[Alert]) -> Rows:
    return Rows(
        ("raised (UTC)", "id", "rule", "parameter", "batch", "likely cause"),
        [
            (f"{each.raised_at:%Y-%m-%d %H:%M}", each.id, each.rule, *_subject(each))
            for each in alerts
        ],
    )


def alert_sections(incidents: Sequence[Incident], in_full: int = 20) -> list[Section]:
    """All of them in a table, and then the newest `in_full`, each with its chart."""
    if not incidents:
        return [Section.of("Alerts", "There are none. The watch command raises them.")]
    newest = list(reversed(incidents))
    counts = Counter(each.alert.kind for each in newest)
    summary = Section.of(
        "Alerts, newest first",
        [Headline(label, counts[kind]) for kind, label in _KINDS.items()],
        alert_table([each.alert for each in newest]),
        f"The newest {in_full} are shown in full." if len(newest) > in_full else None,
    )
    return [summary, *map(alert_section, newest[:in_full])]


def alert_section(incident: Incident) -> Section:
    alert = incident.alert
    covered = f" By now it covers {counted(len(incident.batches), 'batch')}."
    return Section.of(
        f"{alert.parameter}, {alert.rule}" if alert.parameter else alert.rule.capitalize(),
        Note(alert.message, "bad" if alert.defects else "warning"),
        _figure(alert),
        f"Alert {alert.id}, raised {alert.raised_at:%Y-%m-%d %H:%M} UTC."
        + (covered if len(incident.batches) > 1 else ""),
    )


def _subject(alert: Alert) -> tuple[str | None, ...]:
    if alert.kind == "file":
        return None, None, alert.message.partition("\n")[0]
    return alert.parameter, alert.batch, alert.cause or "none known"


def _figure(alert: Alert) -> Figure | None:
    if not alert.plot:
        return None
    plot = json.loads(alert.plot)
    batches, at = plot["batches"], plot["batches"].index(alert.batch)
    points: Spec = {"name": "Points", "y": plot["distance"], "mode": "markers"}
    points |= {"marker": {"color": GREY, "size": 6}, "text": batches, "customdata": plot["values"]}
    points["hovertemplate"] = "%{text}: %{customdata}<extra></extra>"
    dashed = {"color": BLUE, "width": 1, "dash": "dot"}
    styles: dict[str, Spec] = {
        "ewma": {"name": "EWMA", "line": {"color": BLUE, "width": 2}},
        "upper": {"name": "Its limits", "line": dashed},
        "lower": {"line": dashed, "showlegend": False},
    }
    lines = [{"y": plot[name], **style} for name, style in styles.items() if name in plot]
    if None not in (bounds := plot["bounds"]):
        ends = {"x": [0, len(batches) - 1, None] * 2, "y": [b for b in bounds for _ in range(3)]}
        lines.append({"name": "Limits for one point", **ends, "line": {**dashed, "color": RED}})
    signalled = plot["ewma" if alert.kind == "drift" and "ewma" in plot else "distance"][at]
    ring: Spec = {"name": "Signal", "x": [at], "y": [signalled], "mode": "markers"}
    ring["marker"] = {"color": RED, "size": 12, "symbol": "circle-open", "line": {"width": 2.5}}
    drawn = [{"mode": "lines", "hoverinfo": "skip", **trace} for trace in (*lines, ring)]
    ticks, step = named_axis(batches), len(batches) // _TICKS + 1
    ticks |= {part: ticks[part][at % step :: step] for part in ("tickvals", "ticktext")}
    layout = {
        "xaxis": axis("Batch", **ticks),
        "yaxis": axis("Sigmas from like batches"),
    }
    description = f"{alert.parameter} around batch {alert.batch}, against its frozen limits."
    return Figure(description, [{"type": "scatter", **t} for t in (points, *drawn)], layout)
