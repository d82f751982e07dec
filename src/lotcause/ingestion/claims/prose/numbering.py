"""Finds which stand, zone or station is meant: "F3", "stand 3", "the third stand", "3号机架"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lotcause.ingestion.claims.prose import glossary
from lotcause.ingestion.claims.prose.words import Word, normalised, split_words
from lotcause.schema.plant import Plant

_COUNTED = {
    word: number
    for words in (glossary.ORDINALS.split(), glossary.NUMBERS.split(), glossary.CHINESE_NUMBERS)
    for number, word in enumerate(words, 1)
}
_ORDINALS = "|".join(glossary.ORDINALS.split())
_NUMBER = rf"\d\d?|{'|'.join(_COUNTED)}"
_THROUGH = re.compile("[-\u2013~至到]| to | through ")
_AND = rf"\s*(?:,? and|,? n?or|[,&/、和与及或]|{_THROUGH.pattern})\s*"
_UNITS, _LIST_WORDS = set(glossary.UNITS.split()), set(glossary.BETWEEN_PLACES.split())
_BEFORE_PLACE = set(glossary.BEFORE_PLACE.split())
_LONGEST_GAP = 5  # words between a name and its number


class Numbering:
    def __init__(self, plant: Plant) -> None:
        steps = [split_words(normalised(step.name)) for step in plant.steps]
        numbered = [words for words in steps if len(words) == 2 and words[1].text.isdecimal()]
        self._last = max((int(words[1].text) for words in numbered), default=0)
        names = [split_words(normalised(name))[:3] for name in plant.parameters]
        # The Z of Z2_TEMP is a place too, though no step is named so.
        numbered += [
            w for w in names if len(w) == 3 and len(w[0].text) == 1 and w[1].text.isdecimal()
        ]
        prefixes = {words[0].text for words in numbered}
        nouns = sorted({*glossary.PLACES.split(), *prefixes}, key=len, reverse=True)
        noun = "|".join(map(re.escape, nouns))
        ordinal = rf"(?:{_ORDINALS}|last|final|\d\d?(?:st|nd|rd|th))"
        number = rf"(?:\d\d?|(?<=[ _第-])(?<!no )(?<!number )(?:{_NUMBER}))(?![a-z\d]|\.\d)"
        forms = (
            # the third and fourth stands
            rf"(?<![a-z]){ordinal}(?:{_AND}(?:the )?{ordinal})*"
            rf"[ -](?:finishing )?(?:{noun})s?\b(?! ?\d)",
            # stands 3 and 4
            rf"(?<![a-z])(?:{noun})s {number}(?:{_AND}{number})*",
            # F3, F3/4, stand no. 3, 第三机架
            rf"(?:(?<![a-z])(?:{noun})\.?[ _-]?#?|#|第){number}(?:[/、&-]{number})*"
            r"(?:号?机架|架|道次| stand\b)?",
            # 3号机架
            rf"(?<![a-z\d.])(?:{_NUMBER}|末|最后一?个?)(?:{_AND}(?:{_NUMBER}))*"
            " ?(?:[号#] ?(?:机架)?|机架|架|区|段|道次)",
        )
        self._place = re.compile("|".join(forms))

    def of_name(self, spelling: str, step: str | None) -> tuple[list[Word], int | None]:
        """A name's words without its number, and the number: its own, or else its step's."""
        text = normalised(spelling)
        words = [word for word in split_words(text) if word.text[0].isalnum()]
        places = self.places(text, words)
        digits = [at for at, word in enumerate(words) if word.text.isdecimal()]
        if not places and len(digits) == 1:
            places = {digits[0]: int(words[digits[0]].text)}
        rest = [word for at, word in enumerate(words) if at not in places]
        if not places and step:
            places = self.places(normalised(step), split_words(normalised(step)))
        return rest or words, max(places.values(), default=None)

    def places(self, text: str, words: Sequence[Word]) -> dict[int, int]:
        """For each word that is part of a place, the number that it says, or 0."""
        places = {}
        for found in self._place.finditer(text):
            for at, word in enumerate(words):
                if found.start() <= word.start < found.end():
                    places[at] = self._number(word.text)
        return places

    def is_amount(self, words: Sequence[Word], at: int) -> bool:
        """Whether a number has a unit, as in "speed 3 % low"."""
        return words[at].text.isdecimal() and at + 1 < len(words) and words[at + 1].text in _UNITS

    def assign(
        self,
        text: str,
        words: Sequence[Word],
        places: dict[int, int],
        spans: Sequence[tuple[int, int]],
        wanted: Sequence[bool],
    ) -> list[tuple[tuple[int, ...], int, int]]:
        """The numbers of each span of words that wants one, and the span widened to hold them."""
        inside = {at for first, last in spans for at in range(first, last + 1)}
        free = {at: number for at, number in places.items() if at not in inside}
        assigned: list[tuple[tuple[int, ...], int, int]] = []
        for (first, last), wants in zip(spans, wanted, strict=True):
            own = [at for at in range(first, last + 1) if at in places]
            if wants and not own:
                own = _run(words, free, inside, first, -1, {"s", "的", "stand", "机架"})
                own = own or _run(words, free, inside, last, 1, _BEFORE_PLACE)
                own = own or _run(words, free, inside, first, -1, None)
            numbers = _numbers(text, [(words[at], places[at]) for at in sorted(own) if places[at]])
            follows = last + 1 < len(words) and words[last + 1].text.isdecimal()
            if wants and not own and follows and not self.is_amount(words, last + 1):
                numbers, own = (int(words[last + 1].text[:9]),), [last + 1]
            elif wants and not own and first and words[first - 1].text in _ORDINALS.split("|"):
                numbers, own = (_COUNTED[words[first - 1].text],), [first - 1]
            for at in own:
                free.pop(at, None)
            assigned.append((numbers, min([first, *own]), max([last, *own])))
        return _share(words, places, assigned, wanted)

    def _number(self, text: str) -> int:
        if text in ("last", "final", "末", "最"):
            return self._last
        return int(text) if text.isdecimal() else _COUNTED.get(text, 0)


def _numbers(text: str, said: Sequence[tuple[Word, int]]) -> tuple[int, ...]:
    """With those between the ends of a range such as "F1-F3"."""
    numbers = [number for _, number in said]
    for (first, low), (last, high) in pairwise(said):
        if _THROUGH.search(text, first.end, last.start):
            numbers += range(low + 1, high)
    return tuple(sorted(numbers))


def _run(
    words: Sequence[Word],
    free: dict[int, int],
    inside: set[int],
    edge: int,
    step: int,
    between: set[str] | None,
) -> list[int]:
    """The words of the list of places that starts within `between` words of `edge`.

    With None, any two plain words may stand between: "F3 interstand cooling water".
    """
    at = edge + step
    run: list[int] = []
    for _ in range(2 if between is None else _LONGEST_GAP):
        if at in free or at in inside or not 0 <= at < len(words):
            break
        text = words[at].text
        if text in between if between else text.isalpha() and text not in _LIST_WORDS:
            at += step
    while at in free:
        group = []
        while at in free:
            group.append(at)
            at += step
        # In "speed on F3 and F4 tension", F4 belongs to the tension.
        if run and step > 0 and at in inside:
            break
        run += group
        while 0 <= at < len(words) and at not in free and words[at].text in _LIST_WORDS:
            at += step
    return run


def _share(
    words: Sequence[Word],
    places: dict[int, int],
    assigned: list[tuple[tuple[int, ...], int, int]],
    wanted: Sequence[bool],
) -> list[tuple[tuple[int, ...], int, int]]:
    """Number those left without: "F3 speed and tension", "At F3 we found the speed too high"."""
    said = {number for number in places.values() if number}
    shared = list(assigned)
    for index, (numbers, first, last) in enumerate(assigned):
        if numbers or not wanted[index]:
            continue
        neighbours = [(shared[index - 1], shared[index - 1][2], first)] if index else []
        neighbours += [(after, last, after[1]) for after in assigned[index + 1 : index + 2]]
        listed = [
            other[0]
            for other, end, start in neighbours
            if other[0] and all(word.text in _LIST_WORDS for word in words[end + 1 : start])
        ]
        shared[index] = (listed[0] if listed else tuple(said) * (len(said) == 1), first, last)
    return shared
