"""Reads categories, and gives each one a single spelling."""

from collections.abc import Iterable, Mapping

import pandas as pd

from lotcause.ingestion.numbers import BLANK_WORDS
from lotcause.schema.batches import fold_category


def read_text(cells: pd.Series, missing: Iterable[str]) -> pd.Series:
    blank = cells.str.lower().isin([*BLANK_WORDS, *(word.strip().lower() for word in missing)])
    return composed(cells.mask(blank) if blank.any() else cells)


def composed(cells: pd.Series) -> pd.Series:
    """With each accented letter as one character, whichever system wrote it."""
    return cells if cells.dropna().str.isascii().all() else cells.str.normalize("NFC")


def respellings(cells: pd.Series, stored: Iterable[str]) -> dict[str, str]:
    """For each odd spelling, the one that the store has or else the commonest."""
    written = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    usual: dict[str, str] = {}
    for spelling in (*stored, *written):
        usual.setdefault(fold_category(spelling), spelling)
    return {odd: usual[fold_category(odd)] for odd in written if usual[fold_category(odd)] != odd}


def one_spelling(cells: pd.Series) -> pd.Series:
    odd = respellings(cells, ())
    return cells.map(odd).astype("str").fillna(cells) if odd else cells


def known_as(cells: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """What `names` calls each cell, going by its exact spelling first; blank if nothing."""
    known = {fold_category(written): name for written, name in names.items()} | dict(names)
    found = {
        word: known.get(word) or known.get(fold_category(word)) for word in cells.dropna().unique()
    }
    return cells.map(found).astype("str")
