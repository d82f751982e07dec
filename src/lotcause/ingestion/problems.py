"""Collects what is wrong with the files, so that all of it is reported at once."""

from pathlib import Path

import pandas as pd

from lotcause.errors import InputError
from lotcause.schema.names import listing, quoted

_MOST_LINES = 100
_MOST_ROWS = 30


class Problems:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._remedies: dict[str, None] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, line: str, remedy: str = "") -> None:
        self._lines.append(line)
        self._remedies[remedy] = None

    def add_cells(self, path: Path, cells: pd.Series, reason: str, remedy: str = "") -> None:
        """Bad cells of one column, indexed by row number."""
        if len(cells):
            first = cells.iloc[0]
            shown = quoted(first) if isinstance(first, str) else "the cell"
            where = f"{path}, row {cells.index[0]}, column {quoted(str(cells.name))}"
            self.add(f"{where}: {shown} {reason}{more_rows(cells.index[1:].tolist())}.", remedy)

    def summary(self) -> str:
        return " ".join(filter(None, [*self._lines, *self._remedies]))

    def raise_if_any(self) -> None:
        if self._lines:
            lines = self._lines[:_MOST_LINES]
            if len(self._lines) > _MOST_LINES:
                lines.append(f"... and {len(self._lines) - _MOST_LINES:,} more such problems.")
            closing = " ".join(filter(None, ["Nothing was loaded.", *self._remedies]))
            raise InputError("\n".join([*lines, closing]))


def more_rows(rows: list[int]) -> str:
    if not rows:
        return ""
    noun = "row" if len(rows) == 1 else "rows"
    return f" ({len(rows):,} more like it: {noun} {listing(rows, _MOST_ROWS)})"
