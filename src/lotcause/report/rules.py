"""Operator rules and advice, as sentences, tables and records."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from lotcause.report.wording import number
from lotcause.schema.names import counted
from lotcause.schema.ontology.rules import SCORES
from lotcause.schema.rows import Rows
from lotcause.schema.rules import HOLD, NO_ADVICE, Advice, RuleSet, Score


def describe_events(learned: RuleSet) -> str:
    return (
        f"Operators changed {learned.setting} {counted(learned.events, 'time')} in the "
        f"{counted(learned.samples, 'sample')} of {learned.log}."
    )


def describe_scoring(learned: RuleSet) -> list[str]:
    """What the scores stand on."""
    if not learned.scores:
        return []
    shortest, longest, settling = learned.reaction
    lines = [f"Scores are from held-out blocks of time. Chance has an F1 of {learned.chance:.2f}."]
    if longest:
        delay = f"{'' if shortest else 'up to '}{counted(longest, 'sample')}"
        lines.append(f"Operators take {delay} to react, so advice that early counts as right.")
    if settling:
        lines.append(
            f"After a change they wait at least {counted(settling, 'sample')}, which are not "
            "scored. Wait as long before you follow the same advice again."
        )
    return lines


def score_text(score: Score) -> tuple[str, str]:
    """The value and its interval. Rounding never makes a score perfect."""
    value, low, high = (f"{part if part == 1 else min(part, 0.999):.3f}" for part in score)
    return value, f"{low} to {high}"


def score_rows(learned: RuleSet) -> Rows:
    scores = [(name.capitalize(), *score_text(score)) for name, score in learned.scores.items()]
    return Rows(("Score", "Value", "95% interval"), scores)


def rule_rows(learned: RuleSet) -> Rows:
    """For people."""
    rows = [
        (place, rule.in_words(learned.setting), rule.support, rule.samples, rule.step)
        for place, rule in enumerate(learned.rules, 1)
    ]
    return Rows(("No.", "Rule", "Support", "Held in", "Usual step"), rows)


def rule_records(learned: RuleSet) -> Rows:
    """For programs."""
    names = ("action", "to", "support", "samples", "precision", "step")
    rows = [
        (
            place,
            rule.in_words(learned.setting),
            *(getattr(rule, name) for name in names),
            [asdict(condition) for condition in rule.conditions],
        )
        for place, rule in enumerate(learned.rules, 1)
    ]
    return Rows(("rule", "text", *names, "conditions"), rows)


def rules_record(learned: RuleSet) -> dict[str, Any]:
    scores = learned.scores
    return {
        **{name: getattr(learned, name) for name in ("setting", "samples", "events")},
        **{name: scores[name].value if scores else None for name in SCORES},
        "intervals": {name: [score.low, score.high] for name, score in scores.items()},
        "chance_f1": learned.chance,
        "reaction": learned.reaction._asdict(),
        "rules": list(rule_records(learned)),
        "refusal": learned.refusal,
        "notes": list(learned.notes),
    }


def advice_rows(advice: Iterable[Advice]) -> Rows:
    return Rows.of(Advice, advice)


def describe_advice(advice: Advice) -> str:
    if advice.action == NO_ADVICE:
        return f"No advice on {advice.setting}: {advice.reason}"
    how = "" if advice.step is None else f" by about {number(advice.step)}"
    how = how if advice.to is None else f" to {advice.to}"
    why = "" if advice.action == HOLD or advice.rule is None else f" (rule {advice.rule})"
    return f"{advice.action.title()} {advice.setting}{how}{why}: {advice.reason}"
