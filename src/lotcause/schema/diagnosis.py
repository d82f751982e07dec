"""What tracing returns: ranked causes with their evidence, and the links that were learned."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from lotcause.schema.drivers import JOINED_BY, Basis, Standing
from lotcause.schema.rows import Rows

if TYPE_CHECKING:
    from lotcause.schema.claims import Claim

Verdict = Literal["explained", "unexplained", "ordinary variation", "too little history"]


@dataclass(frozen=True)
class Cause:
    """One candidate cause of one defect."""

    name: str
    rank: int
    probability: float
    """The chance that this is a main cause. Two causes can both be likely."""
    group: int
    """The best rank among the causes that the data cannot tell apart from this one."""
    value: float | str | None = None
    """What was recorded; None for a blank and for `(unexplained)`."""
    expected_low: float | None = None
    expected_high: float | None = None
    """The range that holds 95% of like batches, given what happened upstream in this one."""
    expected_category: str | None = None
    share: float | None = None
    """The part of the deviation that vanishes when the batch is made again without it."""
    path: tuple[str, ...] = ()
    batches_earlier: int = 0
    """For an effect that comes late, how far back the batch with `value` was made."""
    lasting: bool = False
    """The parameter had been off for many batches, by drift or by a lasting fault."""
    claims_for: "tuple[Claim, ...]" = ()
    claims_against: "tuple[Claim, ...]" = ()
    basis: Basis | None = None
    """What kind of cause it is; None for `(unexplained)`."""
    rule: str | None = None
    """The driver that the batch falls under, in the plant's units."""
    together_with: tuple[str, ...] = ()
    """The rule's other parameters and conditions, without which it does no harm."""
    rule_batches: int | None = None
    rate: float | None = None
    rate_elsewhere: float | None = None
    """How many tested batches the rule holds for, and the defect rate in them and in the rest."""
    standing: Standing | None = None
    check: str | None = None
    """What the data leaves open about it, and what would settle that."""


@dataclass(frozen=True)
class Diagnosis:
    """Why one quality of one batch is out of specification."""

    batch: str
    quality: str
    state: str
    value: float | None
    lower: float | None
    upper: float | None
    verdict: Verdict
    causes: tuple[Cause, ...]
    compared_with: int
    """How many good batches share `conditions`."""
    conditions: dict[str, str]
    """The batch's conditions, relaxed from the last until enough batches match."""
    usual: float | None = None
    """The quality's usual value under the batch's conditions. Deviations count from here."""
    spread: float | None = None
    """Its standard deviation among those good batches."""
    bystanders: tuple[str, ...] = ()
    """Parameters that were disturbed too, but are not known to move this quality."""
    code: str | None = None
    """The defect code, if the quality has several."""


@dataclass(frozen=True)
class Link:
    """A learned influence of a parameter on a later parameter or on a quality."""

    source: str
    target: str
    strength: float
    slope: float | None


_COLUMNS = (
    *("batch", "quality", "state", "rank", "cause", "probability", "group", "verdict"),
    *("value", "expected_low", "expected_high", "expected_category", "share", "path"),
    *("compared_with", "conditions", "batches_earlier", "lasting", "claims_for", "claims_against"),
    *("basis", "rule", "together_with", "rule_batches", "rate", "rate_elsewhere", "standing"),
    "check",
)


def cause_rows(diagnoses: Iterable[Diagnosis]) -> Rows:
    """A row for each cause of each defect, as `trace` prints and stores them."""
    return Rows(
        _COLUMNS,
        [
            (
                *(found.batch, found.quality, found.state),
                *(cause.rank, cause.name, cause.probability, cause.group, found.verdict),
                *(cause.value, cause.expected_low, cause.expected_high, cause.expected_category),
                *(cause.share, " -> ".join(cause.path) or None, found.compared_with),
                describe_conditions(found.conditions) or None,
                *(cause.batches_earlier, cause.lasting),
                *(_sources(cause.claims_for), _sources(cause.claims_against)),
                *(cause.basis, cause.rule, JOINED_BY.join(cause.together_with) or None),
                *(cause.rule_batches, cause.rate, cause.rate_elsewhere, cause.standing),
                cause.check,
            )
            for found in diagnoses
            for cause in found.causes
        ],
    )


def describe_conditions(conditions: dict[str, str]) -> str:
    return ", ".join(f"{kind}={value}" for kind, value in conditions.items())


def _sources(claims: "Iterable[Claim]") -> str | None:
    return "; ".join(sorted({claim.source for claim in claims})) or None
