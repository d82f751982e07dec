"""The p, k, n rule, which turns a defect's SHAP values into claims."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Indices
from lotcause.inference.mining.held_out import HeldOut
from lotcause.schema.claims import SHAP, Claim
from lotcause.schema.mining import Rule

_DEFECTS_AT_ONCE = 2_000  # bounds the memory of a table of SHAP values


@dataclass(frozen=True)
class Candidate:
    """A defect, with the parameters that raised its vote."""

    batch: str
    quality: str
    state: str
    probability: float
    model: str
    largest: float
    causes: list[tuple[str, float]]
    """From the largest SHAP value down. A parameter that was blank is never among them."""


def find_candidates(
    held_out: HeldOut, defects: Indices, ids: pd.Index, quality: str, state: str
) -> Iterator[Candidate]:
    parameters = held_out.parameters
    models = [str(model.settings) for model in held_out.models]
    for start in range(0, len(defects), _DEFECTS_AT_ONCE):
        rows = defects[start : start + _DEFECTS_AT_ONCE]
        for row, batch, shap in zip(rows, ids[rows], held_out.shap(rows).T, strict=True):
            raised = np.flatnonzero((shap > 0) & np.isfinite(parameters.values[:, row]))
            raised = raised[np.argsort(-shap[raised], kind="stable")]
            yield Candidate(
                *(batch, quality, state, float(held_out.probability[row])),
                model=models[held_out.folds[row]],
                largest=float(shap.max()),
                causes=[(parameters.names[place], float(shap[place])) for place in raised],
            )


def apply_rule(candidates: Iterable[Candidate], rule: Rule) -> list[Claim]:
    return [
        Claim(
            cause,
            SHAP,
            quality=found.quality,
            batch=found.batch,
            state=found.state,
            value=float(f"{value:.4g}"),
            probability=round(found.probability, 4),
            model=f"{found.model}; {rule}",
        )
        for found in candidates
        if found.probability > rule.p
        for cause, value in found.causes[: rule.n]
        if value >= found.largest / rule.k
    ]
