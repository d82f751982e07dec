"""What mining is told, and what it and the discrete network report."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from lotcause.errors import InputError, LotcauseError
from lotcause.schema.claims import Claim
from lotcause.schema.rows import Rows

if TYPE_CHECKING:
    from numpy.typing import NDArray

FIGURES = (
    "quality",
    "good",
    "defects",
    "claims",
    "specificity",
    "sensitivity",
    "g_mean",
    "p_value",
)


class ForestUnavailableError(LotcauseError):
    """LightGBM cannot be loaded on this machine. Everything but mining still works."""


@dataclass(frozen=True)
class Rule:
    """For a defect predicted with a probability above `p`, claim the at most `n` parameters whose
    SHAP value is at least the largest divided by `k`."""

    p: float = 0.65
    k: float = 1.5
    n: int = 2

    def __post_init__(self) -> None:
        if not 0 <= self.p < 1:
            raise InputError(f"p should be at least 0 and under 1, not {self.p}.")
        if not 1 <= self.k < math.inf:
            raise InputError(f"k should be a number of 1 or more, not {self.k}.")
        if not isinstance(self.n, int) or self.n < 1:
            raise InputError(f"n should be a whole number of 1 or more, not {self.n}.")

    def __str__(self) -> str:
        return f"p={self.p:g}, k={self.k:g}, n={self.n}"


@dataclass(frozen=True)
class QualityReport:
    """How well one quality was predicted on held-out batches. Figures are None with no forest."""

    quality: str
    good: int
    defects: int
    claims: int = 0
    specificity: float | None = None
    """Of the good batches, those predicted to be good."""
    sensitivity: float | None = None
    """Of the defects in a state that has a forest, those predicted to be in that state."""
    g_mean: float | None = None
    p_value: float | None = None
    """How often chance would tell defects from like good batches so well."""
    note: str | None = None
    """Why some or all of its defects have no claims."""

    @property
    def figures(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in FIGURES)


@dataclass(frozen=True)
class ShapSummary:
    """One forest's SHAP values on held-out batches. A row is a parameter, a column is a batch."""

    quality: str
    state: str
    parameters: tuple[str, ...]
    shap: NDArray[Any]
    values: NDArray[Any]
    """In spreads from the centre of like batches; NaN for a blank or a category."""
    beats_chance: bool


@dataclass(frozen=True)
class Tuning:
    against: Literal["confirmed causes", "held-out mined claims"]
    mrr_before: float
    mrr: float


@dataclass(frozen=True)
class Mined:
    claims: list[Claim]
    reports: list[QualityReport]
    rule: Rule
    tuning: Tuning | None = None
    summaries: tuple[ShapSummary, ...] = ()


@dataclass(frozen=True)
class ExportedNetwork:
    """The discrete network of one defect."""

    bif: str
    nodes: Rows
    """What each node stands for, the defect's evidence, and the posteriors that follow from it."""


def report_rows(mined: Mined) -> Rows:
    """A row for each quality, as `mine` prints them."""
    rule = mined.rule
    return Rows(
        (*FIGURES, "p", "k", "n", "note"),
        [(*report.figures, rule.p, rule.k, rule.n, report.note) for report in mined.reports],
    )
