"""Reads states of the process to be advised on: given by name, in a file, or line by line."""

import csv
import json
import math
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.numbers import BLANK_WORDS, read_numbers
from lotcause.ingestion.plain_table import PlainTable
from lotcause.ingestion.problems import Problems
from lotcause.schema.batches import fold_category
from lotcause.schema.layout import Notation
from lotcause.schema.names import fold, listing
from lotcause.schema.rules import State


class StateReader:
    """Names and categories get the log's spelling. What is no number, but should be, stays text."""

    def __init__(self, numbers: Collection[str], categories: Mapping[str, Collection[str]]) -> None:
        self._names = {fold(name): name for name in (*numbers, *categories)}
        self._categories = {
            name: {fold_category(known): known for known in seen}
            for name, seen in categories.items()
        }

    def named(self, values: Mapping[str, Any]) -> State:
        state: dict[str, float | str | None] = {}
        for written, value in values.items():
            name, text = self._names.get(fold(written)), str(value).strip()
            if name is None or value is None or text.lower() in ("", *BLANK_WORDS):
                continue
            known = self._categories.get(name)
            state[name] = _number(text) if known is None else known.get(fold_category(text), text)
        return state

    def in_file(self, path: Path) -> Iterator[tuple[int, State]]:
        table = PlainTable(path, names := list(self._names.values()))
        if not (there := list(filter(table.has, names))):
            raise InputError(
                f"{path} has none of the columns that the rules read: {listing(names)}."
            )
        numbers = [name for name in there if name not in self._categories]
        rows = table.read(numbers=numbers, text=set(there) - set(numbers))
        for row, *cells in rows.itertuples():
            yield row, self.named(dict(zip(rows.columns, cells, strict=True)))

    def in_lines(self, lines: Iterable[str]) -> Iterator[tuple[int, State]]:
        """A line is a JSON object, NAME=VALUE pairs, or a row under a header.

        One that makes no sense is an empty state, so that it is declined and the stream goes on.
        """
        header: list[str] = []
        separator = ","
        for row, written in enumerate(lines, 1):
            if not (line := written.lstrip("\ufeff").strip("\r\n ")):
                continue
            values: Mapping[str, Any] = {}
            with suppress(ValueError, RecursionError, csv.Error):
                if line.startswith("{"):
                    values = json.loads(line)
                elif "=" in line and not header:
                    values = _pairs(line)
                else:
                    separator = separator if header else max(",;\t|", key=line.count)
                    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                    if any(fold(cell) in self._names for cell in cells) and header in ([], cells):
                        header = cells
                        continue
                    values = dict(zip(header, cells, strict=True))
            yield row, self.named(values)


def _pairs(line: str) -> dict[str, str]:
    """`a=1 b=2`, or with commas or semicolons between. A name or a value with a space is quoted."""
    words = (word.rstrip(",;") for word in shlex.split(re.sub(r"[,;](?=[^\s,;=]+=)", " ", line)))
    return {name: value for name, _, value in (word.partition("=") for word in words)}


@lru_cache(4_096)
def _number(text: str) -> float | str | None:
    with suppress(ValueError):
        if math.isfinite(value := float(text)) and "_" not in text:
            return value
    cells, problems = pd.DataFrame({"value": [text]}, dtype="str"), Problems()
    value = read_numbers(Path(), cells, pd.DataFrame(), Notation(), problems)["value"].iloc[0]
    return text if problems else None if math.isnan(value) else float(value)
