"""The period at a glance: how many defects, from which causes, and what is new."""

from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.report.figures import Figure
from lotcause.report.findings import Findings
from lotcause.report.ledger import NOT_TRACED, REJECTED, Ledger
from lotcause.report.overview_figures import pareto_figure, rate_figure, wilson
from lotcause.report.page import Headline, Note, Section, cell
from lotcause.report.wording import percent
from lotcause.schema.diagnosis import describe_conditions
from lotcause.schema.names import counted
from lotcause.schema.ontology import VERDICTS
from lotcause.schema.rows import Rows

_NO_CAUSE = [*VERDICTS[1:], REJECTED, NOT_TRACED]
_RECENT_SHARE = 0.1
_MOST_ROWS = 12
_FEWEST_IN_A_SPOT = 3  # below this, Wilson's lower bound is too bold
_CLEARLY = 3.0  # standard errors, since many conditions are tried


def overview(findings: Findings, chosen: Mask, comparable: Mask) -> list[Section]:
    """`comparable` is the selection without its dates, and tells what came before the period."""
    if not chosen.any():
        return [Section.of("At a glance", Note("No batch has been loaded for this period."))]
    ledger, rows = findings.ledger, np.flatnonzero(chosen)
    before = comparable & (np.arange(len(chosen)) < rows[0])
    defects = findings.of(chosen)
    sections = [_glance(ledger, chosen, before, defects)]
    if defects["cause"].notna().any():
        start = rows[0] if before.any() else rows[int(len(rows) * (1 - _RECENT_SHARE))]
        late = np.arange(len(chosen)) >= start
        sections += [
            _causes(ledger, defects),
            _new_and_recurring(findings, chosen & late, comparable & ~late),
        ]
    elif len(defects):
        sections.append(Section.of("Causes", "No defect of this period has a known cause to rank."))
    if len(defects):
        sections += [*_trouble_spots(ledger, chosen), _latest(ledger, defects)]
    return [*sections, _qualities(ledger, chosen, defects)] if ledger.results else sections


def describe_period(
    ledger: Ledger,
    chosen: Mask,
    where: Mapping[str, str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
) -> str:
    dates = [f"{word} {day}" for word, day in (("since", since), ("until", until)) if day]
    selected = ", ".join([describe_conditions(dict(where)), *dates] if where else dates)
    made, said = ledger.made[chosen], f"Batches selected: {selected}" if selected else "All batches"
    if made.notna().any():
        zone = f" ({ledger.plant.timezone})" if ledger.plant.timezone else ""
        said += f". Made from {cell(made.min())} to {cell(made.max())}{zone}"
    return f"{said}."


def _glance(ledger: Ledger, chosen: Mask, before: Mask, defects: pd.DataFrame) -> Section:
    tested, verdicts = chosen & ledger.tested, defects["verdict"].value_counts()
    total, untested = int(chosen.sum()), int((chosen & ~tested).sum())
    detail = f"{untested:,} not tested" if untested else "all tested"
    numbers = [Headline("Batches", f"{total:,}", detail)]
    if not tested.any():
        nothing = Note("None of these batches has a result with a limit to judge it by.", "warning")
        return Section.of("At a glance", numbers, nothing)
    defective, made = pd.Series(ledger.defective[tested]), ledger.made[tested]
    detail = counted(int(defective.sum()), "batch")
    if (earlier := ledger.defective[before & ledger.tested]).size:
        detail += f"; {percent(earlier.mean(), 1)} before"
    numbers.append(Headline("Out of specification", percent(defective.mean(), 1), detail))
    for verdict in ("explained", *_NO_CAUSE) if len(defects) else ():
        if (count := int(verdicts.get(verdict, 0))) or verdict in VERDICTS[:2]:
            share, of = percent(count / len(defects)), counted(len(defects), "defect")
            numbers.append(Headline(verdict.capitalize(), share, f"{count:,} of {of}"))
    undated = int(made.isna().sum()) if made.notna().any() else 0
    return Section.of(
        "At a glance",
        numbers,
        *_open_work(verdicts),
        None if len(defects) else Note("No result is out of specification.", "good"),
        rate_figure(defective, made, ledger.plant.timezone),
        f"The chart leaves out {counted(undated, 'batch')} with no time." if undated else None,
    )


def _open_work(verdicts: pd.Series) -> Iterator[Note]:
    for verdict, what in (
        (NOT_TRACED, "Not traced yet: {}, whose causes are missing from this page."),
        (REJECTED, "A person rejected the leading cause of {} since the last trace."),
    ):
        if count := verdicts.get(verdict):
            said = what.format(counted(int(count), "defect"))
            yield Note(f"{said} Run lotcause trace to bring it up to date.", "warning")


def _causes(ledger: Ledger, defects: pd.DataFrame) -> Section:
    def pareto(amounts: pd.DataFrame, title: str, measure: str, unit: str | None = None) -> Figure:
        causes, others = (amounts.groupby(by)["amount"].sum() for by in ("cause", "verdict"))
        return pareto_figure(causes, others.reindex(_NO_CAUSE).dropna(), title, measure, unit)

    parts: list[str | Figure] = [pareto(defects.assign(amount=1), "Pareto by count", "Defects")]
    if weight := ledger.plant.weight:
        once = defects.drop_duplicates(["row", "verdict", "cause"])
        once = once.assign(amount=ledger.table.column(weight).to_numpy()[once["row"]])
        if once["amount"].sum() > 0:
            measure = f"{weight} of the defective batches", ledger.plant.units.get(weight)
            parts.append(pareto(once, f"Pareto by {weight}", *measure))
        if blank := once.loc[once["amount"].isna(), "row"].nunique():
            parts.append(f"{weight} is not recorded for {counted(blank, 'defective batch')}.")
    confirmed = f"{defects['confirmed'].sum():,}" if defects["confirmed"].any() else "none"
    reading = (
        "Each defect counts once, under its likeliest cause. Grey bars hold those with no cause. "
        f"Causes are inferred from the data, and people have confirmed {confirmed} of them."
    )
    return Section.of("Causes", reading, *parts)


def _new_and_recurring(findings: Findings, recent: Mask, earlier: Mask) -> Section:
    ledger = findings.ledger
    title, now = "New and recurring causes", findings.of(recent).dropna(subset="cause")
    past, start = findings.of(earlier), cell(ledger.made[recent].min())
    untraced = int((past["verdict"] == NOT_TRACED).sum())
    window = f"the latest {counted(int(recent.sum()), 'batch')}" + (start and f" (from {start})")
    if now.empty:
        return Section.of(title, f"No defect of {window} has a known cause.")
    if not (earlier & ledger.tested).any() or 0 < untraced == len(past):
        return Section.of(title, "No earlier batch has been traced, so no cause can be called new.")
    seen, counts = set(past["names"].explode()), past["cause"].value_counts()
    found = now.groupby("cause").agg(count=("row", "size"), names=("names", "first"))
    found["batch"] = now.groupby("cause")["batch"].last()
    found["new"] = [seen.isdisjoint(names) for names in found["names"]]
    found["before"] = counts.reindex(found.index, fill_value=0)
    found = found.sort_values(["new", "count"], ascending=False, kind="stable")
    context = {
        "window": window,
        "recent": int((recent & ledger.tested).sum()),
        "earlier": int((earlier & ledger.tested).sum()),
        "untraced": untraced,
        "causes": found.reset_index().to_dict("records"),
        "most": _MOST_ROWS,
    }
    return Section(title, "recurrence.html", context)


def _trouble_spots(ledger: Ledger, chosen: Mask) -> Iterator[Section]:
    """The conditions that fail clearly more often: a start, where no cause is known."""
    tested, spots = chosen & ledger.tested, []
    defective = pd.Series(ledger.defective[tested])
    for kind in ledger.plant.conditions:
        found = defective.groupby(ledger.table.column(kind).array[tested]).agg(["sum", "size"])
        clear = wilson(found["sum"], found["size"], _CLEARLY)[0] > defective.mean()
        for value, count, size in found[clear & (found["sum"] >= _FEWEST_IN_A_SPOT)].itertuples():
            elsewhere = (defective.sum() - count) / (len(defective) - size)
            shares = percent(count / size, 1), percent(elsewhere, 1)
            spots.append((f"{kind}={value}", f"{size:,}", count, *shares))
    if spots:
        headings = ("Condition", "Tested", "Out of specification", "Rate", "Rate of the others")
        reading = "These fail more often than chance allows. That says where to look, and not why."
        worst = sorted(spots, key=lambda spot: -spot[2])[:_MOST_ROWS]
        yield Section.of("Where defects gather", reading, Rows(headings, worst))


def _latest(ledger: Ledger, defects: pd.DataFrame) -> Section:
    shown = defects.iloc[::-1].head(_MOST_ROWS).to_dict("records")
    for defect in shown:
        row, quality = defect["row"], defect["quality"]
        defect |= {
            "made": ledger.made.iloc[row],
            "state": ledger.results[quality]["state"].iloc[row],
            "result": ledger.written(row, quality),
            "limit": ledger.broken_limit(row, quality),
        }
    context = {"defects": shown, "total": len(defects), "timed": bool(ledger.plant.time)}
    return Section("Latest defects", "latest_defects.html", context)


def _qualities(ledger: Ledger, chosen: Mask, defects: pd.DataFrame) -> Section:
    rows = []
    for quality, judged in ledger.judged.items():
        own, tested = defects[defects["quality"] == quality], int((judged & chosen).sum())
        rate = percent(len(own) / tested, 1) if tested else None
        commonest = own["cause"].mode().head(1).tolist()
        rows.append((quality, f"{tested:,}", len(own), rate, int(own["cause"].count()), commonest))
    headings = ("Quality", "Tested", "Defects", "Rate", "Explained", "Commonest cause")
    return Section.of("Qualities", Rows(headings, sorted(rows, key=lambda row: -row[2])))
