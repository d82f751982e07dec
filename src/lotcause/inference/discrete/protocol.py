"""Scores the discrete network on claims or causes that it was not given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lotcause.inference.arrays import Mask
from lotcause.inference.discrete.network import networks
from lotcause.inference.discrete.subgraph import Observations, blame
from lotcause.inference.evaluation import Defect, score
from lotcause.schema.batches import among
from lotcause.schema.claims import SHAP, Claim
from lotcause.schema.summaries import Score

PARTS = 5  # the published split is 80 to 20


def causes_by_defect(claims: Sequence[Claim]) -> dict[Defect, set[str]]:
    causes: dict[Defect, set[str]] = {}
    for claim in claims:
        if claim.batch is not None and claim.quality and claim.stance == "supports":
            causes.setdefault((claim.batch, claim.quality), set()).add(claim.cause)
    return causes


def score_causes(
    observations: Observations, claims: Sequence[Claim], causes: Mapping[Defect, set[str]]
) -> Score:
    """Against `causes`, which must not be among `claims`."""
    chosen = among(observations.history.values.index, [batch for batch, _ in causes])
    return score(_rankings(observations, claims, chosen, np.zeros_like(chosen)), causes)


def score_held_out(observations: Observations, claims: Sequence[Claim], parts: int = 1) -> Score:
    """Hides a fifth of the batches with mined claims, `parts` times over, and ranks their claims.

    A batch is hidden whole, or one of its claims would give the other away. Each claim is ranked
    with the defect's other claims left out, so that claiming more does not score better.
    """
    mined = [claim for claim in claims if claim.source == SHAP and claim.counts]
    causes, ids = causes_by_defect(mined), observations.history.values.index
    claimed = np.flatnonzero(among(ids, [batch for batch, _ in causes]))
    claimed = np.random.default_rng(0).permutation(claimed)
    rankings, truth, defects = {}, {}, 0
    for part in range(parts):
        hidden = np.zeros(len(ids), bool)
        hidden[claimed[part::PARTS]] = True
        for defect, ranking in _rankings(observations, mined, hidden, hidden).items():
            defects += defect in causes
            for cause in causes.get(defect, ()):
                case, others = (repr(defect), cause), causes[defect] - {cause}
                rankings[case] = [name for name in ranking if name not in others]
                truth[case] = {cause}
    return replace(score(rankings, truth), defects=defects)


def _rankings(
    observations: Observations, claims: Sequence[Claim], chosen: Mask, hidden: Mask
) -> dict[Defect, list[str]]:
    ids, rankings = observations.history.values.index, {}
    for network in networks(observations, blame(observations, claims), chosen, hidden):
        rows, names = network.subgraph.defects, network.causes
        orders = np.argsort(-network.posteriors(rows), axis=0, kind="stable").T
        for batch, order in zip(ids[rows], orders, strict=True):
            rankings[batch, network.subgraph.outcome[0]] = [names[node] for node in order]
    return rankings
