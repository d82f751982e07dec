"""Finds which batches, or which conditions, a sentence speaks of."""

import re
from collections import defaultdict
from dataclasses import dataclass

from lotcause.ingestion.claims.prose.words import PLAIN, SYNONYMS, normalised
from lotcause.schema.batches import BatchTable

_TOKEN = re.compile(r"[a-z\d]+(?:[-_/.][a-z\d]+)*")
_BATCH_NOUN = re.compile(
    r"(?:batch|lot|coil|heat|run|批次?号?|卷号?)(?:e?s)?\W*(?:no\W*)?(?:\S*\d(?:,| and) )*$"
)
_CLASS_NOUNS = ("grade", "product", "family", "class", "steel", "钢种", "牌号", "产品")
_LOOKED_AT = 40  # characters beside a value


@dataclass(frozen=True)
class Scope:
    batches: tuple[str, ...] = ()
    conditions: tuple[tuple[str, str], ...] = ()
    """Several values of one kind are alternatives."""

    def __bool__(self) -> bool:
        return bool(self.batches or self.conditions)


class ScopeFinder:
    def __init__(self, history: BatchTable) -> None:
        self._batches = {normalised(batch): batch for batch in history.values.index}
        self._values: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for kind in history.plant.conditions:
            for value in history.column(kind).dropna().unique():
                self._values[normalised(value)].append((kind, value))
        written = "|".join(map(re.escape, sorted(self._values, key=len, reverse=True))) or "(?!)"
        self._value = re.compile(rf"(?<![a-z\d_.-])(?:{written})(?![a-z\d_]|\.\d)")

    def take(self, text: str) -> tuple[str, Scope]:
        """The text without them, since "low-carbon" says nothing of carbon, and what they were."""
        batches, conditions = [], []

        def batch(found: re.Match[str]) -> str:
            known = self._batches.get(found.group())
            before = text[max(0, found.start() - _LOOKED_AT) : found.start()]
            if known is None or not (_is_a_code(found.group()) or _BATCH_NOUN.search(before)):
                return found.group()
            batches.append(known)
            return "batch"

        def condition(found: re.Match[str]) -> str:
            before = found.string[max(0, found.start() - _LOOKED_AT) : found.start()]
            after = found.string[found.end() : found.end() + _LOOKED_AT]
            for kind, value in self._values[found.group()]:
                nouns = "|".join([re.escape(normalised(kind)).replace("_", "[ _]"), *_CLASS_NOUNS])
                named = re.search(rf"(?:{nouns})s?\W*$", before) or re.match(
                    rf" ?(?:{nouns})", after
                )
                if named or (_is_distinct(found.group()) and len(self._values[found.group()]) == 1):
                    conditions.append((kind, value))
                    return "batch"
            return found.group()

        rest = self._value.sub(condition, _TOKEN.sub(batch, text))
        return rest, Scope(tuple(dict.fromkeys(batches)), tuple(dict.fromkeys(conditions)))


def _is_a_code(text: str) -> bool:
    return len(text) > 3 and not text.isalpha() and not re.fullmatch(r"[\d.]+", text)


def _is_distinct(value: str) -> bool:
    """Whether a condition's value is unlikely to be an ordinary word or a measurement."""
    return len(value) > 1 and not (value[0].isdigit() or value in PLAIN or value in SYNONYMS)
