"""One defect of a batch: its result, and each cause with its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import pandas as pd

from lotcause.inference.evidence import known
from lotcause.inference.knowledge import Opinion
from lotcause.report.comparison_figures import Comparison
from lotcause.report.drivers import driver_figure
from lotcause.report.explanation import cause_sentences, deserves_a_paragraph, observation
from lotcause.report.findings import Findings
from lotcause.report.ledger import Ledger
from lotcause.report.page import Section
from lotcause.schema.diagnosis import Cause, Diagnosis, describe_conditions
from lotcause.schema.drivers import JOINED_BY, Driver
from lotcause.schema.names import compound_key
from lotcause.schema.ontology import UNEXPLAINED

_MOST_DRAWN = 4
_WORDS = {"low": "is too low", "high": "is too high", "fail": "failed"}


@dataclass(frozen=True)
class Defect:
    quality: str
    state: str
    opinions: dict[str, Opinion]
    """What the claims say now, which may be more than when it was traced."""
    diagnosis: Diagnosis | None = None
    run: dict[str, Any] | None = None
    """The `method`, `at`, `version`, `revision` and `conditions` of the stored diagnosis."""

    @property
    def title(self) -> str:
        return f"{self.quality} {_WORDS[self.state]}"

    def settled(self, cause: str) -> bool | None:
        return self.opinions.get(cause, Opinion()).settled

    @property
    def is_outdated(self) -> bool:
        """Tracing gives a confirmed cause the probability 1, and a rejected one 0."""
        return bool(self.diagnosis) and any(
            self.settled(cause.name) not in (None, cause.probability) for cause in self.causes
        )

    @property
    def causes(self) -> list[Cause]:
        """The ranked ones, and with rank 0 those that only claims name. Confirmed ones lead."""
        ranked = {cause.name: cause for cause in self.diagnosis.causes} if self.diagnosis else {}
        claimed = [
            Cause(name, 0, 0.0, 0, claims_for=said.claims_for, claims_against=said.claims_against)
            for name, said in self.opinions.items()
            if name not in ranked
        ]
        return sorted([*ranked.values(), *claimed], key=lambda c: not self.settled(c.name))


def defects_of(findings: Findings, row: int) -> list[Defect]:
    ledger = findings.ledger
    batch, defects = ledger.ids[row], []
    for quality in (name for name, failed in ledger.failed.items() if failed[row]):
        value, lower, upper, state = map(known, ledger.results[quality].iloc[row])
        defect = Defect(quality, state, findings.knowledge.opinions(batch, quality, state))
        edges = findings.causes[findings.causes["result"] == compound_key(batch, quality)]
        if stored := edges.astype(object).where(edges.notna(), None).to_dict("records"):
            run = {str(key): value for key, value in stored[0].items()}
            causes = tuple(_cause(edge, defect.opinions) for edge in stored)
            found = (run["verdict"], causes, run["compared_with"], dict[str, str]())
            diagnosis = Diagnosis(batch, quality, state, value, lower, upper, *found)
            defect = replace(defect, diagnosis=diagnosis, run=run)
        defects.append(defect)
    return defects


def _cause(edge: dict[Any, Any], opinions: dict[str, Opinion]) -> Cause:
    said = opinions.get(edge["name"], Opinion())
    given = {f.name: edge[f.name] for f in fields(Cause) if edge.get(f.name) is not None}
    given |= {"claims_for": said.claims_for, "claims_against": said.claims_against}
    given["path"] = tuple(edge["path"].split(" -> ")) if edge["path"] else ()
    together = edge["together_with"]
    given["together_with"] = tuple(together.split(JOINED_BY)) if together else ()
    return Cause(**given | ({"value": edge["category"]} if edge["category"] else {}))


def defect_section(ledger: Ledger, row: int, defect: Defect, drivers: Sequence[Driver]) -> Section:
    alike, conditions = ledger.like(row, defect.quality)
    main = [
        cause
        for cause in defect.causes
        if (defect.diagnosis and deserves_a_paragraph(cause, defect.diagnosis))
        or defect.settled(cause.name) is not None
    ]
    # Causes that act together share one plot.
    plotted = {_driver_of(cause, defect, drivers): cause.name for cause in reversed(main)}
    plots = {name: driver for driver, name in plotted.items() if driver}
    result = Comparison(ledger, row, defect.quality, defect.quality, alike)
    units = ledger.units
    context = {
        "batch": ledger.ids[row],
        "defect": defect,
        "result": ledger.written(row, defect.quality),
        "limit": ledger.broken_limit(row, defect.quality),
        "conditions": describe_conditions(conditions),
        "tested": int((alike & ledger.judged[defect.quality]).sum()),
        "failed": int((alike & ledger.failed[defect.quality]).sum()),
        "figures_of_result": [] if defect.state == "fail" else result.figures(),
        "steps": {n: s.name for s in ledger.plant.steps for n in (*s.settings, *s.readings)},
        "main": [
            _evidence(ledger, row, defect, cause, plots.get(cause.name), drawn=place < _MOST_DRAWN)
            for place, cause in enumerate(main)
        ],
        "lesser": [
            (cause, observation(cause, units) if cause.rank else ledger.written(row, cause.name))
            for cause in defect.causes
            if cause not in main and (cause.name != UNEXPLAINED or cause.probability or cause.share)
        ],
        "unexplained": UNEXPLAINED,
    }
    return Section(defect.title, "defect.html", context)


def _driver_of(cause: Cause, defect: Defect, drivers: Sequence[Driver]) -> Driver | None:
    """A cause names its own lot alone, where the driver lists them all."""
    if not cause.rule or cause.basis == "excursion":
        return None
    own = [driver for driver in drivers if driver.quality == defect.quality]
    same = [driver for driver in own if driver.rule == cause.rule]
    lots = [d for d in own if d.breakdown.shape == "bars" and d.parameters == (cause.name,)]
    return next(iter(same or lots), None)


def _evidence(
    ledger: Ledger, row: int, defect: Defect, cause: Cause, driver: Driver | None, *, drawn: bool
) -> dict[str, Any]:
    source, recorded = max(0, row - cause.batches_earlier), cause.name != UNEXPLAINED
    written = ledger.written(source, cause.name)
    if cause.rank and defect.diagnosis:
        sentences = cause_sentences(cause, defect.diagnosis, ledger.units)
    else:
        sentences = [f"It was {written or 'not recorded'}."] if recorded else []
    value = ledger.table.column(cause.name).iloc[source]
    if cause.rank and cause.name in ledger.plant.cap and pd.notna(value) and value != cause.value:
        sentences.insert(1, f"That is its capped value: {written} was recorded.")
    figures = []
    if drawn and recorded and not (cause.rule and (cause.basis == "lot" or cause.value is None)):
        label = "That batch" if cause.batches_earlier else "This batch"
        alike = ledger.like(source, defect.quality)[0]
        expected = [end for end in (cause.expected_low, cause.expected_high) if end is not None]
        comparison = Comparison(ledger, source, cause.name, defect.quality, alike, label)
        figures = comparison.figures([] if cause.basis == "region" else expected)
    plots = (
        [driver_figure(driver, f"The defect rate, and where {driver.rule}")]
        if drawn and driver
        else []
    )
    # With a late effect, it is not stored which batch the steps between were made in.
    path = [
        (name, "" if source != row and name != defect.quality else ledger.written(row, name))
        for name in cause.path[1:]
    ]
    path = path and [(cause.name, written), *path]
    return {
        "cause": cause,
        "sentences": sentences,
        "figures": figures,
        "plots": plots,
        "path": path,
    }
