"""Plans the search from the size of the data. No clock is read, so every run does the same."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import partial

from lotcause.learn.families import Family, Widths
from lotcause.learn.folds import FOLDS
from lotcause.schema.models import Candidate

FEWEST_ROWS = 200  # however small the budget
_SEARCH, _TUNING = 0.42, 0.08  # of the budget; the rest prepares, explains, and allows for slowness
_PREPARED_ROWS_A_SECOND = 2_000
_SCREENED_CELLS_A_SECOND = 40_000
_TESTED_ROWS_A_SECOND = 70


@dataclass(frozen=True)
class Budget:
    seconds: float

    @property
    def training_rows(self) -> int:
        return max(FEWEST_ROWS, int(self.seconds * _PREPARED_ROWS_A_SECOND))

    @property
    def tested_rows(self) -> int:
        """In each fold. More than a few thousand add little, and all are stored."""
        return min(max(FEWEST_ROWS, int(self.seconds * _TESTED_ROWS_A_SECOND)), 2_000)

    @property
    def tuning_seconds(self) -> float:
        return _TUNING * self.seconds

    def screened_rows(self, columns: int) -> int:
        return max(2 * FEWEST_ROWS, int(self.seconds * _SCREENED_CELLS_A_SECOND / columns))

    def search(self, families: list[Family], rows: int, widths: Widths) -> list[Candidate]:
        """Each family gets an equal share, and what a cheap one leaves goes to the dearer ones.

        A share buys all the rows first, and then further points of the grid.
        """
        left, planned = _SEARCH * self.seconds / FOLDS, {}
        by_cost = sorted(families, key=lambda each: each.seconds(each.grid, widths, rows))
        for done, family in enumerate(by_cost):
            share, points = left / (len(families) - done), family.grid
            first = partial(family.seconds, points[:1], widths)
            most = max(FEWEST_ROWS, bisect_right(range(self.training_rows), share, key=first))
            while (cost := family.seconds(points, widths, min(rows, most))) > share and points[1:]:
                points = points[:-1]
            planned[family.name] = family.candidates(points, most)
            left -= cost
        return [candidate for family in families for candidate in planned[family.name]]
