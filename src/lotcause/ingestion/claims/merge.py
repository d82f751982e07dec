"""Lays the claims of some files over the stored ones, and works out what that changes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from lotcause.schema.claims import Claim


@dataclass(frozen=True)
class Merge:
    claims: list[Claim]
    """The files' claims as they will be stored."""
    withdrawn: set[str]
    """The ids of stored claims that go."""
    left_over: list[Claim]
    """Stored claims from files of these names that the files no longer make, and that stay."""


def merge_claims(
    stored: Iterable[Claim], given: Iterable[Claim], files: Collection[str], *, replacing: bool
) -> Merge:
    """A review outlasts the file, and a proposal never overwrites what is settled."""
    held = {claim.id: claim for claim in stored}
    claims = {claim.id: _over(held.get(claim.id), claim) for claim in given}
    # An author who now says the opposite has changed their mind.
    withdrawn = {
        claim.opposite.id
        for claim in claims.values()
        if claim.counts and claim.opposite.id in held and claim.opposite.id not in claims
    }
    gone = [
        claim
        for key, claim in held.items()
        if claim.read_from in files
        and key not in claims
        and key not in withdrawn
        and not claim.reviewed_on
    ]
    if replacing:
        return Merge(list(claims.values()), withdrawn | {claim.id for claim in gone}, [])
    return Merge(list(claims.values()), withdrawn, gone)


def _over(old: Claim | None, new: Claim) -> Claim:
    if old is None:
        return new
    if new.status == "proposed" and (old.status != "proposed" or old.read_from != new.read_from):
        return old
    if not old.reviewed_on:
        return new
    review = (old.status, old.reviewed_by, old.reviewed_on, old.comment or new.comment)
    return replace(
        new, status=review[0], reviewed_by=review[1], reviewed_on=review[2], comment=review[3]
    )
