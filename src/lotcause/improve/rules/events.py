"""A log in order of time, with the events in which an operator changed the setting."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.improve.rules.moves import Moves, find_moves, find_switches, noise_band, spikes
from lotcause.improve.rules.products import changeovers, recognise_products
from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.schema.names import counted, listing, quoted
from lotcause.schema.rules import LOWER, RAISE, SWITCH, Rule

MOST_CATEGORIES = 20

_DIGITS = 9  # significant ones; beyond them lies the rounding of whatever wrote the log
_GAP_INTERVALS = 5  # times the 90th centile, so that irregular sampling is no gap in logging


@dataclass(frozen=True)
class Events:
    setting: str
    states: pd.DataFrame
    """Indexed by time. Text is categorical."""
    joined: Mask
    """Whether each sample but the last leads on to the next, with no gap or changeover."""
    moves: Moves
    kinds: Indices
    """Of each event: its place in `actions`, from 1."""
    actions: Sequence[tuple[str, str | None]]
    sizes: Floats
    timed: Mask
    """Whether the sample just before each event is there to learn from."""
    noise: float
    notes: Sequence[str]

    def label(self, rule: Rule) -> int:
        return self.actions.index((rule.action, rule.to)) + 1


def find_events(
    log: pd.DataFrame,
    setting: str,
    *,
    gap: int = 1,
    noise: float | None = None,
    products: Sequence[str] = (),
    likely_products: Collection[str] = (),
) -> Events:
    """`log` is indexed by time, as dates or numbers, and has a value of the setting somewhere."""
    states, notes = _in_order(log, setting), []
    if left_out := len(log) - len(states):
        notes.append(
            f"Left out {counted(left_out, 'row')} that repeated others, or had no time or setting."
        )
    joined, complete = _continuity(states.index)
    if breaks := int((~joined).sum()):
        notes.append(f"The log has {counted(breaks, 'gap')}. A change across one is not counted.")
    numeric = states[setting].dtype != "category"
    if not numeric and (count := states[setting].nunique()) > MOST_CATEGORIES:
        raise InputError(
            f"{quoted(setting)} holds {count:,} different words. A setting is a number, or one of "
            f"at most {MOST_CATEGORIES} categories."
        )
    values = (states[setting] if numeric else states[setting].cat.codes).to_numpy(float, copy=True)
    values = values.round(_DIGITS - int(np.log10(np.median(np.abs(values)) or 1)))
    band = noise if noise is not None else noise_band(values) if numeric else 0
    if noise is None and len(odd := spikes(values, band)):
        values[odd] = values[odd - 1]
        notes.append(f"Took {counted(len(odd), 'spike')} of a single sample for noise.")
    if noise is None and band:
        notes.append(f"Took changes of up to {band:.2g} for noise.")
    moves = find_moves(values, joined, band, gap) if numeric else find_switches(values, joined)

    products = products or recognise_products(states, setting, moves, likely_products)
    changing, set_up = changeovers(states[list(products)], moves)
    if set_up.any():
        notes.append(
            f"Took {counted(int(set_up.sum()), 'move')} at a change of {listing(products)} for "
            "the set-up of a new product."
        )
    moves, joined = moves.chosen(~set_up), joined & ~changing

    sizes = values[moves.after] - values[moves.before]
    actions: list[tuple[str, str | None]] = [(RAISE, None), (LOWER, None)]
    kinds = 1 + (sizes < 0)
    if not numeric:
        actions = [(SWITCH, level) for level in states[setting].cat.categories]
        kinds = 1 + values[moves.after].astype(int)
    timed = complete[moves.before]
    return Events(setting, states, joined, moves, kinds, actions, abs(sizes), timed, band, notes)


def _in_order(log: pd.DataFrame, setting: str) -> pd.DataFrame:
    """A column that is mostly blank was logged only when it changed, and so is carried forward."""
    states = log[log.index.notna()]
    if states.index.is_monotonic_decreasing and not states.index.is_monotonic_increasing:
        states = states[::-1]  # newest first, also among the samples of one second
    states = states.sort_index(kind="stable")
    if 0 < states.index.duplicated().mean() <= 0.5:  # exports that overlap
        states = states[~pd.util.hash_pandas_object(states).duplicated().to_numpy()]
    for name in states.columns[states.isna().mean() > 0.5]:
        states[name] = states[name].ffill()
    states = states.dropna(subset=setting)
    return states.astype(dict.fromkeys(states.select_dtypes(exclude="number"), "category"))


def _continuity(times: pd.Index) -> tuple[Mask, Mask]:
    """After each sample: whether logging went on, and whether no sample at all is missing."""
    intervals = np.diff(times.to_numpy()).astype(float)
    if not len(passed := intervals[intervals > 0]):
        return intervals == 0, intervals == 0
    usual, long = np.quantile(passed, [0.5, 0.9], method="lower")
    regular = np.isclose(passed, usual, rtol=0.2).mean() > 0.5
    return intervals <= _GAP_INTERVALS * long, (intervals < 1.5 * usual) | ~regular
