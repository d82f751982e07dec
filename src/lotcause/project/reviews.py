"""Works out what a person's `confirm` or `reject` changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from lotcause.errors import InputError
from lotcause.inference.credibility import affirms, settles
from lotcause.ingestion.claims.vocabulary import Vocabulary
from lotcause.schema.claims import EXPERT, Claim, Status
from lotcause.schema.names import listing, quoted

_SHORTEST_ID = 4


@dataclass(frozen=True)
class Review:
    status: Status
    author: str | None
    comment: str | None
    day: date

    def of(self, claim: Claim) -> Claim:
        """The claim as reviewed. Saying the same again leaves it as it is."""
        reviewed = replace(claim, status=self.status, comment=self.comment or claim.comment)
        if reviewed == claim and claim.reviewed_on and self.author in (None, claim.reviewed_by):
            return claim
        return replace(reviewed, reviewed_by=self.author, reviewed_on=self.day)


def find_claims(claims: Sequence[Claim], ids: Iterable[str]) -> list[Claim]:
    """The claims with these ids. The first few letters of an id will do."""
    found, problems = {}, []
    for given in ids:
        start = given.strip().lower()
        fitting = [c for c in claims if len(start) >= _SHORTEST_ID and c.id.startswith(start)]
        if len(fitting) == 1:
            found[fitting[0].id] = fitting[0]
        elif fitting:
            problems.append(
                f"{quoted(given)} starts several ids: {listing([c.id for c in fitting])}."
            )
        else:
            problems.append(f"There is no claim {quoted(given)}.")
    if problems:
        raise InputError(
            "\n".join([*problems, "Nothing was changed. `claims list` shows the ids."])
        )
    return list(found.values())


def traced_cause(
    vocabulary: Vocabulary, batch: str, cause: str, quality: str | None, review: Review
) -> Claim:
    """The claim that `cause` caused a defect of `batch`, which may leave out its only quality."""
    batch, cause = vocabulary.batch(batch), vocabulary.cause(cause)
    defects = vocabulary.defects(batch)
    if quality is not None:
        quality = vocabulary.quality(quality)
        if quality not in defects:
            raise InputError(f"{quoted(quality)} is not out of specification in {quoted(batch)}.")
    elif len(defects) == 1:
        [quality] = defects
    elif defects:
        raise InputError(
            f"Batch {quoted(batch)} has defects in {listing(list(defects))}. "
            "Name one with --quality."
        )
    else:
        raise InputError(f"Batch {quoted(batch)} has no defect.")
    source = review.author or EXPERT
    return Claim(cause, source, quality, batch=batch, state=defects[quality], stated_on=review.day)


def overturned(claims: Iterable[Claim], reviewed: Iterable[Claim], review: Review) -> list[Claim]:
    """The earlier verdicts that `reviewed` contradict, turned round: the last word counts."""
    latest = {(c.batch, c.quality, c.cause): c for c in reviewed if settles(c)}
    turned = []
    for claim in claims:
        last = latest.get((claim.batch, claim.quality, claim.cause))
        if last and settles(claim) and affirms(claim) != affirms(last):
            status: Status = "rejected" if claim.status == "confirmed" else "confirmed"
            turned.append(replace(review, status=status).of(claim))
    return turned
