"""Finds the plant's parameters and qualities in a sentence, by name, alias or loose spelling.

A name is a set of meanings and perhaps a number. SPEED_3 is {speed} and 3, and so are "F3 speed",
"the third stand's speed" and "3号机架速度". Words that fit two names equally well name neither.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lotcause.ingestion.claims.prose import words as known
from lotcause.ingestion.claims.prose.numbering import Numbering
from lotcause.ingestion.claims.prose.spelling import Speller
from lotcause.ingestion.claims.prose.words import Word, is_chinese, normalised, split_words
from lotcause.schema.plant import Plant

Family = frozenset[str]
"""The meanings that several names share, which then differ in their numbers."""
Member = tuple[int | None, str]

_DOSE = known.meanings("dose")
_OF_THE_PRODUCT = {"ran", "run", "runs", "running", "out", "finished", "too", "coils", "strip"}
_LONGEST_NAME = 12  # words
_MOST_JOINERS = 4
_SURE_SLIP = 7  # letters; from here a misspelt word is trusted with nothing else to back it
_PLACE_WITHIN = 5  # words


@dataclass(frozen=True)
class Mention:
    names: tuple[str, ...]
    """Several for "F3 and F4 speed"; none when the words fit several names or another column."""
    start: int
    end: int


@dataclass(frozen=True)
class _Match:
    first: int
    last: int
    weight: tuple[int, bool, int]
    """Of matches that overlap, that with most words wins, then a whole name, then the tightest."""
    members: frozenset[Member]


@dataclass(frozen=True)
class _Text:
    words: list[Word]
    places: dict[int, int]
    slips: set[int]

    def has_place(self, at: int, within: int) -> bool:
        return not self.places.keys().isdisjoint(range(at - within, at + within + 1))


class NameFinder:
    def __init__(self, plant: Plant) -> None:
        self._qualities = {quality.name for quality in plant.qualities}
        self._numbering = Numbering(plant)
        self._exact: dict[str, set[str]] = {_letters(name): set() for name in plant.columns}
        self._members: dict[Family, set[Member]] = defaultdict(set)
        self._families: dict[str, set[Family]] = defaultdict(set)
        steps = {name: s.name for s in plant.steps for name in (*s.settings, *s.readings)}
        name_words = []
        for name, spellings in plant.spellings.items():
            for spelling in spellings:
                self._exact.setdefault(_letters(spelling), set()).add(name)
                words, number = self._numbering.of_name(spelling, steps.get(name))
                family = frozenset(word.meaning for word in words)
                self._members[family].add((number, name))
                for meaning in family:
                    self._families[meaning].add(family)
                name_words += words
        self._speller = Speller(name_words)
        self._joiners = known.JOINERS | {
            word.meaning for step in plant.steps for word in split_words(normalised(step.name))
        }

    def find(self, text: str) -> list[Mention]:
        """The mentions in normalised text, in order."""
        written = split_words(text)
        words = list(map(self._speller.respelt, written))
        slips = {at for at, word in enumerate(words) if word != written[at]}
        parsed = _Text(words, self._numbering.places(text, words), slips)
        matches = self._best_matches(parsed)
        spans = [(match.first, match.last) for match in matches]
        wanted = [any(number is not None for number, _ in match.members) for match in matches]
        numbered = self._numbering.assign(text, words, parsed.places, spans, wanted)
        mentions = []
        for match, (numbers, first, last) in zip(matches, numbered, strict=True):
            names = _choose(match.members, numbers)
            after = {word.meaning for word in words[match.last + 1 : match.last + 2]}
            is_a_thing = (after & known.THINGS) - self._families.keys()
            if not is_a_thing and (names or first < last or words[first].meaning in known.MEASURES):
                mentions.append(Mention(names, words[first].start, words[last].end))
        return mentions

    def _best_matches(self, text: _Text) -> list[_Match]:
        matches = [
            match
            for first in range(len(text.words))
            for match in (*self._exact_matches(text, first), *self._loose_matches(text, first))
        ]
        taken: set[int] = set()
        best = []
        for match in sorted(matches, key=lambda match: match.weight, reverse=True):
            if taken.isdisjoint(span := range(match.first, match.last + 1)):
                taken.update(span)
                best.append(match)
        return sorted(best, key=lambda match: match.first)

    def _exact_matches(self, text: _Text, first: int) -> Iterator[_Match]:
        words, letters = text.words, ""
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            letters += words[last].text.replace("_", "")
            names = self._exact.get(letters)
            if names is None or self._numbering.is_amount(words, last):
                continue
            if first < last or _stands_alone(words, first, is_whole=True):
                own = [at for at in range(first, last + 1) if at not in text.places]
                # "F3 and F4 speed" holds a whole name, but only a loose match reads both numbers.
                tightness = 1 if len(own) > last - first else -_LONGEST_NAME
                members = frozenset((None, name) for name in names)
                yield _Match(first, last, (len(own), True, tightness), members)

    def _loose_matches(self, text: _Text, first: int) -> Iterator[_Match]:
        families = self._families.get(text.words[first].meaning)
        if not families or first in text.places:
            return
        matched, joiners = [], 0
        for at, word in enumerate(text.words[first : first + _LONGEST_NAME], first):
            if at in text.places:
                continue
            if fitting := {family for family in families if word.meaning in family}:
                families = fitting
                matched.append(at)
                if match := self._match(text, matched, families):
                    yield match
            elif word.meaning in self._joiners and joiners < _MOST_JOINERS:
                joiners += 1
            else:
                return

    def _match(self, text: _Text, matched: list[int], families: set[Family]) -> _Match | None:
        """The match, if these words are enough to name something."""
        words = [text.words[at] for at in matched]
        said = frozenset(word.meaning for word in words)
        if is_whole := said in families:
            members = self._members[said]
        elif said <= known.WEAK or _is_a_fragment(words, families):
            return None
        else:
            # The bare name of an ingredient means how much of it went in.
            members = set().union(
                *map(self._members.__getitem__, {said | _DOSE} & families or families)
            )
            # Notes on defects say "thickness" for the quality, and spell out "bar thickness".
            members = {member for member in members if member[1] in self._qualities} or members
        is_quality = not self._qualities.isdisjoint(name for _, name in members)
        if len(matched) == 1 and not _is_enough(text, matched[0], is_whole, is_quality):
            return None
        first, last = matched[0], matched[-1]
        return _Match(first, last, (len(said), is_whole, first - last), frozenset(members))


def _letters(name: str) -> str:
    return "".join(word.text.replace("_", "") for word in split_words(normalised(name)))


def _choose(members: frozenset[Member], numbers: tuple[int, ...]) -> tuple[str, ...]:
    choices = [{name for held, name in members if held == number} for number in numbers]
    if not any(choices):
        choices = [{name for held, name in members if held is None or not numbers}]
    return tuple(name for names in choices if len(names) == 1 for name in names)


def _is_a_fragment(words: list[Word], families: set[Family]) -> bool:
    """A Chinese character is only part of a word, so it takes half of a name's to name it."""
    characters = all(len(word.text) == 1 and word.text not in known.SYNONYMS for word in words)
    return characters and 2 * len(words) < max(3, min(map(len, families)))


def _is_enough(text: _Text, at: int, is_whole: bool, is_quality: bool) -> bool:
    """Whether one word names something, where it stands."""
    word, placed = text.words[at], text.has_place(at, _PLACE_WITHIN)
    if at in text.slips and len(word.text) < _SURE_SLIP and not (is_whole and placed):
        return False
    if word.text in known.ADJECTIVES:
        beside = {other.text for other in text.words[max(at - 1, 0) : at + 2]}
        told_of_product = is_quality and bool(beside & _OF_THE_PRODUCT)
        return told_of_product or (
            placed
            and not is_quality
            and word.meaning == known.meaning("speed")
            and not is_chinese(word.text)
        )
    return text.has_place(at, 1) or _stands_alone(text.words, at, is_whole=is_whole)


def _stands_alone(words: list[Word], at: int, *, is_whole: bool) -> bool:
    """Neither word of "furnace temperature" does: together they name something else."""
    word = words[at]
    for after in words[at + 1 : at + 2]:
        if after.meaning in known.MEASURES - {word.meaning} and after.text not in known.ADJECTIVES:
            return False
    if is_whole:
        return word.text not in known.PLAIN
    return not (word.meaning in known.MEASURES and at and _qualifies(words[at - 1]))


def _qualifies(word: Word) -> bool:
    if is_chinese(word.text):
        return len(word.text) > 1 and word.meaning not in known.JOINERS
    plain = word.text in known.PLAIN or word.text in known.ASPECTS
    return word.text.isalpha() and not plain and not word.text.endswith(("ed", "ly", "al"))
