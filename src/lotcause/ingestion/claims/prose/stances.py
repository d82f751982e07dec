"""Reads which parameters a clause blames, and which it clears."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lotcause.ingestion.claims.prose import cues, grammar, states
from lotcause.ingestion.claims.prose.clauses import Clause, Named
from lotcause.schema.claims import Stance

_OF = re.compile(
    r"\s*(?:of|for|on|behind|in|to)\b(.*?)(?=\b(?:is|was|are|were|to be|as|lies|lay)\b|$)"
)
_TAKEN_AS = re.compile(r"\b(?:it|this|that|them) (?:as|to be) (?:\w+ ){0,3}$")


@dataclass(frozen=True)
class Said:
    stance: Stance
    cause: Named | None
    """None when the clause names no cause: it may speak of the last one, or announce the next."""
    effect: str = ""
    """The words that say what was caused, which may be something other than a quality."""
    borrows: bool = False
    """Whether the clause has no subject of its own, as in "and was ruled out"."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.cause.names if self.cause else ()


def read_cues(clause: Clause) -> list[Said]:
    """What the clause says in so many words."""
    if cleared := [cue for cue in clause.cues if cue.lastgroup == "clears"]:
        # In "Q is due to P regardless of P", what was said before stands.
        first = cleared[0]
        earlier = [cue for cue in clause.cues if cue.end() <= first.start()]
        blamed = [
            said
            for cue in earlier
            if "P" in clause.text[first.end() :]
            for said in _blamed(clause, cue)
            if said.cause
        ]
        return [*blamed, *_cleared(clause, first, only_after=bool(blamed))]
    said = [found for cue in clause.cues for found in _blamed(clause, cue)]
    return [found for found in said if found.cause] or sorted(said, key=lambda s: not s.borrows)[:1]


def read_verb(clause: Clause) -> list[Said]:
    """What it says by a verb that no list foresaw: "P is killing the Q"."""
    verbs = (verb for verb in cues.ACTS.finditer(clause.text) if not cues.INERT.fullmatch(verb[0]))
    if verb := next(verbs, None):
        return each(clause, _subjects(clause, 0, verb.start()), _stance(clause, verb))
    return []


def subjects(clause: Clause) -> list[Said]:
    """What "this" or "which" would mean next: not the symptoms that it says they led to."""
    end = next((cue.start() for cue in clause.cues if cue.lastgroup == "leads"), len(clause.text))
    return list(_contrasted(clause, _subjects(clause, 0, end) or clause.causes, "supports", ""))


def each(clause: Clause, causes: Sequence[Named], stance: Stance, effect: str = "") -> list[Said]:
    """The causes, each with its own stance. One that is said to be normal is not blamed."""
    return [
        said
        for said in _contrasted(clause, causes, stance, effect)
        if said.stance == "refutes" or not (said.cause and clause.is_normal(said.cause))
    ]


def _contrasted(
    clause: Clause, causes: Sequence[Named], stance: Stance, effect: str
) -> Iterator[Said]:
    """A "not" or a "but" turns the stance round for the rest of a list."""
    current = stance
    for named in causes:
        gap = re.split("[PQ]", clause.text[: named.at])[-1]
        gap = gap[max([0, *(cue.end() for cue in cues.CUE.finditer(gap))]) :]
        *denials, rest = cues.CONTRAST.split(gap)
        if denials and grammar.is_light(rest) and not cues.BUT.search(rest):
            current = "refutes"
        elif cues.BUT.search(gap):
            current = "supports"
        elif "," in gap and not grammar.LIST_WORD.search(gap):
            current = stance
        yield Said(current, named, effect)


def _between(clause: Clause, start: int, end: int) -> list[Named]:
    """The parameters there, without those that only say where or when."""
    found = [named for named in clause.causes if start <= named.at < end]
    placed = (grammar.CIRCUMSTANCE.search(clause.text[start : named.at]) for named in found)
    return [named for named, aside in zip(found, placed, strict=True) if not aside] or found


def _subjects(clause: Clause, start: int, end: int) -> list[Named]:
    """The parameters before a verb, without whoever reports it: "B shift found that P ..."."""
    reported = max([start, *(r.end() for r in cues.REPORTS.finditer(clause.text, start, end))])
    return _between(clause, reported, end) or _between(clause, start, end)


def _cleared(clause: Clause, cue: re.Match[str], *, only_after: bool) -> Iterator[Said]:
    if _stance(clause, cue) == "refutes":  # "cannot be ruled out" settles nothing
        return
    aside = cues.ASIDE.search(clause.text, cue.end())
    before = _subjects(clause, 0, cue.start())
    after = _between(clause, cue.start(), aside.start() if aside else len(clause.text))
    passive = grammar.VERB.search(clause.text[: cue.start()])
    causes = before if before and not only_after and (passive or not after) else after
    yield from (Said("refutes", named) for named in causes)
    if not causes:
        yield Said("refutes", None, borrows=_borrows(clause, cue))


def _blamed(clause: Clause, cue: re.Match[str]) -> list[Said]:
    text, kind = clause.text, cue.lastgroup
    verbs = [c for c in clause.cues if c is not cue and c.lastgroup not in ("names", "bears")]
    start = max([0, *(verb.end() for verb in verbs if verb.end() <= cue.start())])
    end = min([len(text), *(verb.start() for verb in verbs if verb.start() >= cue.end())])
    if aside := cues.ASIDE.search(text, cue.end(), end):
        end = aside.start()
    left, right = _subjects(clause, start, cue.start()), _between(clause, cue.start(), end)
    if kind == "leads":
        causes, effect = left, text[cue.end() : end]
        if not left and "Q" in text[: cue.start()] and not cue[0][0].isalpha():
            causes, effect = right, ""  # terse notes point the arrow either way
    elif kind == "follows":
        if "because" in cue[0] and clause.cues[0] is not cue:
            return []  # it gives the grounds of a finding, and not a cause
        if not right and "Q" in text[cue.end() : end]:
            return []  # the quality is the cause of something else
        causes, effect = right, cues.REPORTS.split(text[: cue.start()])[-1]
    elif kind == "traced":
        causes, effect = right or left, " ".join(cue[0].replace(" back ", " ").split()[1:-1])
    elif _is_only_a_subject(clause, cue) or (start and not right):
        return []
    else:
        causes, effect = _either_side(clause, cue, [*left, *right])
    stance = _stance(clause, cue)
    if causes:
        return each(clause, causes, stance, effect)
    if kind in ("follows", "traced"):
        return [Said(stance, None, effect, borrows=text[cue.end() :].strip(" .") in ("it", "this"))]
    return [Said(stance, None, effect, _borrows(clause, cue))]


def _either_side(
    clause: Clause, cue: re.Match[str], causes: list[Named]
) -> tuple[list[Named], str]:
    """In "the cause of X is Y", X is the effect. In "the effect of X on Y", it is not."""
    of = _OF.match(clause.text, cue.end())
    # "Linked to" runs either way, and in "Q has its origin in P" the effect has been named.
    if not of or cue[0].endswith("d") or "Q" in clause.text[: cue.start()]:
        return causes, ""
    if cue.lastgroup == "bears":
        on = re.search(r"\bon (.*)", of[0])
        return causes, on[1] if on and "Q" not in clause.text else ""
    return [named for named in causes if not of.start(1) <= named.at < of.end(1)], of[1]


def _is_only_a_subject(clause: Clause, cue: re.Match[str]) -> bool:
    """Whether a cause or an effect is named as a title or as something looked at."""
    if _stance(clause, cue) == "refutes":
        return False
    before = clause.text[: cue.start()]
    if cues.STUDIED.search(cues.REPORTS.split(before)[-1]):
        return True
    weighed = cues.WEIGHED.search(clause.text)
    return cue.lastgroup == "bears" and not (weighed or grammar.VERB.search(clause.text))


def _borrows(clause: Clause, cue: re.Match[str]) -> bool:
    if cue.lastgroup != "leads" and grammar.PRONOUN.search(
        clause.text[cue.start() : cue.end() + 6]
    ):
        return True  # "we ruled it out"
    if _TAKEN_AS.search(clause.text[: cue.start()]):
        return True
    before = cues.REPORTS.split(clause.text[: cue.start()])[-1]
    return grammar.is_light(cues.DOUBT.sub("", cues.CUE.sub("", before)))


def _stance(clause: Clause, cue: re.Match[str]) -> Stance:
    before = clause.text[: cue.start()]
    denied = cues.DOUBT.search(before) or cues.BELITTLES.search(clause.text[cue.end() :])
    if denied or (cue.lastgroup != "clears" and cues.NEGATION.search(cue[0])):
        return "refutes"
    for negation in cues.NEGATION.finditer(before):
        between = before[negation.end() :]
        # In "Q was not in spec due to P" and "P, not P, caused Q", something else is denied.
        if grammar.is_light(between) and "P" not in between and not states.NORMAL.search(between):
            return "refutes"
    return "supports"
