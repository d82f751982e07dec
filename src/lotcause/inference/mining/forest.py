"""A random forest and its SHAP values, from LightGBM's forest mode."""

import importlib
import sys
from dataclasses import dataclass
from functools import cache
from itertools import product
from types import ModuleType

import numpy as np

from lotcause.inference.arrays import Floats, Mask
from lotcause.schema.mining import ForestUnavailableError

_BOOTSTRAP_SHARE = 0.632  # the share of distinct rows in a bootstrap sample
_STEPS_PER_SPREAD = 5  # a few hundred defects support no finer splits, and each step costs time


@dataclass(frozen=True)
class Settings:
    trees: int
    features: int
    """How many of the screened features the forest is given."""
    tried_at_a_split: float
    smallest_leaf: int

    def __str__(self) -> str:
        return (
            f"random forest: trees={self.trees}, features={self.features}, "
            f"tried_at_a_split={self.tried_at_a_split}, smallest_leaf={self.smallest_leaf}"
        )


GRID = tuple(Settings(30, 40, 0.5, smallest_leaf) for smallest_leaf in (3, 10))
WIDE_GRID = tuple(
    Settings(100, *choice) for choice in product((10, 40, 100), (0.25, 0.5), (3, 10, 30))
)


class Forest:
    """Least-squares trees on a 0/1 label split as Gini trees do, and their mean is a vote."""

    def __init__(self, table: Floats, is_defect: Mask, settings: Settings) -> None:
        lightgbm = load_lightgbm()
        options = {
            "boosting": "rf",
            "objective": "regression",
            "bagging_fraction": _BOOTSTRAP_SHARE,
            "bagging_freq": 1,
            "feature_fraction_bynode": settings.tried_at_a_split,
            "min_data_in_leaf": settings.smallest_leaf,
            "min_data_in_bin": 1,
            "feature_pre_filter": False,
            # One thread and a fixed layout give the same trees on every run.
            "num_threads": 1,
            "force_col_wise": True,
            "deterministic": True,
            "seed": 0,
            "verbosity": -1,
        }
        rows = lightgbm.Dataset(_coarse(table), is_defect.astype("float32"), params=options)
        self.booster = lightgbm.train(options, rows, settings.trees, keep_training_booster=True)

    def votes(self, table: Floats) -> Floats:
        return self.booster.predict(table, num_threads=1)

    def shap(self, table: Floats) -> Floats:
        """What each feature adds to each row's vote."""
        # LightGBM sums these over the trees, although it averages the votes.
        summed = self.booster.predict(table, pred_contrib=True, num_threads=1)
        return summed[:, :-1] / self.booster.num_trees()


def _coarse(table: Floats) -> Floats:
    """Rounded, and more so in the tails, so that a split falls midway across an empty stretch.

    LightGBM's own bins hold equal counts. They put the split against the mildest defect seen, and
    a held-out one that is a little milder then passes for good.
    """
    return np.sinh(np.round(np.arcsinh(table) * _STEPS_PER_SPREAD) / _STEPS_PER_SPREAD)


@cache
def load_lightgbm() -> ModuleType:
    try:
        if "sklearn" in sys.modules or "lightgbm" in sys.modules:
            return importlib.import_module("lightgbm")
        return _import_without_scikit_learn()
    except OSError as error:
        raise ForestUnavailableError(
            "Mining needs LightGBM, which needs the system's OpenMP library. Install it with "
            "`apt install libgomp1`, `dnf install libgomp` or `brew install libomp`. "
            f"The system said: {error}"
        ) from None


def _import_without_scikit_learn() -> ModuleType:
    """LightGBM imports scikit-learn if it can, which takes as long as mining does.

    This copy is kept out of `sys.modules`, so that anyone else's import gets a complete one.
    """
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("lightgbm")
    finally:
        del sys.modules["sklearn"]
        for name in [name for name in sys.modules if name.partition(".")[0] == "lightgbm"]:
            del sys.modules[name]
