"""Turns the rows of sheets and Turtle files into claims, and reports every bad cell at once."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.claims.columns import PLACE
from lotcause.ingestion.claims.sheets import read_claim_sheet
from lotcause.ingestion.claims.vocabulary import Vocabulary, one_of
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import Sheet
from lotcause.ingestion.times import read_times
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import EXPERT, SHAP, Claim, Stance, Status
from lotcause.schema.layout import Notation
from lotcause.schema.names import counted, fold, quoted
from lotcause.schema.ontology import UNEXPLAINED

Parsed = TypeVar("Parsed")

MAX_ROWS = 50_000

_STANCES: dict[str, Stance] = {
    **dict.fromkeys(
        ("supports", "support", "required", "requires", "yes", "支持", "必须"), "supports"
    ),
    **dict.fromkeys(
        ("refutes", "refute", "forbidden", "forbids", "no", "ruled out", "排除", "禁止"), "refutes"
    ),
}
_STATES = {
    **dict.fromkeys(("low", "too low", "偏低", "低"), "low"),
    **dict.fromkeys(("high", "too high", "偏高", "高"), "high"),
    **dict.fromkeys(("fail", "不合格"), "fail"),
    "any": None,
}
_STATUSES: dict[str, Status] = {
    "proposed": "proposed",
    "confirmed": "confirmed",
    "rejected": "rejected",
}


def read_claim_files(
    paths: Sequence[Path], history: BatchTable, author: str | None = None
) -> tuple[list[Claim], list[str]]:
    """The claims, and notes for the user. `author` is for the rows that name none."""
    vocabulary, problems = Vocabulary(history), Problems()
    claims: dict[str, Claim] = {}
    places: dict[str, str] = {}
    notes = []
    for path in dict.fromkeys(paths):
        sheet = _read(path, history)
        notes += sheet.notes
        mined = 0
        for row in _rows(sheet, history, problems):
            if fold(row.cells.get("author", "")) == SHAP:
                mined += 1
            elif claim := _claim(row, vocabulary, author or EXPERT):
                if claim.counts and (opposite := places.get(claim.opposite.id)):
                    problems.add(f"{row.place}: it says the opposite of {opposite}.")
                claims.setdefault(claim.id, replace(claim, read_from=path.name))
                if claim.counts:
                    places.setdefault(claim.id, row.place)
        if mined:
            notes.append(
                f"{path}: skipped {counted(mined, 'claim')} by {SHAP}, which only `mine` writes."
            )
    problems.raise_if_any()
    return list(claims.values()), notes


class _Row:
    def __init__(
        self, place: str, cells: dict[str, str], stated_on: date | None, problems: Problems
    ) -> None:
        self.place, self.cells, self.stated_on = place, cells, stated_on
        self.is_sound = True
        self._problems = problems

    def parse(self, column: str, read: Callable[[str], Parsed]) -> Parsed | None:
        try:
            return read(self.cells[column]) if column in self.cells else None
        except InputError as error:
            self.refuse(column, str(error))
            return None

    def refuse(self, column: str, reason: str) -> None:
        self.is_sound = False
        self._problems.add(f"{self.place}, column {quoted(column)}: {reason}")


def _read(path: Path, history: BatchTable) -> Sheet:
    if path.suffix.lower() in (".ttl", ".nt", ".turtle"):
        from lotcause.ingestion.claims.turtle import read_turtle

        return read_turtle(path)
    return read_claim_sheet(path, history.plant)


def _rows(sheet: Sheet, history: BatchTable, problems: Problems) -> Iterator[_Row]:
    cells = sheet.cells
    if len(cells) > MAX_ROWS:
        raise InputError(f"{sheet.path} is over the limit of {MAX_ROWS:,} claims. Split it.")
    days: dict[Hashable, date] = {}
    if "date" in cells:
        order = history.plant.layout(sheet.path).date_order
        times = read_times(sheet.path, cells["date"], Notation(date_order=order), problems)
        days = {number: time.date() for number, time in times.dropna().items()}
    for number, values in cells.to_dict("index").items():
        given = {str(name): value for name, value in values.items() if pd.notna(value)}
        place = given.get(PLACE, f"row {number}")
        yield _Row(f"{sheet.path}, {place}", given, days.get(number), problems)


def _claim(row: _Row, vocabulary: Vocabulary, author: str) -> Claim | None:
    cells = row.cells
    about = "effect" if "effect" in cells else "quality"
    for column in ("cause", about):
        if column not in cells:
            row.refuse(column, "the cell is empty.")
    cause, effect = row.parse("cause", vocabulary.cause), row.parse(about, vocabulary.effect)
    if "effect" in cells and "quality" in cells and cells["effect"] != cells["quality"]:
        row.refuse("effect", "give either a quality or an effect, not both.")
    is_link = effect is not None and effect not in vocabulary.qualities
    claim = Claim(
        cause or "",
        " ".join(cells.get("author", author).split()),
        quality=None if is_link else effect,
        effect=effect if is_link else None,
        batch=row.parse("batch", vocabulary.batch),
        state=row.parse("state", partial(one_of, meanings=_STATES, usual=("low", "high", "fail"))),
        conditions=_conditions(row, vocabulary),
        stance=row.parse(
            "stance",
            partial(
                one_of, meanings=_STANCES, usual=("supports", "refutes", "required", "forbidden")
            ),
        )
        or "supports",
        status=row.parse("status", partial(one_of, meanings=_STATUSES, usual=_STATUSES))
        or "confirmed",
        stated_on=row.stated_on,
        document=cells.get("document"),
        quote=cells.get("quote"),
        comment=cells.get("comment"),
    )
    if is_link:
        _check_link(row, claim)
    elif claim.quality:
        claim = _with_state(row, claim, claim.quality, vocabulary)
    return claim if row.is_sound else None


def _conditions(row: _Row, vocabulary: Vocabulary) -> tuple[tuple[str, str], ...]:
    kinds = vocabulary.history.plant.conditions
    pairs = row.parse("conditions", vocabulary.conditions) or []
    pairs += filter(None, (row.parse(kind, partial(vocabulary.condition, kind)) for kind in kinds))
    if len(dict(pairs)) < len(set(pairs)):
        row.refuse("conditions", "a batch has one value of each kind. Give each value its own row.")
    return tuple(sorted(set(pairs), key=lambda pair: kinds.index(pair[0])))


def _check_link(row: _Row, link: Claim) -> None:
    if link.cause == UNEXPLAINED:
        row.refuse("cause", f"a link cannot start at {UNEXPLAINED}.")
    if link.cause == link.effect:
        row.refuse("cause", f"{quoted(link.cause)} cannot be linked to itself.")
    for column in ("state", "batch", "conditions"):
        if getattr(link, column):
            row.refuse(column, "a link between parameters holds always. Leave the cell empty.")


def _with_state(row: _Row, claim: Claim, quality: str, vocabulary: Vocabulary) -> Claim:
    """The claim with the state of its defect, if it has one, once that is seen to be possible."""
    if claim.batch:
        found = vocabulary.defects(claim.batch).get(quality)
        if found is None:
            row.refuse(
                "batch", f"{quoted(quality)} is not out of specification in {quoted(claim.batch)}."
            )
        elif claim.state not in (None, found):
            row.refuse("state", f"{quoted(quality)} is {found} in {quoted(claim.batch)}.")
        return replace(claim, state=found, conditions=())
    if vocabulary.qualities[quality].bad:
        if claim.state not in (None, "fail"):
            row.refuse("state", f'{quoted(quality)} is a verdict, so it can only be "fail".')
        return replace(claim, state="fail")
    # For a measured quality, to fail is to be off either way.
    return replace(claim, state=None) if claim.state == "fail" else claim
