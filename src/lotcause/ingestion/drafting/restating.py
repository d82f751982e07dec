"""Finds columns that only say again what came out. Such a column would top every diagnosis."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from lotcause.ingestion.drafting.document import Document
from lotcause.ingestion.drafting.keys import Columns
from lotcause.schema.batches import value_type
from lotcause.schema.names import listing, quoted

_FEWEST_COMPARED = 10
_MOST_COMPARED = 2_000
_ALL_BUT_EQUAL = 0.95  # copies differ where one export was corrected or rounded
_RESTATES = 0.9999
_SUSPICIOUS = 0.98
_MOST_TRAILING = 10
_ROUNDING = 1e-9


def drop_restated(
    columns: Columns, qualities: Mapping[str, pd.Series], classes: pd.Series, document: Document
) -> None:
    """Takes the qualities out of `columns`, with the other results and any copies of them."""
    results = dict(qualities)
    for name in _trailing(columns, qualities):
        results[name] = columns[name].values
        document.leave_out(name, "as further results, since they follow the quality in its file")
    restated, close = {}, []
    yardsticks = {name: _Yardstick(values, classes) for name, values in results.items()}
    for name, column in columns.items():
        if name in results and column.elsewhere:
            restated[column.elsewhere] = name
        for result, yardstick in yardsticks.items() if name not in results else ():
            likeness = yardstick.likeness(column.values)
            if likeness >= _RESTATES:
                restated[name] = result
            elif likeness >= _SUSPICIOUS and result in qualities:
                close.append(name)
    for name in (*results, *restated):
        columns.pop(name, None)
    if restated:
        pairs = ", ".join(f"{quoted(name)} (as {quoted(of)})" for name, of in restated.items())
        document.warnings.append(f"Left out, since they restate the outcome: {pairs}.")
    if close := [name for name in dict.fromkeys(close) if name in columns]:
        document.warnings.append(
            f"These follow a quality very closely, and may restate it: {listing(close, 20)}. "
            "Take any that is measured with or after it out of the steps."
        )
    _drop_copies(columns, classes, document)


def _trailing(columns: Columns, qualities: Mapping[str, pd.Series]) -> list[str]:
    """The few numbers that stand between a quality and the end of its file."""
    found = []
    for quality in (name for name in qualities if name in columns):
        own = [name for name in columns if columns[name].survey is columns[quality].survey]
        after = own[own.index(quality) + 1 :]
        if len(after) <= min(_MOST_TRAILING, len(own) / 4):
            found += [name for name in after if value_type(columns[name].values) == "number"]
    return [name for name in dict.fromkeys(found) if name not in qualities]


class _Yardstick:
    """Some of a result's values, to hold other columns against."""

    def __init__(self, result: pd.Series, classes: pd.Series) -> None:
        known = result.dropna()[: None if result.index.is_unique else 0]
        self._known = known[:: len(known) // _MOST_COMPARED + 1]
        self._values, self._kind = self._known.to_numpy(), value_type(result)
        self._classes = classes.reindex(self._known.index).factorize(use_na_sentinel=False)[0]

    def likeness(self, column: pd.Series) -> float:
        """1 for a copy, in any unit or wording."""
        if not column.index.is_unique or "time" in (kinds := {value_type(column), self._kind}):
            return 0.0
        both = pd.notna(given := column.reindex(self._known.index).to_numpy())
        a, b = given[both], self._values[both]
        if len(a) < _FEWEST_COMPARED or (a == a[0]).all() or (b == b[0]).all():
            return 0.0
        if kinds != {"number"}:
            pairs = set(zip(a, b, strict=True))
            return float(len(pairs) == len(set(a)) == len(set(b)) < len(a) / 2)
        levels, counts = np.unique(b, return_counts=True)
        usual = levels[counts.argmax()]  # two columns of mostly zeros are no copies
        telling = (a != usual) | (b != usual)
        if np.isclose(a, b, rtol=1e-3, atol=0)[telling].mean() >= _ALL_BUT_EQUAL:
            return 1.0
        # Among like batches, since much else differs from one product to the next.
        classes = self._classes[both]
        sizes = np.bincount(classes).clip(1)
        x, y = (v - (np.bincount(classes, v) / sizes)[classes] for v in (a - a[0], b - b[0]))
        if min(x.std() / a.std(), y.std() / b.std()) < _ROUNDING:
            return 0.0
        return abs(float(np.corrcoef(x, y)[0, 1]))


def _drop_copies(columns: Columns, classes: pd.Series, document: Document) -> None:
    """Results that two systems both export show as the same numbers under two names."""
    numbers = {n: c.values for n, c in columns.items() if value_type(c.values) == "number"}
    table = pd.DataFrame(numbers)
    fullest = table.loc[table.count(axis="columns").nlargest(_FEWEST_COMPARED).index]
    alike: dict[bytes, list[str]] = defaultdict(list)
    copies = {}
    for name, values in numbers.items():
        earlier = alike[fullest[name].to_numpy().tobytes()]
        yardsticks = ((n, _Yardstick(numbers[n], classes)) for n in earlier[:_MOST_TRAILING])
        same = (n for n, yardstick in yardsticks if yardstick.likeness(values) == 1)
        if first := next(same, None):
            copies[name] = first
            del columns[name]
        elif elsewhere := columns[name].elsewhere:
            copies[elsewhere] = name
        earlier.append(name)
    if copies:
        document.warnings.append(
            f"Left out {listing(list(copies))}, which restate {listing(list(copies.values()))}. "
            "If those are results, they are no causes either: take them out of the steps."
        )
