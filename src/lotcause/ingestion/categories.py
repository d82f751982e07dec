"""Reads categories, and gives each one a single spelling."""

from collections.abc import Iterable

import pandas as pd

from lotcause.ingestion.numbers import BLANK_WORDS
from lotcause.schema.batches import fold_category


def read_text(cells: pd.Series, missing: Iterable[str]) -> pd.Series:
    blank = cells.str.lower().isin([*BLANK_WORDS, *(word.strip().lower() for word in missing)])
    return cells.mask(blank).str.normalize("NFC")


def respellings(cells: pd.Series, stored: Iterable[str]) -> dict[str, str]:
    """For each odd spelling, the one that the store has or else the commonest."""
    written = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    usual: dict[str, str] = {}
    for spelling in (*stored, *written):
        usual.setdefault(fold_category(spelling), spelling)
    return {odd: usual[fold_category(odd)] for odd in written if usual[fold_category(odd)] != odd}
