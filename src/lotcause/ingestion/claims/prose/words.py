"""Cuts text into words, and gives each the meaning that it shares with its synonyms."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from lotcause.ingestion.claims.prose import glossary

HAN = "\u3400-\u9fff"
_HAN = re.compile(f"[{HAN}]")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_TYPED = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\ue000\ue001\u200b\xad")


@dataclass(frozen=True)
class Word:
    text: str
    meaning: str
    start: int
    end: int


def normalised(text: str) -> str:
    return _CAMEL.sub(" ", unicodedata.normalize("NFKC", text).translate(_TYPED)).casefold()


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The same for a word's plural and its -ing, -ed and -er forms. It need not be a word."""
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w\w[^su])s$", "", word)
    word = re.sub(r"(?<=\w\w\w)(ing|(?<!e)ed|e)$", "", word)
    word = re.sub(r"(?<=\w{4})er$", "", word)
    return re.sub(r"(?<=\w\w)([^\Ws\d])\1$", r"\1", word)


_GROUPS = [line.split() for line in glossary.SYNONYMS.replace("\n ", " ").strip().splitlines()]
SYNONYMS = {word: stem(group[0]) for group in _GROUPS for word in group}
_BY_STEM = {stem(word): shared for word, shared in SYNONYMS.items()}


def meaning(word: str) -> str:
    return SYNONYMS.get(word) or _BY_STEM.get(stem(word), stem(word))


def meanings(words: str) -> frozenset[str]:
    return frozenset(map(meaning, words.split()))


MEASURES, WEAK = meanings(glossary.MEASURES), meanings(glossary.WEAK)
JOINERS, THINGS = meanings(glossary.JOINERS), meanings(glossary.THINGS)
PLAIN, ASPECTS = frozenset(glossary.PLAIN.split()), frozenset(glossary.ASPECTS.split())
ADJECTIVES = frozenset(glossary.ADJECTIVES.split())


def _longest_first(words: Iterable[str]) -> str:
    return "|".join(sorted(set(words), key=lambda word: (-len(word), word)))


_LISTED = [*SYNONYMS, *f"{glossary.PLACES} {glossary.JOINERS} {glossary.THINGS}".split()]
_PHRASES = _longest_first(word.replace("_", "[ _-]") for word in SYNONYMS if "_" in word)
_WORD = re.compile(
    # Chinese has no spaces: a listed term is one word, and so is any other character.
    rf"(?:{_PHRASES})(?![a-z])|[no]2\b|{_longest_first(filter(is_chinese, _LISTED))}|[{HAN}]"
    rf"|\d+(?:\.\d+)?|[^\W\d_{HAN}]+|[^\s_'-]"
)


def split_words(text: str) -> list[Word]:
    """The words, numbers and punctuation of normalised text. `_` and `-` only separate."""
    return [
        Word(word := re.sub("[ -]", "_", found.group()), meaning(word), *found.span())
        for found in _WORD.finditer(text)
    ]
