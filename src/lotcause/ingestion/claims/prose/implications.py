"""Reads what a clause with no cue implies, from its heading and from the clauses around it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lotcause.ingestion.claims.prose import cues, grammar, states
from lotcause.ingestion.claims.prose.clauses import Clause
from lotcause.ingestion.claims.prose.stances import Said, each, read_verb
from lotcause.schema.claims import Stance

_FOUND_WITHIN = 3  # sentences
_LONGEST_ITEM = 6  # words; a longer line under "Root cause" may only tell what was looked at


@dataclass(frozen=True)
class Context:
    role: str | None
    """What the heading, the column or an earlier "two causes:" says of the clause."""
    last: Stance | None
    """The stance of the clause just before, if it took one."""
    open_for: int | None
    """How many sentences ago a defect was told of, if nothing has been blamed for it yet."""


def read_implied(clauses: Sequence[Clause], index: int, context: Context) -> list[Said]:
    clause = clauses[index]
    if _confirms(clause, context.role):
        return each(clause, clause.causes, "supports") or [Said("supports", None, borrows=True)]
    if not clause.causes:
        return []
    if context.role == "cleared":
        return each(clause, clause.causes, "refutes")
    if stance := _left_unsaid(clause, context.last):
        return each(clause, clause.causes, stance)
    if acts := read_verb(clause):
        return acts
    bare = grammar.is_light(clause.text) or len(clause.text.split()) <= _LONGEST_ITEM
    if context.role == "blamed" and bare and not cues.STUDIED.search(clause.text):
        return each(clause, clause.causes, "supports")
    if cues.DOUBT.search(clause.text):
        return []
    if context.role == "blamed" or _goes_with_a_defect(clauses, index):
        return each(
            clause, [named for named in clause.causes if clause.deviates(named)], "supports"
        )
    found = cues.FOUND.search(clause.text)
    if clause.qualities or context.open_for is None:
        return []
    if context.open_for <= (_FOUND_WITHIN if found else 1):
        named_only = context.open_for == 0 and clause.spells_out and clause.text.strip(" .") == "P"
        # "Q low: P" and "Q low: probably P"
        if named_only or (found and bare and not grammar.VERB.search(clause.text)):
            return each(clause, clause.causes, "supports")
        faults = [named for named in clause.causes if clause.deviates(named, by_fault=not found)]
        return each(clause, faults, "supports")
    return []


def _confirms(clause: Clause, role: str | None) -> bool:
    """Whether it is a bare "confirmed". In a full sentence, that may only mean "checked"."""
    rest = cues.CONFIRMS.sub("", clause.text)
    if rest == clause.text or cues.NEGATION.search(rest) or not grammar.is_light(rest):
        return False
    return role in ("verdict", "doubted") or "only" in rest or not grammar.VERB.search(clause.text)


def _left_unsaid(clause: Clause, last: Stance | None) -> Stance | None:
    """The stance of "it wasn't P", "nor did P" and "P was"."""
    text = clause.text
    if it_was := grammar.IT_WAS.search(text):
        lead = text[it_was.end() : clause.causes[0].at]
        rest = text[clause.causes[0].at :]
        if grammar.is_light(lead) and (grammar.is_light(rest) or clause.deviates(clause.causes[0])):
            return "refutes" if cues.NEGATION.search(it_was[0] + lead) else "supports"
    if not grammar.is_light(text):
        return None
    if grammar.NOT_THAT.search(text) and (last or not grammar.VERB.search(text)):
        return "refutes"
    if last and (
        grammar.BUT_THAT.search(text) or (last == "refutes" and cues.BUT.search(clause.opener))
    ):
        return "supports"
    # "Q was put down to P, and the other Q to another P."
    return last if clause.qualities and not grammar.VERB.search(text) else None


def _goes_with_a_defect(clauses: Sequence[Clause], index: int) -> bool:
    """Whether a quality is off after the parameter moved, or is off "when" it does."""
    clause = clauses[index]
    if any(cue.lastgroup != "leads" or other.causes for other in clauses for cue in other.cues):
        return False
    first = clause.causes[0].at
    occasion = cues.OCCASION.search(clause.text[:first]) or cues.THEREAFTER.search(
        clause.text[first:].partition("Q")[0]
    )
    at_fault = clause.deviates(clause.causes[0], by_fault=True) and not states.NORMAL.search(
        clause.text
    )
    return any(
        (other.is_a_defect(quality) or (at_fault and place == index))
        and (occasion or place > index)
        for place, other in enumerate(clauses)
        for quality in other.qualities
    )
