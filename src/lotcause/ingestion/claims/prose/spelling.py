"""Reads misspelt and shortened words as the words of the plant's names."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lotcause.ingestion.claims.prose import words as known
from lotcause.ingestion.claims.prose.words import Word

_SHORTEST = 4  # letters; shorter words are too often one letter away from another
_TWO_SLIPS_FROM = 9  # letters


class Speller:
    def __init__(self, name_words: Iterable[Word]) -> None:
        self._targets = {word.text: word.meaning for word in name_words}
        meanings = set(self._targets.values())
        self._targets |= {
            word: meaning
            for word, meaning in known.SYNONYMS.items()
            if meaning in meanings and word not in known.ADJECTIVES
        }
        self._settled = meanings | known.JOINERS | known.meanings(" ".join(known.ASPECTS))
        self._guess = cache(self._nearest)

    def respelt(self, word: Word) -> Word:
        """The word, with the meaning of the one name's word that it misspells or shortens."""
        ordinary = word.text in known.SYNONYMS or word.text in known.PLAIN
        if ordinary or word.meaning in self._settled or len(word.text) < _SHORTEST:
            return word
        return replace(word, meaning=self._guess(word.text) or word.meaning)

    def _nearest(self, text: str) -> str | None:
        alike = [word for word in self._targets if word[0] == text[0] and len(word) >= _SHORTEST]
        most = 2 if len(text) >= _TWO_SLIPS_FROM else 1
        close = process.extract(text, alike, scorer=OSA.distance, score_cutoff=most)
        fitting = [word for word, _, _ in close] or [
            word
            for word in alike
            if word.startswith(text) or (text.startswith(word) and word not in known.SYNONYMS)
        ]
        meanings = {self._targets[word] for word in fitting}
        return meanings.pop() if len(meanings) == 1 else None
