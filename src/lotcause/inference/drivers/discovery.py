"""Finds the rules that account for a study's events, and confirms them on held-out batches.

A rule's net evidence is a log e-value, weighted by its prior. Those that are kept pass the e-BH
procedure (Wang and Ramdas, 2022), which holds down false discoveries under any dependence.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.drivers.hazards import NoisyOr, either, fit_noisy_or
from lotcause.inference.drivers.lots import BadLots, bad_lots, blended_lots, lot_columns, spells
from lotcause.inference.drivers.search import FEWEST_EVENTS, Search, cost, is_complete
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.terms import PLACE, Measure, Rule, Term, Test, without

FALSE_DISCOVERY_RATE = 0.1
CONFIRMED_AT = math.log(100)  # the likelihood ratio on held-out batches; p is then under 0.01

_MOST_RULES = 12
_FOLDS = _SPLITS = 3
_STEADY = 20_000  # batches; with so many, one split is enough
_LENIENT = -2.0  # a fold has fewer batches, and what it finds is tested afterwards
_SAME_RULE = 0.3  # Jaccard's index
_MOST_WEIGHED = 5
_BROAD = 0.6  # a rule that strikes less often than this may hide a narrower one


@dataclass(frozen=True)
class Found:
    rule: Rule
    evidence: float
    """Against its strongest rival, less the cost of the search."""
    lots: BadLots | None = None
    established: bool = False


def discover(study: Study, *, graded: bool = False) -> list[Found]:
    """`graded` says that near misses count as events."""
    found = _pruned(study, _grown(study, graded, lambda found: _bar(len(found) + 1)), graded)
    rules = [each.rule for each in found if not each.lots]

    def find_again(training: Study) -> list[Rule]:
        def bar(so_far: Sequence[Found]) -> float:
            matched = all(_match(training, rule, [f.rule for f in so_far]) for rule in rules)
            return math.inf if matched or len(so_far) > len(found) + 1 else _LENIENT

        return [each.rule for each in _grown(training, graded, bar)]

    return confirmed(study, found, find_again)


def confirmed(
    study: Study, found: Sequence[Found], find_again: Callable[[Study], list[Rule]]
) -> list[Found]:
    """One split can be unlucky, so the likelihood ratio is the mean over several."""
    gains = np.full(len(found), -np.inf)
    could_be = np.array([each.evidence + 1 > CONFIRMED_AT for each in found], bool)
    splits = _SPLITS if len(study.rows) < _STEADY else 1
    for seed in range(splits):
        if (could_be & (gains <= CONFIRMED_AT)).any():  # further splits only add
            own = _held_out(study, found, find_again, seed)
            gains = np.logaddexp(gains, own - math.log(splits))
    return [
        replace(each, established=bool(is_so))
        for each, is_so in zip(found, could_be & (gains > CONFIRMED_AT), strict=True)
    ]


def _held_out(
    study: Study, found: Sequence[Found], find_again: Callable[[Study], list[Rule]], seed: int
) -> Floats:
    """Each third of the batches is judged by what `find_again` makes of the other two."""
    held = np.zeros((len(found), len(study.rows)), bool)
    folds = np.empty(len(study.rows), np.intp)
    shuffled = np.random.default_rng(seed).permutation(len(folds))
    folds[shuffled[np.argsort(study.events[shuffled], kind="stable")]] = np.arange(len(folds))
    for fold in range(_FOLDS if any(not each.lots for each in found) else 0):
        out = folds % _FOLDS == fold
        again = find_again(training := study.part(~out))
        for own, each in zip(held, found, strict=True):
            if twin := _match(training, each.rule, again):
                own[out] = study.holds(twin)[out]
    masks = [study.holds(each.rule) for each in found]

    def beside(at: int) -> list[Mask]:
        """A narrower rule inside it is no rival."""
        return [own for own in without(masks, at) if (own & ~masks[at]).any()]

    gains = [
        each.lots.held_out if each.lots else study.evidence(each.rule, beside(at), held[at])
        for at, each in enumerate(found)
    ]
    return np.array(gains)


def is_discovery(evidence: float) -> bool:
    return evidence > _bar(1)


def _bar(count: int) -> float:
    return -math.log(FALSE_DISCOVERY_RATE * min(count, 4))


def _grown(study: Study, graded: bool, bar: Callable[[Sequence[Found]], float]) -> list[Found]:
    """Adds the best rule for as long as its evidence passes `bar`."""
    found: list[Found] = []
    for _ in range(_MOST_RULES if study.events.sum() >= FEWEST_EVENTS else 0):
        if (needed := bar(found)) == math.inf or not (best := _next(study, found, graded, needed)):
            break
        found = _settled(study, [*found, best])
    return found


def _next(study: Study, found: Sequence[Found], graded: bool, needed: float) -> Found | None:
    """Of the lots and rules that beat their rivals, the one that accounts for most."""
    masks = [study.holds(each.rule) for each in found]
    model, taken = fit_noisy_or(study.events, masks), {f.lots.name for f in found if f.lots}
    names = (name for name in lot_columns(study, model) if name not in taken)
    tried = filter(None, (bad_lots(study, name, model, graded=graded) for name in names))
    lots = max(
        (own for own in tried if own.evidence > needed and _strikes(study, own.rule)),
        key=lambda own: own.gain,
        default=None,
    )
    covered = np.any([study.events & False, *masks], axis=0)
    # Last, a narrow rule is looked for inside the broad ones.
    for aside in (covered, None)[: 2 if model.chances.min(initial=1) < _BROAD else 1]:
        proposed = _proposals(study, model, aside)
        needed = max(needed, CONFIRMED_AT) if lots and lots.are_few else needed
        if best := _best_rule(
            study, masks, proposed, needed, lots.gain if lots and lots.are_few else needed
        ):
            return best
        if lots:
            return Found(lots.rule, lots.evidence, lots)
    return None


def _proposals(study: Study, model: NoisyOr, aside: Mask | None) -> list[Rule]:
    """First come those that stand out most beside the batches' own time, class and lot."""
    risks, proposed = [model.risk], list[Rule]()
    if (background := study.background(model, lots=True)) is not None:
        risks.append(either(model.by_rules, background))
    for risk in risks:
        search = Search(study, risk, aside)
        proposed += search.proposals()
        if aside is not None:
            scored = [
                (gain - cost(study.features, rule), rule) for gain, rule in spells(study, risk)
            ]
            scored.sort(key=lambda pair: -pair[0])
            proposed += [rule for score, rule in scored[:2] if score > _LENIENT]
            proposed += blended_lots(study, risk)
    return sorted(dict.fromkeys(proposed), key=search.score, reverse=True)


def _best_rule(
    study: Study, others: Sequence[Mask], proposed: Iterable[Rule], needed: float, to_beat: float
) -> Found | None:
    before = fit_noisy_or(study.events, others)

    @cache
    def gain(*rules: Rule) -> float:
        fit = fit_noisy_or(study.events, [*others, *map(study.holds, rules)])
        paid = sum(cost(study.features, rule) for rule in rules)
        return fit.log_likelihood - before.log_likelihood - paid

    @cache
    def evidence(rule: Rule) -> float:
        return study.evidence(rule, others) - cost(study.features, rule)

    best = None
    for rule in [own for own in proposed if _strikes(study, own) and gain(own) > to_beat][
        :_MOST_WEIGHED
    ]:
        if gain(rule) <= needed:
            continue
        # Two causes that each suffice can pass for one rule, until they are tried apart.
        parts = _parts(study, rule, before)
        if len(parts) > 1 and gain(*parts) > gain(rule):
            rule = max(parts, key=gain)
        # A term may only mark a time or a lot, or keep out another rule's batches.
        while evidence(rule) > _LENIENT:
            shorter = (without(rule, place) for place in range(len(rule)))
            simpler = [
                own for own in shorter if is_complete(study, own) and gain(own) > evidence(rule)
            ]
            if (simplest := max([rule, *simpler], key=evidence)) is rule:
                break
            rule = simplest
        if evidence(rule) > needed:
            best, needed = Found(rule, evidence(rule)), evidence(rule)
    return best


def _strikes(study: Study, rule: Rule) -> bool:
    held = study.holds(rule)
    return bool(study.events[held].sum() > study.least_rate * held.sum())


def _parts(study: Study, rule: Rule, model: NoisyOr) -> list[Rule]:
    """For each of its numbers, the best rule on that alone, outside those of the others."""
    terms = [term for term in rule if term.test in ("above", "below") and term.measure != PLACE]
    parts: list[Rule] = []
    for term in terms:
        columns, operator = term.measure.columns, term.measure.operator
        turned: Test = "below" if term.test == "above" else "above"
        parts += [
            (Term(Measure((name,)), turned if place and operator != "*" else term.test),)
            for place, name in enumerate(columns if operator else ())
        ] or [(term,)]
    if len(parts) < 2:
        return []
    masks = [study.events & False for _ in parts]
    for place in [*range(len(parts))] * 2:
        aside = np.any([model.by_rules > 0, *without(masks, place)], axis=0)
        parts[place] = Search(study, model.risk, aside).tuned(parts[place])
        masks[place] = study.holds(parts[place])
    return parts


def _settled(study: Study, found: list[Found]) -> list[Found]:
    """Earlier rules, reshaped now that the last accounts for some of their events."""
    masks = [study.holds(each.rule) for each in found]

    def worth(rule: Rule, others: Sequence[Mask]) -> float:
        return study.evidence(rule, others) - cost(study.features, rule)

    for place in reversed(range(len(found) - 1)):
        each, others = found[place], without(masks, place)
        shared = np.count_nonzero(masks[place] & masks[-1] & study.events)
        if each.lots or not shared or any(term.measure == PLACE for term in each.rule):
            continue
        model = fit_noisy_or(study.events, others)
        reshaped = Search(study, model.risk, model.by_rules > 0).improved(each.rule)
        tried = {rule: worth(rule, others) for rule in (each.rule, reshaped)}
        rule = max(tried, key=tried.__getitem__)
        found[place], masks[place] = Found(rule, tried[rule]), study.holds(rule)
        if tried[rule] < _LENIENT:
            del found[place], masks[place]
    return found


def _pruned(study: Study, found: list[Found], graded: bool) -> list[Found]:
    """Each weighed beside all the others, and without those that then fall short."""
    while len(found) > 1:
        masks, weighed = [study.holds(each.rule) for each in found], []
        for place, each in enumerate(found):
            others = without(masks, place)
            if each.lots:
                model = fit_noisy_or(study.events, others)
                lots = bad_lots(study, each.lots.name, model, graded=graded)
                weighed.append(
                    Found(lots.rule, lots.evidence, lots) if lots else Found((), -math.inf)
                )
            else:
                evidence = study.evidence(each.rule, others) - cost(study.features, each.rule)
                weighed.append(Found(each.rule, evidence))
        weakest = min(weighed, key=lambda each: each.evidence)
        if weakest.evidence > _bar(len(found)):
            return weighed
        found = [each for each in weighed if each is not weakest]
    return [each for each in found if is_discovery(each.evidence)]


def _match(study: Study, rule: Rule, others: Sequence[Rule]) -> Rule | None:
    """The one of `others` that says most nearly the same, if any does."""
    held = study.holds(rule)

    def overlap(other: Rule) -> float:
        theirs = study.holds(other)
        both, one = held & theirs & study.events, (held | theirs) & study.events
        return int(both.sum()) / max(int(one.sum()), 1)

    best = max(others, key=overlap, default=None)
    return best if best and overlap(best) >= _SAME_RULE else None
