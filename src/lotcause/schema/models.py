"""What a quality model is asked for, and what is kept of it: settings and findings, no fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lotcause.errors import InputError

BUDGET_SECONDS = 30.0
COVERAGE = 0.9

MEAN, PRODUCT_MEANS, STACKING = "mean", "product means", "stacking"

Verdict = Literal["predictive", "uncertain", "products only", "no better than the mean"]
Validation = Literal["time order", "stretches of the file", "random"]
Interval = tuple[float, float] | None


@dataclass(frozen=True)
class Request:
    """Which batches and columns a model learns from, and the seconds that it may take."""

    quality: str
    settings_only: bool = False
    budget: float = BUDGET_SECONDS
    where: Mapping[str, str] = field(default_factory=dict)
    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if not 0 < self.budget < math.inf:
            raise InputError(f"The budget should be a number of seconds over 0, not {self.budget}.")


@dataclass(frozen=True)
class Candidate:
    """A family at one point of its grid."""

    family: str
    settings: Mapping[str, int | float] = field(default_factory=dict)
    screened: bool = False
    """Whether it is given only the columns that screening found to tell."""
    most_rows: int = 0

    def __hash__(self) -> int:
        return hash(repr(self))


Blend = Sequence[tuple[Candidate, float]]
"""Candidates and their weights: several for stacking, and none for the mean."""


@dataclass(frozen=True)
class Score:
    """Measured on held-out batches, with 95% intervals."""

    r2: float
    mae: float
    mse: float
    r2_interval: Interval
    mae_interval: Interval
    mse_interval: Interval


@dataclass(frozen=True)
class Compared:
    """One family. Each fold was predicted with the settings that did best on the other folds."""

    family: str
    score: Score
    training_r2: float
    blend: Blend
    tried: int
    tuned_further: bool


@dataclass(frozen=True)
class Factor:
    name: str
    role: str
    importance: float
    """How much the held-out squared error grows without it, over the error of the mean."""
    interval: Interval
    correlation: float | None
    """With the quality, among like batches. A category has none."""


@dataclass(frozen=True)
class Effect:
    """The mean prediction as one factor is moved and the others stay."""

    name: str
    values: Sequence[float] | Sequence[str]
    predicted: Sequence[float]


@dataclass(frozen=True)
class HeldOut:
    """Predictions by models that had not seen the batch, and were not chosen on it."""

    batches: Sequence[str]
    actual: Sequence[float]
    predicted: Sequence[float]


@dataclass(frozen=True)
class QualityModel:
    """For a quality that is a verdict, the values are 1 for fail and 0 for pass."""

    request: Request
    best: str
    blend: Blend
    verdict: Verdict
    score: Score
    shuffled_r2: float
    """What folds that ignore repeats and time would have claimed."""
    r2_within_products: float | None
    auc: float | None
    pass_fail: bool
    validation: Validation
    batches: int
    distinct_settings: int
    repeats_kept_together: bool
    compared: Sequence[Compared]
    inputs: Sequence[str]
    screened_out: Sequence[str]
    factors: Sequence[Factor]
    effects: Sequence[Effect]
    effects_for: str
    """The product that the effects are drawn for, if products differ."""
    held_out: HeldOut
    notes: Sequence[str]
    fingerprint: str
    """Of the cells that it learned from."""
    revision: int = 0
    outdated: bool = False

    @property
    def quality(self) -> str:
        return self.request.quality


@dataclass(frozen=True)
class Prediction:
    """For a verdict, `predicted` is the chance of failing and `outcome` stands for the interval."""

    row: int
    batch: str | None
    quality: str
    predicted: float
    lower: float | None
    upper: float | None
    outcome: str | None
    coverage: float
    outside: bool
    reason: str
    model: str
