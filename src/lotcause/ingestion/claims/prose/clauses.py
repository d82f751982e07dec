"""Cuts a sentence into clauses, and tells how each value in one is said to have stood."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lotcause.ingestion.claims.prose import grammar, moods, states
from lotcause.ingestion.claims.prose.cues import CUE

_HARD = 3
_REST_OF_LIST = re.compile(r"^(?:\W*(?:and|or|[和与及、])?\s*(?:the )?[PQ])+")
_ARTICLES = re.compile(r"(?:\b(?:the|in|of|final|product|strip|batch|coil|average)\s+|的)*$")
_LAST_WORD = re.compile(r"(?:too )?[a-z-]+\s*$|\w{1,2}$")
_NEXT_PHRASE = re.compile(r",|\b(?:and|when|after|with|since)\b")
_NEAR = 40  # characters


@dataclass(frozen=True)
class Named:
    """A parameter or a quality in a sentence."""

    names: tuple[str, ...]
    written: str
    """The words used in place of the name's own, such as "wet" or "over gauge"."""
    at: int


@dataclass(frozen=True)
class Clause:
    text: str
    """In lower case, with P for each parameter and Q for each quality."""
    opener: str
    """The mark or the word that parts it from the clause before."""
    named: tuple[Named, ...]

    @cached_property
    def causes(self) -> tuple[Named, ...]:
        return tuple(named for named in self.named if self.text[named.at] == "P")

    @cached_property
    def qualities(self) -> tuple[Named, ...]:
        return tuple(named for named in self.named if self.text[named.at] == "Q")

    @cached_property
    def cues(self) -> list[re.Match[str]]:
        return list(CUE.finditer(self.text))

    @property
    def spells_out(self) -> bool:
        """Whether it comes after a colon, a dash or "namely"."""
        return bool(grammar.SPELLS_OUT.search(f" {self.opener} "))

    def around(self, named: Named) -> tuple[str, str]:
        """The words before and after a name, as far as the next name or cue."""
        start = max([0, *(cue.end() for cue in self.cues if cue.end() <= named.at)])
        end = min([len(self.text), *(cue.start() for cue in self.cues if cue.start() > named.at)])
        # What is said after a list is said of all in it.
        after = _REST_OF_LIST.sub("", self.text[named.at + 1 : end])
        return re.split("[PQ,]", self.text[start : named.at])[-1], re.split("[PQ]", after)[0]

    def is_normal(self, named: Named) -> bool:
        after = self.around(named)[1]
        normal = states.NORMAL.search(after[:_NEAR])
        between = after[: normal.start()] if normal else ""
        return bool(normal) and not (
            states.YARDSTICK.search(between) or states.DEVIATES.search(between)
        )

    def deviates(self, named: Named, *, by_fault: bool = False) -> bool:
        said = " ".join((named.written, *self.around(named)))
        said = states.CHANGED.sub("", said) if by_fault else said
        return bool(states.DEVIATES.search(said)) and not self.is_normal(named)

    def is_a_defect(self, quality: Named) -> bool:
        """Whether a quality is told of as being off, and not just named."""
        trouble = states.TROUBLE.search(" ".join(self.around(quality))) and not self.is_normal(
            quality
        )
        return bool(trouble or self.deviates(quality) or self.direction(quality))

    def direction(self, quality: Named) -> str | None:
        """`high` or `low`, if the clause says which way a quality was off."""
        before = _LAST_WORD.search(_ARTICLES.sub("", self.text[: quality.at][-_NEAR:]))
        after = _NEXT_PHRASE.split(self.around(quality)[1])[0]
        said = (quality.written, before[0] if before else "", after)
        return next(filter(None, map(direction, said)), None)


def direction(words: str) -> str | None:
    up, down = states.UP.search(words), states.DOWN.search(words)
    if up and down:
        return (
            None if grammar.LIST_WORD.search(words) else ("high", "low")[down.start() < up.start()]
        )
    return "high" if up else "low" if down else None


def split_clauses(text: str, named: Sequence[Named]) -> list[Clause]:
    """Cut at every comma and "and", then join again the pieces that are only items of a list."""
    breaks = list(grammar.BREAK.finditer(text))
    starts, ends = [0, *(b.end() for b in breaks)], [*(b.start() for b in breaks), len(text)]
    strengths = [_HARD, *map(_strength, breaks), _HARD]
    listed = [_is_list_item(text[start:end]) for start, end in zip(starts, ends, strict=True)]
    spans: list[list[int]] = []
    waiting = False  # for the verb of a list of subjects
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        before, after = strengths[index], strengths[index + 1]
        last = strengths.index(_HARD, index + 1)
        # An item goes with the side that it is the less parted from.
        back = listed[index] and before < _HARD and (before <= after or all(listed[index:last]))
        if waiting or back:
            spans[-1][1] = end
        else:
            spans.append([start, end, index])
        waiting = listed[index] and after < _HARD and (waiting or not back)
        waiting = waiting and not grammar.OPENS_ASIDE.search(text[start:end])
    return [
        Clause(
            text[start:end],
            breaks[index - 1].group().strip() if index else "",
            tuple(replace(n, at=n.at - start) for n in named if start <= n.at < end),
        )
        for start, end, index in spans
        if text[start:end].strip()
    ]


def _strength(mark: re.Match[str]) -> int:
    """From 0 for "and", through a comma and ", and", to a semicolon."""
    said = mark.group().strip()
    return _HARD if mark["hard"] else 0 if said == "and" else 1 if len(said) <= 1 else 2


def _is_list_item(piece: str) -> bool:
    if "Q" in piece and ("P" in piece or states.DEVIATES.search(piece.partition("Q")[2])):
        return False
    normal = states.NORMAL.search(piece)
    said = CUE.search(piece) or grammar.VERB.search(piece) or moods.is_unsettled(piece)
    return not (said or (normal and "P" not in piece[normal.end() :]))
