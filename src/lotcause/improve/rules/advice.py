"""Applies rules to one state of the process, and says why."""

from lotcause.schema.names import quoted
from lotcause.schema.rules import HOLD, NO_ADVICE, RAISE, Advice, Rule, RuleSet, State, shown

_FAR = 0.5  # of the range in the log


def advise(learned: RuleSet, state: State, row: int) -> Advice:
    """A value that is missing or far outside the log matters only if a rule turns on it."""
    doubts = {name: doubt for name in learned.needed if (doubt := _doubt(learned, state, name))}
    undecided: dict[str, None] = {}
    for number, rule in enumerate(learned.rules, 1):
        if not all(c.column in doubts or c.holds(state[c.column]) for c in rule.conditions):
            continue
        if lacking := [doubts[c.column] for c in rule.conditions if c.column in doubts]:
            undecided |= dict.fromkeys(lacking)
            continue
        reason = " and ".join(_in_words(rule, state))
        if spent := _spent(learned, rule, state.get(learned.setting)):
            return Advice(row, learned.setting, HOLD, None, None, number, f"{reason}, but {spent}.")
        record = f"Operators did so {rule.support:,} times out of {rule.samples:,}."
        return Advice(
            row, learned.setting, rule.action, rule.to, rule.step, number, f"{reason}. {record}"
        )
    if undecided:
        return Advice(row, learned.setting, NO_ADVICE, None, None, None, f"{'; '.join(undecided)}.")
    known = ", ".join(f"{n} is {shown(state[n])}" for n in learned.needed if n not in doubts)
    return Advice(row, learned.setting, HOLD, None, None, None, f"no rule holds ({known}).")


def _in_words(rule: Rule, state: State) -> list[str]:
    return [
        c.in_words() if c.operator == "=" else f"{c.in_words()} (now {shown(state[c.column])})"
        for c in rule.conditions
    ]


def _doubt(learned: RuleSet, state: State, name: str) -> str | None:
    if (value := state.get(name)) is None:
        return f"{name} is missing"
    if name in learned.categories:
        seen = value in learned.categories[name]
        return None if seen else f"{name} was never {quoted(str(value))} in the log"
    if isinstance(value, str):
        return f"{name} is {quoted(value)}, which cannot be read as a number"
    low, high = learned.ranges[name]
    if low - _FAR * (high - low) <= value <= high + _FAR * (high - low):
        return None
    return f"{name} is {shown(value)}, far outside the log's {shown(low)} to {shown(high)}"


def _spent(learned: RuleSet, rule: Rule, value: float | str | None) -> str | None:
    """Why the setting cannot go where the rule would take it."""
    span = learned.ranges.get(learned.setting)
    if value is None or isinstance(value, str) != (span is None) or not rule.spent(value, span):
        return None
    limit = f", and the log has it no {'higher' if rule.action == RAISE else 'lower'}"
    return f"{learned.setting} is {shown(value)} already{limit if span else ''}"
