"""From events to rules, scored on blocks of time that neither the tree nor its search has seen."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from lotcause.improve.rules.conditions import conditions_of
from lotcause.improve.rules.events import Events
from lotcause.improve.rules.evidence import excerpt, holds_in, seen_in, span_of, with_evidence
from lotcause.improve.rules.examples import NOTHING, UNCLEAR, Labeller
from lotcause.improve.rules.pruning import Pruner
from lotcause.improve.rules.scores import chance_f1, f1_of, score
from lotcause.improve.rules.search import WORTHWHILE, Search
from lotcause.improve.rules.tree import FEWEST_IN_A_LEAF, Tree
from lotcause.inference.arrays import Indices
from lotcause.learn.folds import FOLDS
from lotcause.schema.names import counted
from lotcause.schema.rules import Reaction, Rule, RuleSet

FEWEST_EVENTS = FOLDS * FEWEST_IN_A_LEAF
_MARGIN = 0.1  # by which the low end of F1's interval must clear chance, to be worth acting on
_FITTED = 20_000  # examples of each kind
_GROWINGS = 3
_MOSTLY_RIGHT = 0.5  # F1 on the events that were left, below which they are taken for whims

log = logging.getLogger("lotcause")


def learn_rules(events: Events, source: str) -> RuleSet:
    count, states = len(events.kinds), events.states
    found = RuleSet(
        events.setting, source, len(states), count, excerpt(events), tuple(events.notes)
    )
    if (usable := int(events.timed.sum())) < FEWEST_EVENTS:
        which = "" if usable == count else " with a sample just before"
        refusal = (
            f"Too few events: {counted(usable, 'change')}{which}, and it takes {FEWEST_EVENTS}."
        )
        return replace(found, refusal=refusal)
    labeller = Labeller(events)
    if not labeller.features:
        return replace(found, refusal="No column of the log describes the state of the process.")
    search = Search(labeller)
    labels, advice = _held_out(labeller, search)
    scores = score(labels, advice)
    chance = float(chance_f1((labels > NOTHING).sum(), np.array(len(labels))))
    found = replace(found, scores=scores, chance=chance)
    if scores["f1"].low > chance + _MARGIN:
        reaction, rules = _fit(labeller, search, frozenset())
        if supported := with_evidence(rules, labeller, reaction):
            return seen_in(replace(found, reaction=reaction, rules=supported), events)
    refusal = "No rule clearly beats chance. Operators may go by something that is not logged."
    return replace(found, refusal=refusal)


def _held_out(labeller: Labeller, search: Search) -> tuple[Indices, Indices]:
    """What was done and what was advised, wherever both are clear."""
    pairs = []
    for block in range(FOLDS):
        log.info("Validating on block %d of %d", block + 1, FOLDS)
        reaction, rules = _fit(labeller, search, frozenset({block}))
        pair = np.array([labeller.labels(reaction), _advised(rules, labeller.events)])
        pairs.append(pair[:, labeller.blocks == block])
    both = np.hstack(pairs)
    labels, advice = both[:, (both != UNCLEAR).all(axis=0)]
    return labels, advice


def _fit(labeller: Labeller, search: Search, unseen: frozenset[int]) -> tuple[Reaction, list[Rule]]:
    """The search is noisy, so its reaction time is cut to what the rules turn out to need."""
    reaction, size = search.best(unseen)
    seen = ~np.isin(labeller.blocks, list(unseen))
    grown = cache(partial(_grow, labeller, search.features(unseen), unseen, size))
    advice = {r: _advised(grown(r), labeller.events)[seen] for r in {Reaction(), reaction}}
    f1 = {
        tried: max(f1_of(labeller.labels(tried)[seen], given) for given in advice.values())
        for waiting in search.reactions(unseen)
        for tried in (waiting._replace(settling=0), waiting)
        if tried.longest <= reaction.longest
    }
    needed = next(tried for tried in f1 if f1[tried] >= max(f1.values()) - WORTHWHILE)
    return needed, grown(needed)


def _grow(
    labeller: Labeller, features: Indices, unseen: frozenset[int], size: int, reaction: Reaction
) -> list[Rule]:
    """A greedy tree can spend all its leaves on some events, so it is grown again on the rest."""
    examples = labeller.examples(reaction, _FITTED).outside(unseen)
    actions = labeller.events.actions
    branches, f1 = Tree(examples, features, len(actions)).branches(size)
    pruner = Pruner(examples, features, f1)
    for _ in range(_GROWINGS):
        pruner.add(branches)
        if ((rest := pruner.uncovered()).labels > NOTHING).sum() < FEWEST_IN_A_LEAF:
            break
        branches, f1 = Tree(rest, features, len(actions)).branches(size)
        if f1 < _MOSTLY_RIGHT:
            break
    return [
        Rule(*actions[label - 1], conditions_of(cuts, labeller.features))
        for label, cuts in sorted(pruner.kept(), key=lambda branch: branch[0])
    ]


def _advised(rules: Sequence[Rule], events: Events) -> Indices:
    """As `advise` would: the first rule that holds, and UNCLEAR where a blank leaves that open."""
    advice, setting = np.full(len(events.states), NOTHING), events.states[events.setting]
    span = span_of(events, events.setting)
    for rule in reversed(rules):
        holds, might = holds_in(rule, events.states)
        advice[might & (advice == NOTHING)] = UNCLEAR
        advice[holds] = np.where(rule.spent(setting[holds], span), NOTHING, events.label(rule))
    return advice
