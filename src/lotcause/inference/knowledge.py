"""What the graph's claims say before the data is looked at: priors on causes, and on links."""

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
        self._credibility = credibility(history, claims)
        self._links = [claim for claim in claims if claim.effect and claim.counts]
        self._general: dict[str | None, list[Claim]] = defaultdict(list)
        self._particular: dict[tuple[str, str | None], list[Claim]] = defaultdict(list)
        for claim in claims:
            if claim.batch is not None and (claim.counts or settles(claim)):
                self._particular[claim.batch, claim.quality].append(claim)
            elif claim.counts:
                self._general[claim.quality].append(claim)

    def link_favour(self, target: str, places: Mapping[str, int]) -> Floats:
        """For each variable, how far claims speak for it as a parent of `target`, in log odds."""
        favour = np.zeros(len(places))
        for claim in self._general[target]:
            if claim.cause in places and claim.stance == "supports":
                favour[places[claim.cause]] = self._worth(claim)
        for claim in self._links:
            if claim.effect == target and claim.cause in places:
                favour[places[claim.cause]] = np.inf if claim.stance == "supports" else -np.inf
        return favour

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
        return _FULL_TRUST * novelty * self._credibility[claim.source] ** 2
