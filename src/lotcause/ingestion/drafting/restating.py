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


def drop_restated(
    columns: Columns, qualities: Mapping[str, pd.Series], classes: pd.Series, document: Document
) -> None:
    """Takes the qualities out of `columns`, with the other results and any copies of them."""
    results = dict(qualities)
    for name in _trailing(columns, qualities):
        results[name] = columns[name].values
        document.leave_out(name, "as further results, since they follow the quality in its file")
    restated, close = {}, []
    for name, column in columns.items():
        if name in results and column.elsewhere:
            restated[column.elsewhere] = name
        for result, values in results.items() if name not in results else ():
            likeness = _likeness(column.values, values, classes)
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


def _likeness(column: pd.Series, result: pd.Series, classes: pd.Series) -> float:
    """1 for a copy, in any unit or wording."""
    if not (column.index.is_unique and result.index.is_unique):
        return 0.0
    both = pd.concat([column, result], axis="columns", keys=["a", "b"]).dropna()[:_MOST_COMPARED]
    a, b, kinds = both["a"], both["b"], {value_type(column), value_type(result)}
    if len(both) < _FEWEST_COMPARED or a.nunique() < 2 or b.nunique() < 2 or "time" in kinds:
        return 0.0
    if kinds != {"number"}:
        return float(len(both.drop_duplicates()) == a.nunique() == b.nunique() < len(both) / 2)
    usual = b.value_counts().index[0]  # two columns of mostly zeros are no copies
    if np.isclose(a, b, rtol=1e-3, atol=0)[(a != usual) | (b != usual)].mean() >= _ALL_BUT_EQUAL:
        return 1.0
    # Among like batches, since much else differs from one product to the next.
    within = both - both.groupby(classes.reindex(both.index).fillna("")).transform("mean")
    return abs(float(within["a"].corr(within["b"]))) if within.std().gt(0).all() else 0.0


def _drop_copies(columns: Columns, classes: pd.Series, document: Document) -> None:
    """Results that two systems both export show as the same numbers under two names."""
    numbers = {n: c.values for n, c in columns.items() if value_type(c.values) == "number"}
    table = pd.DataFrame(numbers)
    fullest = table.loc[table.count(axis="columns").nlargest(_FEWEST_COMPARED).index]
    alike: dict[bytes, list[str]] = defaultdict(list)
    copies = {}
    for name, values in numbers.items():
        earlier = alike[fullest[name].to_numpy().tobytes()]
        same = (n for n in earlier[:_MOST_TRAILING] if _likeness(values, numbers[n], classes) == 1)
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
