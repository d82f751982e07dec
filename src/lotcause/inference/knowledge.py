"""What the graph's claims say before the data is looked at: priors on causes, and on links."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.credibility import affirms, claim_holds, credibility, settles
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import SHAP, Claim

_FULL_TRUST = 4.0  # the log odds that a claim is worth when its source is always right
_MOST_LIFT = 4.0  # so that the data can outweigh any number of claims


@dataclass(frozen=True)
class Opinion:
    """The claims that bear on one cause of one defect."""

    claims_for: tuple[Claim, ...] = ()
    claims_against: tuple[Claim, ...] = ()
    lift: float = 0.0
    """What they add to the log odds of the cause."""
    settled: bool | None = None
    """Whether a person has confirmed or rejected it for this very batch."""


class Knowledge:
    def __init__(self, history: BatchTable, claims: Sequence[Claim]) -> None:
        self._history = history
        self.credibility = credibility(history, claims)
        self._general: dict[str | None, list[Claim]] = defaultdict(list)
        self._particular: dict[tuple[str, str | None], list[Claim]] = defaultdict(list)
        for claim in claims:
            if claim.batch is not None and (claim.counts or settles(claim)):
                self._particular[claim.batch, claim.quality].append(claim)
            elif claim.counts:
                self._general[claim.quality].append(claim)
        self._favours: dict[str, dict[str, float]] = defaultdict(dict)
        for claim in (c for c in claims if c.counts and c.quality and c.batch is None):
            if claim.stance == "supports":
                # In steps, or each small change of credibility would call for new learning.
                self._favours[str(claim.quality)][claim.cause] = round(2 * self._worth(claim)) / 2
        for claim in (c for c in claims if c.counts and c.effect):
            required = claim.stance == "supports"
            self._favours[str(claim.effect)][claim.cause] = np.inf if required else -np.inf

    def link_favour(self, target: str, places: Mapping[str, int]) -> Floats:
        """For each variable, how far claims speak for it as a parent of `target`, in log odds."""
        favour = np.zeros(len(places))
        for cause, log_odds in self._favours.get(target, {}).items():
            if cause in places:
                favour[places[cause]] = log_odds
        return favour

    def link_fingerprint(self) -> int:
        return zlib.crc32(json.dumps(self._favours, sort_keys=True).encode())

    def opinions(self, batch: str, quality: str, state: str) -> dict[str, Opinion]:
        by_cause = defaultdict(list)
        for claim in (*self._particular.get((batch, quality), ()), *self._general[quality]):
            if claim_holds(claim, self._history, batch, state):
                by_cause[claim.cause].append(claim)
        return {cause: self._opinion(claims) for cause, claims in by_cause.items()}

    def _opinion(self, claims: list[Claim]) -> Opinion:
        # A source counts once on each side, however often it repeats itself.
        voices = {(claim.source, affirms(claim)): self._worth(claim) for claim in claims}
        lift = sum(worth if in_favour else -worth for (_, in_favour), worth in voices.items())
        verdicts = {affirms(claim) for claim in claims if claim.is_verdict}
        settled = verdicts.pop() if len(verdicts) == 1 else None
        return Opinion(
            claims_for=tuple(filter(affirms, claims)),
            claims_against=tuple(claim for claim in claims if not affirms(claim)),
            lift=float(np.clip(lift, -_MOST_LIFT, _MOST_LIFT)),
            settled=settled,
        )

    def _worth(self, claim: Claim) -> float:
        # Mined claims come from the very data that the network reads, so they add little to it.
        novelty = 0.25 if claim.source == SHAP else 1.0
        return _FULL_TRUST * novelty * self.credibility[claim.source] ** 2
