"""A rule in the plant's own names and units."""

import numpy as np
import pandas as pd

from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.terms import PLACE, Level, Measure, Rule, Term
from lotcause.schema.names import counted

_MOST_NAMED = 6
_SIGNS = {"*": "\u00d7", "/": "/", "-": "-"}


def describe(features: Features, rule: Rule) -> str:
    by_measure: dict[Measure, list[Term]] = {}
    for term in sorted(rule, key=lambda term: _place(features, term)):
        by_measure.setdefault(term.measure, []).append(term)
    period = by_measure.pop(PLACE, [])
    text = " and ".join(_tested(features, terms) for terms in by_measure.values())
    if not period:
        return text
    rows, tests = np.flatnonzero(features.holds(rule)), {term.test for term in period}
    first, last = moment(features, rows[0]), moment(features, rows[-1])
    if len(tests) == 2:
        return f"{text} from {first} to {last}"
    return f"{text} since {first}" if "above" in tests else f"{text} until {last}"


def title(features: Features, measure: Measure) -> str:
    """For an axis."""
    if measure == PLACE:
        return "When made"
    less = f", less the {measure.less}" if measure.less else ""
    unit = f" ({unit.strip()})" if (unit := _unit(features, measure)) else ""
    return f"{_subject(measure)}{less}{_earlier(measure)}{unit}"


def moment(features: Features, row: int) -> str:
    """When a batch was made, by the plant's clocks; or else which batch it was."""
    history, plant = features.history, features.history.plant
    if not plant.time or pd.isna(time := history.column(plant.time).iloc[row]):
        return f"batch {history.values.index[row]}"
    local = time.tz_localize("UTC").tz_convert(plant.timezone or "UTC")
    return f"{local:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def written(value: Level) -> str:
    return value if isinstance(value, str) else f"{value + 0.0:.12g}"


def _place(features: Features, term: Term) -> int:
    """Parameters in the order of the process, and then conditions."""
    causes = features.history.plant.causes
    named = [causes.index(name) for name in term.measure.columns if name in causes]
    return min(named, default=len(causes))


def _tested(features: Features, terms: list[Term]) -> str:
    term, measure = terms[0], terms[0].measure
    subject, unit = _subject(measure), _unit(features, measure)

    def cut(value: float) -> str:
        if measure.less:
            return f"{measure.less} {'-' if value < 0 else '+'} {written(abs(value))}"
        return written(value)

    if term.test == "blank":
        return f"{subject} is blank"
    if term.test == "among":
        return f"{subject} {_among(features, terms)}"
    lows, highs = ([t.cut for t in terms if t.test == side] for side in ("above", "below"))
    if lows and highs:
        test = f"is between {cut(max(lows))} and {cut(min(highs))}"
    else:
        test = f"> {cut(max(lows))}" if lows else f"< {cut(min(highs))}"
    return f"{subject} {test}{unit}{_earlier(measure)}"


def _among(features: Features, terms: list[Term]) -> str:
    factor = features.factor(terms[0].measure.columns[0])
    chosen = list(terms[0].levels)
    others = sorted(set(factor.levels).difference(chosen), key=str)
    if len(others) < len(chosen) and not factor.blends:
        return f"is not {_either(others)}"
    many = len(factor.levels) > FEW_LEVELS
    return f"is {_either(chosen if many and len(chosen) > _MOST_NAMED else sorted(chosen))}"


def _either(levels: list[Level]) -> str:
    names = [written(level) for level in levels[:_MOST_NAMED]]
    if len(levels) > _MOST_NAMED:
        names.append(f"{len(levels) - _MOST_NAMED:,} more")
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _subject(measure: Measure) -> str:
    return f" {_SIGNS.get(measure.operator)} ".join(measure.columns)


def _earlier(measure: Measure) -> str:
    return f", {counted(measure.lag, 'batch')} earlier" if measure.lag else ""


def _unit(features: Features, measure: Measure) -> str:
    units = [features.history.plant.all_units.get(name) for name in measure.columns]
    if measure.as_levels or not all(units):
        return ""
    if measure.operator in ("*", "/"):
        return f" {units[0]}{'·' if measure.operator == '*' else '/'}{units[1]}"
    return f" {units[0]}" if len(set(units)) == 1 else ""
