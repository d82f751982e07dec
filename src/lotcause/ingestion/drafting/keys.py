"""Guesses the key of each wide table, and so how the tables fit together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion import headings
from lotcause.ingestion.drafting.document import Document
from lotcause.ingestion.drafting.survey import Survey
from lotcause.ingestion.tables.sheet import batch_ids
from lotcause.schema.batches import among, value_type
from lotcause.schema.layout import ROW_KEY
from lotcause.schema.names import did_you_mean, fold, listing, quoted
from lotcause.schema.sources import PRODUCT

_KEY_COLUMNS_TRIED = 6
_NEARLY_UNIQUE = 0.9


@dataclass
class Column:
    values: pd.Series
    """By batch id."""
    survey: Survey
    elsewhere: str | None = None
    """Its name in another file, if that is spelled otherwise."""


Columns = dict[str, Column]
"""Those that have no part in the draft yet. Giving one a part takes it out."""


@dataclass
class Arrangement:
    key: list[str]
    ids: pd.Index
    columns: dict[str, Columns] = field(default_factory=dict)
    """For each kind of batch, children first."""
    trends: list[Survey] = field(default_factory=list)
    """Tables with a row for each moment."""

    def key_in(self, survey: Survey) -> list[str] | None:
        """A table's columns that hold the batch key, going by their names or else their cells."""
        if named := _named(survey, self.key):
            return named
        shares = {
            name: among(cells.dropna().drop_duplicates(), self.ids).mean()
            for name, cells in survey.sheet.cells.items()
            if cells.count() and (headings.sounds_like(str(name), headings.CODE) or _is_text(cells))
        }
        best = max(shares, key=shares.__getitem__, default=None)
        return [str(best)] if best and len(self.key) == 1 and shares[best] > 0.5 else None


def arrange(surveys: Sequence[Survey], given: Sequence[str], document: Document) -> Arrangement:
    keys = {id(survey): _named(survey, given) or _own_key(survey) for survey in surveys}

    def children(parent: Survey) -> list[Survey]:
        key = keys[id(parent)]
        return [s for s in surveys if key and keys[id(s)] != key and _named(s, key)]

    def rank(survey: Survey) -> tuple[int, ...]:
        key = keys[id(survey)]
        has_child = any(len(keys[id(child)]) == 1 for child in children(survey))
        unlikely = not headings.first_like(key, headings.BATCH)
        rows = len(survey.sheet.cells)
        return not _named(survey, given), not key, has_child, len(key) > 1, unlikely, -rows

    main = min(surveys, key=rank)
    if given and not _named(main, given):
        hint = did_you_mean(given[0], main.header.names)
        raise InputError(f"No file has the key {listing(given)}.{hint}")
    key = keys[id(main)] or [ROW_KEY]
    plan = Arrangement(key, pd.Index(_ids(main, key)), {PRODUCT: {}})
    kinds, others = {PRODUCT: key}, []
    for survey in sorted(surveys, key=lambda survey: survey is not main):
        is_parent = children(survey) and not _named(survey, key)
        if key == [ROW_KEY] and set(survey.header.names) == set(main.header.names):
            _add(plan.columns[PRODUCT], survey, key, document)
        elif not is_parent and (found := plan.key_in(survey)):
            if list(map(fold, found)) != list(map(fold, key)):
                remark = f"its {quoted(found[0])} holds the batch key."
                survey.settings["rename"] = ({found[0]: key[0]}, remark)
            _add(plan.columns[PRODUCT], survey, found, document)
        else:
            others.append(survey)
    while placed := [s for s in others if _add_parent(plan, kinds, s, keys[id(s)], document)]:
        others = [survey for survey in others if all(survey is not done for done in placed)]
    for survey in others:
        if any(value_type(column) == "time" for column in survey.columns.values()):
            plan.trends.append(survey)
        else:
            document.warnings.append(f"{quoted(survey.name)} shares no key with the other files.")
    for columns in plan.columns.values():
        _drop_useless(columns, document)
    return plan


def _add_parent(
    plan: Arrangement, kinds: dict[str, list[str]], survey: Survey, key: list[str], draft: Document
) -> bool:
    """A table describes parents when its key is a column of a kind that is known already."""
    if len(key) != 1:
        return False
    if same := [kind for kind, known in kinds.items() if fold(known[0]) == fold(key[0])]:
        _add(plan.columns[same[0]], survey, key, draft)
        return True
    for child, columns in plan.columns.items():
        if name := next((name for name in columns if fold(name) == fold(key[0])), None):
            link = columns.pop(name).survey
            kind = headings.plain(name).removesuffix(" id").removesuffix(" no").replace("/", " ")
            kind = f"parent {len(kinds)}" if kind in kinds or not kind else kind
            remark = f"Took {quoted(survey.name)} for what each {child} is made from."
            section = draft.section("[[parents]]", draft.guess(remark))
            section.set("kind", kind)
            section.set("key", name)
            section.set("of", None if child == PRODUCT else child)
            is_recipe = _ids(link, _named(link, kinds[child]) or [ROW_KEY]).duplicated().any()
            if is_recipe and (share := headings.first_like(link.columns, headings.SHARE)):
                section.set("share", share, "Several parents are averaged by this column.")
                columns.pop(share, None)
            kinds[kind], plan.columns[kind] = key, {}
            _add(plan.columns[kind], survey, key, draft)
            for taken in {n for k, known in plan.columns.items() if k != kind for n in known}:
                if plan.columns[kind].pop(taken, None):
                    draft.leave_out(taken, f"from {quoted(survey.name)}, since the name is taken")
            return True
    return False


def _add(columns: Columns, survey: Survey, key: list[str], document: Document) -> None:
    ids = pd.Index(_ids(survey, key))
    known = {fold(name): name for name in columns}
    for name, reason in survey.unusable.items():
        if name not in key:
            document.leave_out(name, reason)
    for name, values in survey.columns.items():
        if name in key:
            continue
        values, twin = values.set_axis(ids), known.get(fold(name))
        if twin and value_type(columns[twin].values) != value_type(values):
            values = pd.concat([columns[twin].values.astype("str"), values.astype("str")])
        elif twin:
            values = pd.concat([columns[twin].values, values])
        if twin:
            columns[twin] = Column(values, columns[twin].survey, None if name == twin else name)
        else:
            columns[name] = Column(values, survey)


def _drop_useless(columns: Columns, document: Document) -> None:
    for name, column in list(columns.items()):
        values = column.values
        if not values.index.is_unique:
            by_batch = values.groupby(level=0, sort=False)
            if (by_batch.nunique() > 1).any():
                document.leave_out(name, "since a batch has several values")
                del columns[name]
                continue
            column.values = by_batch.first()
        if values.isna().all():
            document.leave_out(name, "as empty")
            del columns[name]


def _own_key(survey: Survey) -> list[str]:
    cells = survey.sheet.cells
    full = [name for name in cells.columns if cells[name].notna().all()]
    named = [name for name in full if headings.sounds_like(name, headings.BATCH)]
    named = [name for name in named if not cells[name].str.fullmatch(r"\d+[.,]\d+").any()]
    coded = [
        name for name in full if headings.sounds_like(name, headings.CODE) and name not in named
    ]
    first = [name for name in full[:_KEY_COLUMNS_TRIED] if _could_be_key(survey, name)]
    for name in (*named, *coded, *first):
        if cells[name].is_unique:
            return [name]
    for name in named:  # rows that were exported twice
        if cells[name].nunique() > _NEARLY_UNIQUE * len(cells):
            return [name]
    counts = [n for n in full[:_KEY_COLUMNS_TRIED] if cells[n].str.fullmatch(r"\d\d?").all()]
    for pair in combinations(dict.fromkeys([*named, *coded, *counts][:_KEY_COLUMNS_TRIED]), 2):
        if pair[0] in named and not cells.duplicated(list(pair)).any():
            return list(pair)
    return []


def _could_be_key(survey: Survey, name: str) -> bool:
    """Text, or the first column when it counts upwards."""
    if (values := survey.columns.get(name)) is None or value_type(values) == "time":
        return False
    if value_type(values) == "text":
        return True
    return name == survey.header.names[0] and bool((values.diff().dropna() == 1).all())


def _is_text(cells: pd.Series) -> bool:
    return not cells.dropna().str.fullmatch(r"[-+\d.,]+").all()


def _named(survey: Survey, key: Sequence[str]) -> list[str]:
    names = {fold(name): name for name in survey.sheet.cells.columns}
    found = [names[fold(name)] for name in key if fold(name) in names]
    return found if len(found) == len(key) else []


def _ids(survey: Survey, key: list[str]) -> pd.Series:
    cells = survey.sheet.cells
    if key == [ROW_KEY]:
        return pd.Series([f"{survey.name}:{row}" for row in cells.index], dtype="str")
    return batch_ids(cells, key)
