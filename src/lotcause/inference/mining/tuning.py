"""Picks p, k and n in turn, by the mean reciprocal rank of the discrete network."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from lotcause.inference.discrete.protocol import (
    PARTS,
    causes_by_defect,
    score_causes,
    score_held_out,
)
from lotcause.inference.discrete.subgraph import Observations
from lotcause.inference.mining.candidates import Candidate, apply_rule
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import Claim
from lotcause.schema.mining import Rule, Tuning

CHOICES: dict[str, tuple[Any, ...]] = {
    "p": (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9),
    "k": (1.0, 1.25, 1.5, 2.0, 3.0, 5.0),
    "n": (1, 2, 3, 4, 5),
}
ENOUGH_CONFIRMED = 20  # with fewer, the standard error of an MRR passes 0.1
# A few sure claims agree with each other perfectly, and leave most defects with none.
_LEAST_COVERAGE = 0.5

log = logging.getLogger(__name__)


def tune_rule(
    history: BatchTable, candidates: Sequence[Candidate], start: Rule, known: Sequence[Claim]
) -> tuple[Rule, Tuning | None]:
    """The network is given mined claims alone, so no confirmed cause helps to find itself."""
    observations = Observations(history)
    confirmed = causes_by_defect([claim for claim in known if claim.status == "confirmed"])
    scored = score_causes(observations, [], confirmed).defects
    by_people = scored >= ENOUGH_CONFIRMED
    covered = len(causes_by_defect(apply_rule(candidates, start)))
    if not candidates or (covered < PARTS and not by_people):
        log.warning("There are too few claims to tune p, k and n on, so they stay as they are.")
        return start, None

    @cache
    def mrr(rule: Rule) -> float:
        log.info("Trying %s", rule)
        claims = apply_rule(candidates, rule)
        if by_people:
            return score_causes(observations, claims, confirmed).mrr or 0.0
        if len(causes_by_defect(claims)) < _LEAST_COVERAGE * covered:
            return 0.0
        return score_held_out(observations, claims, PARTS).mrr or 0.0

    rule = start
    for name, choices in CHOICES.items():
        # A tie goes to the first, which is the rule as it stands.
        rule = max([rule, *(replace(rule, **{name: choice}) for choice in choices)], key=mrr)
    return rule, Tuning(
        "confirmed causes" if by_people else "held-out mined claims", mrr(start), mrr(rule)
    )
