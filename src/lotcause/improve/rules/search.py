"""The grid search over the size of the tree and the operators' reaction time."""

from functools import cache

import numpy as np

from lotcause.improve.rules.examples import Examples, Labeller
from lotcause.improve.rules.scores import chance_f1
from lotcause.improve.rules.tree import SIZES, Tree
from lotcause.inference.arrays import Floats, Indices
from lotcause.learn.folds import FOLDS
from lotcause.schema.rules import Reaction

_SEARCHED = 1_200  # examples of each kind
_MOST_FEATURES = 12
_EXACT_DELAYS = 5  # up to here, every delay is tried, and also as a fixed one
_LONGER_DELAYS = 5
_HARDLY_EVER = 0.02
WORTHWHILE = 0.01  # of F1, for an allowance that makes scoring more lenient
_PERFECT = 1 - WORTHWHILE


class Search:
    """Whatever it returns for some blocks that are `unseen` owes nothing to them."""

    def __init__(self, labeller: Labeller) -> None:
        self._labeller, self._kinds = labeller, len(labeller.events.actions)
        # Longer allowances would leave too little of the log to score.
        self._limit = len(labeller.blocks) // len(labeller.events.kinds) // 3
        self._examples = cache(lambda reaction: labeller.examples(reaction, _SEARCHED))
        self._tree, self.features = cache(self._grow), cache(self._screen)

    def best(self, unseen: frozenset[int]) -> tuple[Reaction, int]:
        """The strictest reaction and the smallest tree that do about as well as any."""
        skills = cache(lambda reaction: self._skills(reaction, unseen))
        chosen = Reaction()
        for reaction in self.reactions(unseen):
            if _best(skills(chosen)).mean() >= _PERFECT:
                break
            chosen = reaction if _beats(skills(reaction), skills(chosen)) else chosen
        means = skills(chosen).mean(axis=0)
        return chosen, SIZES[np.argmax(means >= means.max() - WORTHWHILE / 4)]

    def reactions(self, unseen: frozenset[int]) -> list[Reaction]:
        """The strictest first. Operators wait for as long as they hardly ever act sooner."""
        blocks = self._labeller.blocks[self._labeller.events.moves.before[1:]]
        holds = self._labeller.holds[~np.isin(blocks, list(unseen))]
        settling = min(int(np.quantile(holds, _HARDLY_EVER)), self._limit * 3 // 2)
        longer = np.geomspace(_EXACT_DELAYS, max(self._limit, 1), _LONGER_DELAYS + 1)
        delays = sorted({*range(_EXACT_DELAYS), *longer.round().astype(int).tolist()})
        return [
            Reaction(shortest, delay, settling)
            for delay in delays
            for shortest in sorted({0, delay * (delay <= _EXACT_DELAYS)}, reverse=True)
            if delay <= self._limit
        ]

    def _skills(self, reaction: Reaction, unseen: frozenset[int]) -> Floats:
        """How far F1 is from chance towards 1, for each block held out and each size."""
        examples = self._examples(reaction)
        tallies = [
            self._tree(reaction, unseen | {block}).tallies(
                examples.chosen(examples.blocks == block)
            )
            for block in range(FOLDS)
            if block not in unseen
        ]
        right, advised, events, samples = np.moveaxis(np.array(tallies), -1, 0)
        chance = chance_f1(events, samples)
        return (2 * right / np.maximum(advised + events, 1) - chance) / np.maximum(1 - chance, 1e-9)

    def _grow(self, reaction: Reaction, unseen: frozenset[int]) -> Tree:
        return Tree(self._examples(reaction).outside(unseen), self.features(unseen), self._kinds)

    def _screen(self, unseen: frozenset[int]) -> Indices:
        """In a wide log, the features that trees lean on, whether operators are prompt or slow."""
        everything = np.arange(len(self._labeller.features))
        if len(everything) <= _MOST_FEATURES:
            return everything
        sets: list[Examples] = [self._examples(Reaction(0, n)) for n in (0, self._limit // 2)]
        use = sum(Tree(s.outside(unseen), everything, self._kinds).importances() for s in sets)
        return np.sort(np.argsort(-use, kind="stable")[:_MOST_FEATURES])


def _best(skills: Floats) -> Floats:
    """In each block, for the best size."""
    return skills[:, skills.mean(axis=0).argmax()]


def _beats(skills: Floats, stricter: Floats) -> bool:
    """By more than the blocks' standard error, and by enough to matter."""
    gains = _best(skills) - _best(stricter)
    return bool(gains.mean() > WORTHWHILE + gains.std(ddof=1) / np.sqrt(len(gains)))
