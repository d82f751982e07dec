"""Plans the search from the size of the data. No clock is read, so every run does the same."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import partial

from lotcause.learn.families import Family, Widths
from lotcause.learn.folds import FOLDS
from lotcause.schema.models import Candidate

LEAST_SECONDS = 5.0  # about what the smallest search takes
_START_SECONDS = 3.0  # to load the libraries and the store
_FEWEST_ROWS, _MOST_ROWS = 200, 1_000_000  # whatever the budget
# Shares of the time. The rest prepares folds, explains the winner and allows for a slow machine.
_SEARCH, _TUNING = 0.36, 0.07


@dataclass(frozen=True)
class Budget:
    """The rates here, and the families' costs, were measured on one core of a cloud server."""

    seconds: float

    @property
    def training_rows(self) -> int:
        return self._rows(1_500)

    @property
    def tested_rows(self) -> int:
        """In each fold. More than a few thousand add little, and all are stored."""
        return min(self._rows(60), 2_000)

    @property
    def probed_rows(self) -> int:
        return self._rows(40)

    @property
    def tuning_seconds(self) -> float:
        return _TUNING * self._working

    def screened_rows(self, columns: int) -> int:
        return max(2 * _FEWEST_ROWS, self._rows(30_000 / columns))

    def swapped_rows(self, factors: int) -> int:
        """In each fold, for each factor that is ranked."""
        return max(self._rows(250) // factors, _FEWEST_ROWS // 4)

    def search(self, families: list[Family], rows: int, widths: Widths) -> list[Candidate]:
        """Each family gets an equal share, and what a cheap one leaves goes to the dearer ones.

        A share buys all the rows first, and then further points of the grid.
        """
        left, planned = _SEARCH * self._working / FOLDS, {}
        by_cost = sorted(families, key=lambda each: each.seconds(each.grid, widths, rows))
        for done, family in enumerate(by_cost):
            share, points = left / (len(families) - done), family.grid
            first = partial(family.seconds, points[:1], widths)
            most = max(_FEWEST_ROWS, bisect_right(range(self.training_rows), share, key=first))
            while (cost := family.seconds(points, widths, min(rows, most))) > share and points[1:]:
                points = points[:-1]
            planned[family.name] = family.candidates(points, most)
            left -= cost
        return [candidate for family in families for candidate in planned[family.name]]

    @property
    def _working(self) -> float:
        return max(self.seconds - _START_SECONDS, 0)

    def _rows(self, each_second: float) -> int:
        return max(_FEWEST_ROWS, int(min(self._working * each_second, _MOST_ROWS)))
