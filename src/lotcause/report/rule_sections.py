"""Operator rules and advice, as sections of a page."""

from collections.abc import Sequence

from lotcause.report.figures import BLUE, ORANGE, Figure, axis, level, named_axis
from lotcause.report.page import Headline, Note, Section, Tone
from lotcause.report.rules import (
    describe_advice,
    describe_events,
    describe_scoring,
    rule_rows,
    score_text,
)
from lotcause.schema.rules import HOLD, NO_ADVICE, Advice, Rule, RuleSet, shown

_MOST_DRAWN = 6
_TONES: dict[str, Tone] = {HOLD: "good", NO_ADVICE: "plain"}


def rules_section(learned: RuleSet) -> Section:
    headlines = [Headline("Events", f"{learned.events:,}")]
    for name, score in learned.scores.items():
        headlines.append(Headline(name.capitalize(), *score_text(score)))
    drawn = sorted(enumerate(learned.rules, 1), key=lambda pair: -pair[1].support)[:_MOST_DRAWN]
    context = {
        "headlines": headlines,
        "refusal": learned.refusal,
        "rules": rule_rows(learned),
        "about": " ".join([describe_events(learned), *learned.notes, *describe_scoring(learned)]),
        "profiles": [_profile(place, rule) for place, rule in sorted(drawn) if rule.profile],
        "timeline": _timeline(learned),
    }
    return Section(f"When operators change {learned.setting}", "operator_rules.html", context)


def advice_section(advice: Sequence[Advice]) -> Section:
    notes = (Note(describe_advice(one), _TONES.get(one.action, "warning")) for one in advice)
    return Section.of("Advice", *notes)


def _profile(place: int, rule: Rule) -> Figure:
    first, (values, shares) = rule.conditions[0], zip(*rule.profile, strict=True)
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": values,
        "y": shares,
        "line": {"color": BLUE},
        "hovertemplate": "%{x}: %{y:.0%}<extra></extra>",
    }
    layout = {
        "xaxis": axis(first.column),
        "yaxis": axis(f"Chose to {rule.action}", tickformat=".0%", range=[-0.05, 1.05]),
        "shapes": [level(first.value, shown(first.value), upright=True)],
        "margin": {"t": 24},
    }
    description = f"How often operators acted on either side of the point where {first.in_words()}."
    return Figure(description, [line], layout, f"Rule {place}: {first.in_words()}", 220)


def _timeline(learned: RuleSet) -> Figure:
    times, values, events, clock = learned.excerpt
    upright = axis(learned.setting)
    if levels := sorted({value for value in values if isinstance(value, str)}):
        values, upright = tuple(levels.index(str(value)) for value in values), named_axis(levels)
    line = {
        "name": learned.setting,
        "x": times,
        "y": values,
        "line": {"color": BLUE, "shape": "hv"},
    }
    marks = {
        "name": "Just before an event",
        "mode": "markers",
        "x": [times[place] for place in events],
        "y": [values[place] for place in events],
        "marker": {"color": ORANGE, "size": 8},
    }
    return Figure(
        f"{learned.setting} over time, with its first {len(events)} events marked.",
        [{"type": "scatter", "mode": "lines", **line}, {"type": "scatter", **marks}],
        {"xaxis": axis(clock), "yaxis": upright},
        "The start of the log",
        260,
    )
