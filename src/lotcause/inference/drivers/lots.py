"""Finds bad lots among many, and tools that were bad for a while.

Lots are a random effect with two levels: a share of them fail at a raised rate, and the rest at the
base rate. All three are averaged over, so two failures of two count when lots are seen to differ,
and not otherwise.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers.features import FEW_LEVELS, Factor
from lotcause.inference.drivers.hazards import (
    NoisyOr,
    either,
    overdispersion,
    relative_risks,
    scan_statistic,
)
from lotcause.inference.drivers.rivals import RATES, group_likelihoods, marginal_in_order
from lotcause.inference.drivers.search import FEWEST_EVENTS
from lotcause.inference.drivers.study import BUNCHED, Study
from lotcause.inference.drivers.terms import PLACE, Level, Measure, Rule, Term

_SHARES_BAD = np.array([0.001, 0.003, 0.008, 0.02, 0.035, 0.06, 0.1, 0.17, 0.27, 0.4])
_OF_THE_CLEAN_RATE = np.array([1.0, 0.8, 0.6, 0.4, 0.2, 0.1, 0.03])
_LARGE_LOTS = np.array([0.3, 0.5, 0.7, 0.85])  # of the overall rate: no large lot is clean
_RAISED = 2.0  # times the base rate, at the least
_NUMBERS_AS_NAMES = {"names": 0.0, "whole numbers": 1.0}  # what it costs to take them for lots
_MOSTLY_BLENDED, _MOST_BLENDED = 0.3, 200
_MOST_TRIED = 4
_BAD, _SUSPECT = 0.4, 0.05
_FEW_BAD = 0.17
_SPELL_CHANCES = (0.12, 0.45, 0.9)
_LEVELS_SCANNED = 4
_ALONE = 0.85


@dataclass(frozen=True)
class BadLots:
    name: str
    blame: dict[Level, float]
    """For each bad lot, the chance that it brought about an event of its own."""
    gain: float
    """The log Bayes factor against all lots being alike, less the cost of trying many columns."""
    evidence: float
    """The same against the strongest rival."""
    held_out: float
    """The gain in log likelihood when each batch is foretold from the others of its lot."""
    are_few: bool
    """If not, lots differ all round, and something about them may be the cause."""
    suspected: dict[Level, float] = field(default_factory=dict)
    """As `blame`, for the lots that may be bad, though more likely they are not."""

    @property
    def rule(self) -> Rule:
        return (Term(Measure((self.name,), as_levels=True), "among", levels=tuple(self.blame)),)


def lot_columns(study: Study, model: NoisyOr) -> list[str]:
    """The factors of many levels in which the events that `model` leaves bunch most."""
    features, risk = study.features, model.risk
    named = (name for name in study.lots if features.factor(name).kind in _NUMBERS_AS_NAMES)
    names = [name for name in named if name in study.suspects]
    scores = {name: overdispersion(study.events, risk, study.groups(name))[0] for name in names}
    names.sort(key=lambda n: -scores[n] / (1 + 0.05 * _NUMBERS_AS_NAMES[features.factor(n).kind]))
    return [name for name in names if scores[name] > BUNCHED][:_MOST_TRIED]


def bad_lots(study: Study, name: str, model: NoisyOr, *, graded: bool = False) -> BadLots | None:
    """`graded` says that near misses count as events, so that a good batch clears its lot."""
    factor = study.features.factor(name)
    codes = factor.codes[study.rows]
    single = (codes >= 0) & ~np.isin(codes, list(factor.blends))
    events, by_rules = study.events[single], model.by_rules[single]
    if events.sum() < FEWEST_EVENTS:
        return None
    present, lots = np.unique(codes[single], return_inverse=True)
    own = events * model.base / model.risk[single]
    exposure = relative_risks(own, np.full(len(own), own.mean()), study.classes[single])
    exposure = exposure.clip(0.05)
    clean = np.bincount(lots, own)[lots] - own < 0.5
    overall = float(np.clip(own.sum() / (1 - by_rules).sum(), RATES[0] / 100, 0.9))
    at_most = min((own[clean].sum() + 0.5) / (clean.sum() + 1), overall)
    bases = np.append(at_most * _OF_THE_CLEAN_RATE[: 2 if graded else None], overall * _LARGE_LOTS)
    rates = np.concatenate([bases, RATES, [overall]])
    table = group_likelihoods(events, by_rules, lots, rates, exposure)
    pairs = [
        (low, high)
        for low in range(len(bases))
        for high in range(len(bases), len(rates) - 1)
        if rates[high] / (1 - rates[high]) >= _RAISED * rates[low] and rates[high] > overall
    ]
    marginal, blame, best = _two_levels(table, rates, np.array(pairs))
    rivals = [table.sum(axis=0).max() - 1]
    orders = [np.arange(len(lots))] if comes_in_runs(study, lots) else []
    if factor.kind == "whole numbers":  # a measurement acts alike at neighbouring values
        orders.append(np.argsort(np.array(factor.levels)[codes[single]], kind="stable"))
    if marginal > rivals[0]:
        grid = np.append(RATES, [overall, rates[best[0]]])
        rivals += [marginal_in_order(events[o], by_rules[o], grid, exposure[o]) for o in orders]
    bad = [lot for lot in np.argsort(-blame, kind="stable") if blame[lot] > _BAD]
    struck = np.bincount(lots, events) * (np.bincount(lots) > 1)
    tried = math.log(sum(len(f.levels) > FEW_LEVELS for f in study.features.factors.values()))
    alone = group_likelihoods(events, by_rules, np.arange(len(lots)), rates[[*best[:2]]], exposure)
    others = table[:, best[:2]][lots] - alone + np.log([1 - best[2], best[2]])
    foretold = np.logaddexp(*(others + alone).T) - np.logaddexp(*others.T)
    found = BadLots(
        name,
        {factor.levels[present[lot]]: float(blame[lot]) for lot in bad if struck[lot]},
        gain=float(marginal - rivals[0]) - tried - _NUMBERS_AS_NAMES[factor.kind],
        evidence=float(marginal - max(rivals)) - tried - _NUMBERS_AS_NAMES[factor.kind],
        held_out=float(foretold.sum() - rivals[0] - 1),
        are_few=best[2] <= _FEW_BAD,
        suspected={
            factor.levels[present[lot]]: float(blame[lot])
            for lot in np.flatnonzero((struck > 0) & (blame > _SUSPECT) & (blame <= _BAD))
        },
    )
    return found if found.blame else None


def _two_levels(
    table: Floats, rates: Floats, pairs: Indices
) -> tuple[float, Floats, tuple[int, int, float]]:
    """The log marginal likelihood, each lot's blame, and the likeliest two rates and share."""
    # Small lots repeat a few patterns many times over.
    patterns, of_lot, repeats = np.unique(
        table.round(1) if len(table) > 2000 else table,
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    exact = table.sum(axis=0)
    fits = np.empty((len(pairs), len(_SHARES_BAD)))
    prior_odds = np.log(_SHARES_BAD / (1 - _SHARES_BAD))

    def log_odds(pair: Indices) -> Floats:
        return (patterns[:, pair[1]] - patterns[:, pair[0]])[:, None] + prior_odds

    for fit, pair in zip(fits, pairs, strict=True):
        fit[:] = exact[pair[0]] + len(table) * np.log1p(-_SHARES_BAD)
        fit += repeats @ np.logaddexp(0, log_odds(pair))
    weights = np.exp(fits - fits.max())
    blame = np.zeros(len(patterns))
    for weight, pair in zip(weights / weights.sum(), pairs, strict=True):
        if weight.sum() > 1e-4:
            is_bad = np.exp(-np.logaddexp(0, -log_odds(pair))) @ weight
            blame += is_bad * (1 - rates[pair[0]] / rates[pair[1]])
    pair, share = np.unravel_index(fits.argmax(), fits.shape)
    best = (int(pairs[pair][0]), int(pairs[pair][1]), float(_SHARES_BAD[share]))
    return float(fits.max() + np.log(weights.mean())), blame[of_lot], best


def comes_in_runs(study: Study, lots: Indices) -> bool:
    """Whether the batches of a lot lie close together in time."""
    places = np.arange(len(lots)) / len(lots)
    sizes = np.bincount(lots)
    within = ((places - (np.bincount(lots, places) / sizes)[lots]) ** 2).sum()
    scattered = within / max(len(lots) - len(sizes), 1) > 0.7 * places.var()
    return study.is_ordered and (not scattered or bool(np.mean(lots[1:] == lots[:-1]) > 0.3))


def blended_lots(study: Study, risk: Floats) -> Iterator[Rule]:
    """Where many batches have several lots, the worst are taken in turn, with their batches."""
    for name, factor in study.features.factors.items():
        if name not in study.suspects or not factor.blends:
            continue
        counts = _by_level(study, name, risk)
        if counts[0, list(factor.blends)].sum() < _MOSTLY_BLENDED * counts[0].sum():
            continue
        uses = [
            (code, lot)
            for code, own in enumerate(factor.levels)
            for lot in factor.blends.get(code, [own])
        ]
        codes, (lots, names) = (
            np.array([code for code, _ in uses]),
            pd.factorize(pd.Index([lot for _, lot in uses])),
        )
        bad: list[Level] = []
        while len(bad) < _MOST_BLENDED:
            totals = [np.bincount(lots, own[codes]) for own in counts]
            scores = scan_statistic(totals, counts.sum(axis=1))
            if scores[worst := int(scores.argmax())] < math.log(len(names)):
                break
            bad.append(names[worst])
            counts[:, codes[lots == worst]] = 0
        if bad:
            yield (Term(Measure((name,), as_levels=True), "among", levels=tuple(bad)),)


def spells(study: Study, risk: Floats) -> Iterator[tuple[float, Rule]]:
    """For the worst levels of each factor, the stretch of time in which they did most harm."""
    for name, factor in study.features.factors.items() if study.is_ordered else ():
        if name in study.suspects and factor.kind != "lot property":
            counts = _by_level(study, name, risk)
            excess = np.where(counts[1] >= FEWEST_EVENTS, _excess(counts), 0)
            for code in np.argsort(-excess, kind="stable")[:_LEVELS_SCANNED].tolist():
                if excess[code] > 1:
                    yield _worst_spell(study, risk, name, factor, code)


def _by_level(study: Study, name: str, risk: Floats) -> Floats:
    size, groups = len(study.features.factor(name).levels) + 1, study.groups(name)
    return np.array([np.bincount(groups, own, size)[1:] for own in (None, study.events, risk)])


def _excess(counts: Floats) -> Floats:
    return (counts[1] - counts[2]) / np.sqrt(counts[2] + 1)


def _worst_spell(
    study: Study, risk: Floats, name: str, factor: Factor, code: int
) -> tuple[float, Rule]:
    """By the largest sum over a run of log likelihood ratios."""
    own: Mask = factor.codes[study.rows] == code
    events, risk, rows = study.events[own], risk[own], study.rows[own]
    spells = []
    for chance in _SPELL_CHANCES:
        gains = np.where(events, np.log(either(risk, chance) / risk), math.log1p(-chance))
        sums = np.append(0, gains.cumsum())
        end = int((sums - np.minimum.accumulate(sums)).argmax())
        start = int(sums[: end + 1].argmin())
        spells.append((float(sums[end] - sums[start]), start, end))
    gain, start, end = max(spells)
    rule = [Term(Measure((name,), as_levels=True), "among", levels=(factor.levels[code],))]
    rule += [Term(PLACE, "above", rows[start] - 0.5)] if start else []
    rule += [Term(PLACE, "below", rows[end - 1] + 0.5)] if end < len(rows) else []
    # With no other levels in use beside it, the spell is only a time.
    during = np.searchsorted(study.rows, rows[[start, end - 1]])
    is_alone = end - start > _ALONE * (np.ptp(during) + 1)
    return gain if len(rule) > 1 and not is_alone else -math.inf, tuple(rule)
