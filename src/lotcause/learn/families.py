"""The families of model, simplest first: their grids, and what a fit costs."""

import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lotcause.learn import estimators
from lotcause.learn.estimators import Estimator
from lotcause.schema.models import Candidate

LINEAR, FOREST, WEIGHTED_FOREST = "linear", "random forest", "weighted forest"
SCREENED, ALL = True, False

Point = tuple[bool, *tuple[float, ...]]
"""Which columns a candidate is given, and then the arguments of its family's `build`."""
Widths = Mapping[bool, int]
"""How many columns there are: SCREENED, and in ALL."""


@dataclass(frozen=True)
class Family:
    name: str
    build: Callable[..., Estimator]
    grid: Sequence[Point]
    """The likeliest first, since a tight budget cuts it short."""
    tamer: Sequence[Point]
    """Tried when the family fits its training batches much better than it predicts others."""
    microseconds: tuple[float, float, float, float]
    """To fit and test once on one core: in any case, and for each row, cell and pair of rows."""
    needs: tuple[str, str] | None = None
    """A module that may be missing, and how to get it."""

    def candidates(self, points: Sequence[Point], most_rows: int) -> list[Candidate]:
        names = inspect.signature(self.build).parameters
        return [
            Candidate(self.name, dict(zip(names, settings, strict=True)), screened, most_rows)
            for screened, *settings in points
        ]

    def seconds(self, points: Sequence[Point], widths: Widths, rows: int) -> float:
        fixed, each_row, each_cell, each_pair = self.microseconds
        cells = rows * sum(widths[screened] for screened, *_ in points)
        return (
            len(points) * (fixed + rows * (each_row + each_pair * rows)) + each_cell * cells
        ) / 1e6

    def absence(self) -> str | None:
        """Why it cannot be used on this machine, if it cannot."""
        try:
            if self.needs:
                importlib.import_module(self.needs[0])
        except (ImportError, OSError, ValueError):  # XGBoost's own error is a ValueError
            return self.needs and self.needs[1]
        return None


_PENALTIES = [(SCREENED, 1e-4), (ALL, 1e-4), (ALL, 0.03), (SCREENED, 0.03)]
_HEAVY_PENALTIES = [(ALL, 0.3), (SCREENED, 0.3)]
FAMILIES = {
    family.name: family
    for family in (
        Family(LINEAR, estimators.Linear, _PENALTIES, _HEAVY_PENALTIES, (3e3, 0.3, 0.03, 0)),
        Family("quadratic", estimators.Quadratic, _PENALTIES, _HEAVY_PENALTIES, (6e3, 2, 0.1, 0)),
        Family(
            FOREST,
            estimators.random_forest,
            [(SCREENED, 40, 2, 0.5), (ALL, 40, 1, 0.33)],
            [(SCREENED, 40, 10, 0.5)],
            (75e3, 20, 8, 0),
        ),
        Family(
            "gradient boosting",
            estimators.gradient_boosting,
            [(SCREENED, 200, 8, 5), (ALL, 400, 8, 3), (ALL, 150, 24, 10)],
            [(SCREENED, 60, 4, 10), (SCREENED, 150, 2, 5)],
            (50e3, 12, 1.3, 0),
            ("lightgbm", "LightGBM needs the system's OpenMP library (libgomp1, or libomp)"),
        ),
        Family(
            "xgboost",
            estimators.xgboost,
            [(SCREENED, 150, 4, 3), (ALL, 300, 4, 1)],
            [(SCREENED, 60, 2, 5)],
            (60e3, 15, 1.6, 0),
            ("xgboost", "it is not installed. `pip install 'lotcause[xgboost]'` adds it"),
        ),
        Family(
            "adaboost",
            estimators.adaboost,
            [(SCREENED, 8, 2), (ALL, 5, 2)],
            [(SCREENED, 3, 10)],
            (55e3, 20, 5, 0),
        ),
        Family(
            "support vector machine",
            estimators.SupportVectors,
            [(SCREENED, 3, 3), (ALL, 20, 1.5), (ALL, 10, 10)],
            [(SCREENED, 0.5, 3), (ALL, 1, 10)],
            (3e3, 60, 1, 0.08),
        ),
        Family(
            "neural network",
            estimators.neural_network,
            [(SCREENED, 12, 1.0), (ALL, 20, 0.3)],
            [(SCREENED, 4, 5.0)],
            (35e3, 65, 0.7, 0),
        ),
    )
}
"""Two more cost no fit of their own: the weighted forest reuses the forest, and stacking all."""
