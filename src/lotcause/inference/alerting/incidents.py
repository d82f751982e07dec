"""Groups findings by what caused them, so that one drift makes one alert."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lotcause.inference.alerting.blame import upstream
from lotcause.inference.alerting.findings import QUIET_BATCHES, Finding
from lotcause.inference.arrays import Indices
from lotcause.inference.network import Network
from lotcause.schema.alerts import Incident

_TELLING_FIRST = ("drift", "defect", "spike")


@dataclass
class Group:
    subject: str
    rows: Indices
    kinds: set[str]
    told: Incident | None = None
    """None for a group that needs an alert."""
    follows: Incident | None = None
    """The drift that it comes from, which had made no defect when it was told."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def lead(self) -> Finding:
        """The finding that tells most: a drift, best on the cause's own chart."""
        return min(
            self.findings,
            key=lambda f: (_TELLING_FIRST.index(f.kind), f.column != self.subject, f.row),
        )

    def grown(self, ids: pd.Index) -> Incident | None:
        batches = set(ids[self.rows])
        return self.told and replace(self.told, kinds=self.kinds, batches=batches)


def group(
    findings: Sequence[Finding], earlier: Sequence[Incident], ids: pd.Index, network: Network
) -> list[Group]:
    """The groups that have findings, in order of time. `ids` names the batch of each row."""
    groups = [
        Group(told.subject, np.sort(ids.get_indexer(pd.Index(told.batches))), set(told.kinds), told)
        for told in earlier
        if told.subject and told.batches
    ]
    start = min((found.rows[0] for found in findings), default=len(ids)) - QUIET_BATCHES
    groups = [each for each in groups if each.rows[-1] >= start]
    # Those with a cause go first, so that the others can be put down to it.
    for found in sorted(findings, key=lambda f: (not f.blame.causes, f.kind != "drift", f.row)):
        related = [each for each in groups if _is_near(each, found)]
        related = [each for each in related if _explains(each, found, network)]
        homes = [each for each in reversed(related) if _says_it_all(each, found)][:1]
        if not homes:
            homes = [each for each in related if "drift" in each.kinds and found.kind == "defect"]
            subject = (*found.blame.causes, found.column)[0]
            groups.append(
                Group(subject, found.rows, set(), follows=homes[0].told if homes else None)
            )
            homes.append(groups[-1])
        for home in homes:
            home.findings.append(found)
            home.kinds.add(found.kind)
            home.rows = np.union1d(home.rows, found.rows)
    return sorted((each for each in groups if each.findings), key=lambda each: each.lead.row)


def _is_near(known: Group, found: Finding) -> bool:
    first, last = found.rows[0] - QUIET_BATCHES, found.rows[-1] + QUIET_BATCHES
    return bool(np.searchsorted(known.rows, first) < np.searchsorted(known.rows, last, "right"))


def _explains(known: Group, found: Finding, network: Network) -> bool:
    if found.blame.causes:
        return known.subject in found.blame.causes
    if known.subject == found.column:
        return True
    is_open = "drift" in known.kinds and not found.blame.unrecorded
    return is_open and known.subject in upstream(network, found.column)


def _says_it_all(known: Group, found: Finding) -> bool:
    """Whether its alert leaves nothing new to say. Things getting worse is new."""
    if not known.told or found.kind == "spike":
        return True
    if found.kind == "defect":
        return "defect" in known.kinds
    told = known.told.alert
    if (told.kind, told.parameter) == ("drift", found.column) and told.direction != found.direction:
        return False
    # A big shift is first told as a spike or a defect, and is still one event.
    return "drift" in known.kinds or known.rows[0] >= found.rows[0]
