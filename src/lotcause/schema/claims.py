"""A claim: someone's or something's statement about what causes what."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal, Self

from lotcause.schema.diagnosis import describe_conditions
from lotcause.schema.rows import Rows

Stance = Literal["supports", "refutes"]
Status = Literal["proposed", "confirmed", "rejected"]

SHAP = "shap"
"""The source of mined claims."""
EXPERT = "expert"
"""The source of a person's claim when no author is given."""

_ID_LETTERS = 10  # 50 bits: among a million claims, two share an id once in 2,000 stores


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
    read_from: str | None = None
    """The name of the file that it was imported or read from."""
    reviewed_by: str | None = None
    reviewed_on: date | None = None
    """When a person last confirmed or rejected it by command."""
    comment: str | None = None

    @cached_property
    def id(self) -> str:
        """Follows from who says what, so a review or a new quote leaves it as it is."""
        # A batch has its own state and conditions, and correcting them makes no new claim.
        scope = self.batch or [self.state, sorted(self.conditions)]
        said = json.dumps([self.source, self.cause, self.quality, self.effect, self.stance, scope])
        digest = hashlib.sha256(said.encode()).digest()
        return base64.b32encode(digest).decode().lower()[:_ID_LETTERS]

    @property
    def opposite(self) -> Self:
        return replace(self, stance="refutes" if self.stance == "supports" else "supports")

    @property
    def is_mined(self) -> bool:
        """Mined and not yet reviewed: a derived fact, which goes when its data changes."""
        return self.source == SHAP and self.status == "proposed"

    @property
    def counts(self) -> bool:
        """A person's claim counts once it is confirmed, and a mined one until it is rejected."""
        return self.status == "confirmed" or self.is_mined

    @property
    def is_verdict(self) -> bool:
        """Whether a person has settled this cause of one defect, one way or the other."""
        return self.batch is not None and self.status != "proposed"


_COLUMNS = (
    *("id", "cause", "quality", "state", "stance", "status", "quote", "source", "credibility"),
    *("effect", "batch", "conditions", "date", "document", "value", "probability", "model"),
    *("reviewed_by", "reviewed_on", "comment"),
)


def claim_rows(claims: Iterable[Claim], credibility: Mapping[str, float]) -> Rows:
    """A row for each claim, as the `claims` commands print them."""
    return Rows(
        _COLUMNS,
        [
            (
                *(c.id, c.cause, c.quality, c.state, c.stance, c.status, c.quote, c.source),
                *(credibility.get(c.source), c.effect, c.batch),
                describe_conditions(dict(c.conditions)) or None,
                *(c.stated_on and c.stated_on.isoformat(), c.document, c.value, c.probability),
                *(c.model, c.reviewed_by, c.reviewed_on and c.reviewed_on.isoformat(), c.comment),
            )
            for c in claims
        ],
    )
