"""What `init`, `ingest` and `evaluate` report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Drafted:
    plant: str
    """Where the draft was written."""
    guesses: list[str]
    warnings: list[str]
    refusal: str | None
    """Why the files do not load with the draft as it stands, if they do not."""


@dataclass(frozen=True)
class Ingested:
    batches: int
    """How many batches the store now holds."""
    added: int
    changed: int
    unchanged: int
    """Batches in the files that the store already held just so."""
    new_columns: int
    defects: int
    """How many results in the store are out of specification."""
    revision: int
    changes: list[str]
    """In sentences: what changed besides the batches, and in a dry run, which cells would."""


@dataclass(frozen=True)
class Score:
    """How rankings compare with known causes. A rate is None when nothing counts towards it."""

    hits_at_1: float | None
    hits_at_3: float | None
    hits_at_10: float | None
    mrr: float | None
    defects: int
    """Defects with a recorded cause: the four figures above, and the last, rest on them."""
    unrecorded_defects: int
    unrecorded_found: float | None
    """Of the defects whose cause is not recorded, those with `(unexplained)` first."""
    wrongly_unexplained: float | None
    """Of the defects with a recorded cause, those with `(unexplained)` first."""
