"""What a log has to show for its rules: their support, their ranges, and something to draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lotcause.improve.rules.events import Events
from lotcause.improve.rules.examples import UNCLEAR, Labeller
from lotcause.inference.arrays import Mask
from lotcause.schema.rules import SWITCH, Condition, Excerpt, Reaction, Rule, RuleSet

_BINS_A_SIDE = 10
_EVENTS_DRAWN = 20
_POINTS_DRAWN = 400
_WILD = 1e-4  # the share of values at each end that may be a sensor's fault


def holds_in(rule: Rule, states: pd.DataFrame) -> tuple[Mask, Mask]:
    """Where it holds, and where no value that is there rules it out."""
    holds, might = np.ones((2, len(states)), bool)
    for condition in rule.conditions:
        values = states[condition.column]
        met, blank = condition.holds(values).to_numpy(), values.isna().to_numpy()
        holds &= met & ~blank
        might &= met | blank
    return holds, might


def with_evidence(
    rules: Sequence[Rule], labeller: Labeller, reaction: Reaction
) -> tuple[Rule, ...]:
    events, labels = labeller.events, labeller.labels(reaction)
    clear, triggers, shown = labels != UNCLEAR, labeller.triggers(reaction), []
    for rule in rules:
        holds, done = holds_in(rule, events.states)[0] & clear, labels == events.label(rule)
        if not len(sizes := events.sizes[(holds & done)[triggers]]):
            continue
        first, *others = rule.conditions
        others = [other for other in others if other.column != first.column]
        rows = holds_in(replace(rule, conditions=tuple(others)), events.states)[0] & clear
        shown.append(
            replace(
                rule,
                support=len(sizes),
                samples=int(holds.sum()),
                step=None if rule.action == SWITCH else float(f"{np.median(sizes):.2g}"),
                profile=_profile(first, events.states[first.column][rows], done[rows]),
            )
        )
    return tuple(shown)


def _profile(
    condition: Condition, column: pd.Series, done: Mask
) -> tuple[tuple[float, float], ...]:
    """Bins of equal counts, of which none straddles the threshold."""
    if isinstance(condition.value, str):
        return ()
    samples = pd.DataFrame({"value": column.to_numpy(), "done": done}).dropna()
    side = condition.holds(samples["value"])
    ranks = samples.groupby(side)["value"].rank(pct=True)
    # The bins are finest beside the threshold, where the story is.
    near = ranks.where(samples["value"] > condition.value, 1 - ranks)
    bins = samples.groupby([side, np.ceil(np.sqrt(near) * _BINS_A_SIDE).clip(1)])
    points = bins.agg({"value": "median", "done": "mean"})
    return tuple((value, share) for value, share in sorted(points.to_numpy().tolist()))


def seen_in(found: RuleSet, events: Events) -> RuleSet:
    """With the ranges and categories that its advice can vouch for."""
    ranges, categories = {}, {}
    for name in dict.fromkeys([found.setting, *found.needed]):
        if span := span_of(events, name):
            ranges[name] = span
        else:
            categories[name] = tuple(events.states[name].cat.categories)
    return replace(found, ranges=ranges, categories=categories)


def span_of(events: Events, name: str) -> tuple[float, float] | None:
    """The setting's is without its noise, so that a value at either end is known to be there."""
    if (column := events.states[name]).dtype == "category":
        return None
    low, high = column.quantile([_WILD, 1 - _WILD], interpolation="nearest")
    noise = min(events.noise, (high - low) / 3) if name == events.setting else 0
    return float(low + noise), float(high - noise)


def excerpt(events: Events) -> Excerpt:
    """The start of the log, as far as its first events."""
    before, after = (ends[:_EVENTS_DRAWN] for ends in events.moves)
    last = after[-1] if len(after) == _EVENTS_DRAWN else len(events.states) - 1
    rows = np.unique([*np.linspace(0, last, _POINTS_DRAWN).astype(int), *before, *after])
    drawn = events.states[events.setting].iloc[rows]
    times = drawn.index.astype(str if isinstance(drawn.index, pd.DatetimeIndex) else float)
    places = tuple(np.searchsorted(rows, before).tolist())
    return Excerpt(tuple(times), tuple(drawn), places, str(drawn.index.name or "Row"))
