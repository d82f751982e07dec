"""How far each source can be trusted, from how its claims fared against confirmed causes."""

from collections import defaultdict
from collections.abc import Sequence

from lotcause.inference.evaluation import Defect
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import SHAP, Claim

_EXPERT_AT_FIRST = 0.7
_MINED_AT_FIRST = 0.4  # mined claims are right under half the time on simulated mills
_PRIOR_CLAIMS = 4
_DEFECTS_TO_DOUBT = 5  # a general claim is half refuted by this many defects with other causes


def affirms(claim: Claim) -> bool:
    """Whether it speaks for its cause. A rejected claim about a batch speaks against it."""
    return claim.stance == "supports" and claim.status != "rejected"


def settles(claim: Claim) -> bool:
    """Rejecting a denial is the one verdict that leaves the cause open."""
    return claim.is_verdict and (claim.counts or claim.stance == "supports")


def confirmed_causes(claims: Sequence[Claim]) -> dict[Defect, set[str]]:
    found = defaultdict(set)
    for claim in claims:
        if claim.batch and claim.quality and claim.is_verdict and affirms(claim):
            found[claim.batch, claim.quality].add(claim.cause)
    return dict(found)


def claim_holds(claim: Claim, history: BatchTable, batch: str, state: str) -> bool:
    """Whether the batch has the claim's state and all of its conditions."""
    return claim.state in (None, state) and all(
        kind in history.values and history.values.at[batch, kind] == value
        for kind, value in claim.conditions
    )


def credibility(history: BatchTable, claims: Sequence[Claim]) -> dict[str, float]:
    """The mean of a beta posterior on each source's share of right claims."""
    confirmed = confirmed_causes(claims)
    settled: dict[str | None, list[tuple[str, str, set[str]]]] = defaultdict(list)
    for quality in history.plant.qualities if confirmed else ():
        states = history.results(quality)["state"]
        for (batch, name), causes in confirmed.items():
            if name == quality.name and batch in states.index:
                settled[name].append((batch, states[batch], causes))
    denied = {(c.batch, c.quality, c.cause) for c in claims if settles(c) and not affirms(c)}
    right, judged = defaultdict[str, float](float), defaultdict[str, float](float)
    for claim in claims:
        if claim.batch is None:
            if not claim.counts:
                continue
            tests = [
                claim.cause in causes
                for batch, state, causes in settled[claim.quality]
                if claim_holds(claim, history, batch, state)
            ]
            borne_out = any(tests)
            weight = 1.0 if borne_out else len(tests) / (len(tests) + _DEFECTS_TO_DOUBT)
        elif claim.source == SHAP or not claim.is_verdict:  # a verdict is no test of itself
            causes = confirmed.get((claim.batch, claim.quality or ""), set())
            borne_out = claim.cause in causes
            weight = float(bool(causes) or (claim.batch, claim.quality, claim.cause) in denied)
        else:
            continue
        judged[claim.source] += weight
        right[claim.source] += weight * (borne_out == (claim.stance == "supports"))

    def trust(source: str) -> float:
        at_first = _MINED_AT_FIRST if source == SHAP else _EXPERT_AT_FIRST
        return round(
            (right[source] + _PRIOR_CLAIMS * at_first) / (judged[source] + _PRIOR_CLAIMS), 3
        )

    return {source: trust(source) for source in sorted({claim.source for claim in claims})}
