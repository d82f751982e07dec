"""Guesses which columns are the time, the conditions, the qualities and their limits."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion import headings
from lotcause.ingestion.categories import respellings
from lotcause.ingestion.drafting.document import Document, Section
from lotcause.ingestion.drafting.keys import Columns
from lotcause.ingestion.drafting.restating import drop_restated
from lotcause.schema.batches import value_type
from lotcause.schema.names import did_you_mean, fold, listing, quoted

_MOST_CONDITIONS = 4
_MOST_VERDICTS = 12
_BATCHES_PER_CLASS = 5
_NO_TIME = (
    'If the rows are in the order made, add `time = "(row)"`. If not, their order is no evidence.'
)
_NAMES_A_LIMIT = rf"(.* )?({headings.LOWER}|{headings.UPPER})( .*)?"


def draft_time(columns: Columns, document: Document) -> str | None:
    times = [name for name, column in columns.items() if value_type(column.values) == "time"]
    alone = [
        n for n in times if not headings.sounds_like(n, rf".+ ({headings.START}|{headings.END})")
    ]
    if not (name := next(iter(alone or times), None)):
        document.top.set("time", None, _NO_TIME)
        return None
    if alone:  # or else it is a step's start too
        del columns[name]
    document.top.set("time", name, document.guess(f"Took {quoted(name)} for when it was made."))
    document.top.set("timezone", None, 'If its clock is local, add `timezone = "Europe/Berlin"`.')
    return name


def draft_conditions(columns: Columns, required: Collection[str], document: Document) -> pd.Series:
    """Returns a number for each batch's class."""
    levels = cache(lambda name: count_levels(columns[name].values))
    likely = [
        name
        for name, column in columns.items()
        if headings.sounds_like(name, headings.CONDITION)
        and 1 < levels(name) <= column.values.count() / _BATCHES_PER_CLASS
        and (value_type(column.values) == "text" or (column.values.dropna() % 1 == 0).all())
    ]
    chosen = dict.fromkeys([*(n for n in required if n in columns), *likely[:_MOST_CONDITIONS]])
    names = sorted(chosen, key=levels)
    remark = "Batches are compared with those of the same conditions, such as a grade; broad first."
    if names:
        document.guess(f"Took {listing(names)} for conditions.")
    document.top.set("conditions", names, remark)
    cells = pd.DataFrame({name: columns.pop(name).values for name in names})
    return cells.groupby(names, dropna=False).ngroup() if names else pd.Series(dtype=int)


def count_levels(values: pd.Series) -> int:
    odd = respellings(values, ()) if value_type(values) == "text" else {}
    return values.nunique() - len(odd)


def draft_qualities(
    columns: Columns,
    tests: Mapping[str, pd.Series],
    dated: Collection[str],
    named: Sequence[str],
    classes: pd.Series,
    document: Document,
) -> list[str]:
    """`tests` are the lab's, and `dated` the names that a table of specifications has."""
    held = {name: column.values for name, column in columns.items()}
    known = {fold(name): name for name in (*tests, *held)}
    held |= {name: values for name, values in tests.items() if known[fold(name)] == name}
    sided = {n: c for n, c in columns.items() if headings.sounds_like(n, _NAMES_A_LIMIT)}
    limits = {name: _limit_columns(name, sided) for name in held}
    names = []
    for name in named:
        if (found := name if name in held else known.get(fold(name))) is None:
            raise InputError(
                f"The files have no column or test {quoted(name)} that could be a quality."
                f"{did_you_mean(name, held)}"
            )
        names.append(found)
    tested, specified = set(map(fold, tests)), set(map(fold, dated))
    likely = [name for name in held if limits[name] or fold(name) in tested | specified]
    if not names:
        names = likely or _last_result(columns)
        reason = "having limits or lab tests" if likely else "the last column"
        if names:
            document.guess(
                f"Took {listing(names)} for what is judged, as {reason}. --quality names others."
            )
    names = list(dict.fromkeys(names))
    for name in names:
        section = document.section("[[qualities]]")
        section.set("name", name)
        _draft_limits(section, held[name], limits[name], fold(name) in specified, document)
    for name in likely:
        for other in (name, *limits[name].values()):
            if other in columns and other not in names:
                del columns[other]
                if name not in names:
                    document.leave_out(other, "as results that --quality does not name")
    drop_restated(columns, {name: held[name] for name in names}, classes, document)
    return names


def _last_result(columns: Columns) -> list[str]:
    """Of the first file: exports tend to end with what came out."""
    first = next((column.survey for column in columns.values()), None)
    for name, column in reversed(columns.items()):
        levels = count_levels(column.values) if column.survey is first else 0
        if levels > 1 and (value_type(column.values) == "number" or levels <= _MOST_VERDICTS):
            return [name]
    return []


def _limit_columns(name: str, columns: Columns) -> dict[str, str]:
    """A limit is the same for many batches, unlike a measured minimum or maximum."""
    found, stem = {}, headings.plain(name)
    for other, column in columns.items():
        text = headings.plain(other)
        if stem not in text or text == stem or value_type(column.values) != "number":
            continue
        rest = text.removeprefix(f"{stem} ").removesuffix(f" {stem}")
        is_steady = column.values.nunique() <= max(2, len(column.values) / _BATCHES_PER_CLASS)
        for side, pattern in (("lower", headings.LOWER), ("upper", headings.UPPER)):
            if rest != text and headings.sounds_like(rest, pattern) and is_steady:
                found[side] = other
    return found


def _draft_limits(
    section: Section, values: pd.Series, limits: dict[str, str], dated: bool, document: Document
) -> None:
    name = quoted(section.keys["name"][0])
    if value_type(values) == "text":
        verdicts = values.replace(respellings(values, ())).value_counts().index.tolist()
        bad = [word for word in verdicts if headings.sounds_like(word, headings.BAD)]
        if verdicts and headings.sounds_like(
            verdicts[0], headings.GOOD
        ):  # the rest are defect codes
            bad = bad or [
                word for word in verdicts if not headings.sounds_like(word, headings.GOOD)
            ]
        bad = bad or verdicts[1:][-1:] or ["fail"]
        remark = f"Took {listing(bad)} for a defect of {name}, among {listing(verdicts)}."
        section.set("bad", bad, document.guess(remark))
    elif limits:
        for side, column in limits.items():
            section.set(side, column)
    elif dated:
        section.set("lower", None, "Its limits come from [specifications].")
    else:
        seen = f"{values.min():.6g} to {values.max():.6g}"
        section.set("lower", None, f"Add `lower = ...` or `upper = ...`. The files have {seen}.")
        document.guess(f"{name} has no limits yet, and so no defects: add `lower` or `upper`.")
