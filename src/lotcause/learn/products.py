"""What is usual for a product, which is the batches that share all their conditions."""

import numpy as np
import pandas as pd

from lotcause.learn.arrays import Floats, Indices

FEWEST_LIKE = 5  # the mean of fewer batches is mostly noise, so a broader class stands in


class ProductMeans:
    """Column means among like batches. For a thin product, conditions relax from the last."""

    def __init__(self, conditions: pd.DataFrame, values: Floats) -> None:
        table = pd.DataFrame(values)
        self._overall = table.mean().fillna(0).to_numpy()
        self._names = list(conditions.columns)
        self._classes: list[tuple[pd.Index, Floats]] = []
        for keys in self._keys(conditions):
            like = table.groupby(keys)
            means = like.mean().where(like.count() >= FEWEST_LIKE)[like.size() >= FEWEST_LIKE]
            self._classes.append((means.index, means.to_numpy()))

    def of(self, rows: pd.DataFrame) -> Floats:
        usual = np.tile(self._overall, (len(rows), 1))
        for keys, (classes, means) in zip(self._keys(rows), self._classes, strict=True):
            places = classes.get_indexer(pd.Index(keys))
            found, own = places >= 0, means[places[places >= 0]]
            usual[found] = np.where(np.isnan(own), usual[found], own)
        return usual

    def _keys(self, rows: pd.DataFrame) -> list[Indices]:
        """For each number of conditions, from one to all, a hash of each row's class."""
        keys = [np.zeros(len(rows), dtype=np.uint64)]
        for name in self._names:
            own = pd.util.hash_array(rows[name].fillna("").to_numpy(dtype=object))
            keys.append(pd.util.hash_array(keys[-1]) ^ own)
        return [key.view(np.intp) for key in keys[1:]]
