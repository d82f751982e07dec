"""States the bounds of a branch as plainly as the log allows."""

import math
from collections.abc import Sequence

from lotcause.improve.rules.examples import Feature
from lotcause.improve.rules.pruning import Cut
from lotcause.schema.rules import Comparison, Condition

_COMPARISONS: dict[int, tuple[Comparison, Comparison]] = {1: (">", ">="), -1: ("<", "<=")}


def conditions_of(cuts: Sequence[Cut], features: Sequence[Feature]) -> tuple[Condition, ...]:
    """The measurement that tells most comes first."""

    def place(cut: Cut) -> tuple[bool, float]:
        feature = features[cut.feature]
        return feature.stepped or feature.category is not None, -cut.worth

    return _merged([_condition(features[cut.feature], cut) for cut in sorted(cuts, key=place)])


def _condition(feature: Feature, cut: Cut) -> Condition:
    if feature.otherwise is not None and cut.side < 0:
        return Condition(feature.column, "=", feature.otherwise)
    if feature.category is not None:
        return Condition(feature.column, "=" if cut.side > 0 else "!=", feature.category)
    value = cut.inner if feature.stepped else roundest(*sorted((cut.inner, cut.outer)))
    return Condition(feature.column, _COMPARISONS[cut.side][value == cut.inner], value)


def _merged(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """At least 2 and at most 2 is 2, and what is one category is no other."""
    merged = [
        Condition(c.column, "=", c.value)
        if all(Condition(c.column, side, c.value) in conditions for side in (">=", "<="))
        else c
        for c in conditions
    ]
    settled = {c.column for c in merged if c.operator == "="}
    return tuple(dict.fromkeys(c for c in merged if c.operator == "=" or c.column not in settled))


def roundest(low: float, high: float) -> float:
    """The number from `low` to `high` with the fewest digits, and nearest their middle."""
    middle = float(low + high) / 2
    if low <= 0 <= high:
        return 0.0
    first = -math.ceil(math.log10(abs(middle)))
    for digits in range(first, first + 16):
        for value in (round(middle, digits), round(round(2 * middle, digits) / 2, digits + 1)):
            if low <= value <= high:
                return value
    return middle
