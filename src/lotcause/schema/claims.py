"""A claim: someone's or something's statement about what causes what."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Stance = Literal["supports", "refutes"]
Status = Literal["proposed", "confirmed", "rejected"]

SHAP = "shap"
"""The source of mined claims."""


@dataclass(frozen=True)
class Claim:
    """It is about a `quality`, or about that quality of one `batch`, or is a link to `effect`.

    A link that an expert requires `supports`, and one that is forbidden `refutes`.
    """

    cause: str
    source: str
    quality: str | None = None
    effect: str | None = None
    batch: str | None = None
    state: str | None = None
    """`low`, `high` or `fail`; None for any defect."""
    conditions: tuple[tuple[str, str], ...] = ()
    """The (kind, value) pairs under which it holds; all of them must match."""
    stance: Stance = "supports"
    status: Status = "proposed"
    stated_on: date | None = None
    document: str | None = None
    quote: str | None = None
    value: float | None = None
    """For a mined claim, its SHAP value; `probability` and `model` are those of the prediction."""
    probability: float | None = None
    model: str | None = None

    @property
    def counts(self) -> bool:
        """A person's claim counts once it is confirmed, and a mined one until it is rejected."""
        return self.status == "confirmed" or (self.source == SHAP and self.status == "proposed")

    @property
    def is_verdict(self) -> bool:
        """Whether a person has settled this cause of one defect, one way or the other."""
        return self.batch is not None and self.status != "proposed"
