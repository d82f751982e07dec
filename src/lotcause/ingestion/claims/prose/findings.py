"""Follows a document from sentence to sentence, and notes what it blames and what it clears."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from lotcause.ingestion.claims.prose import cues, grammar, moods, stances, states
from lotcause.ingestion.claims.prose.clauses import Clause, direction, split_clauses
from lotcause.ingestion.claims.prose.implications import Context, read_implied
from lotcause.ingestion.claims.prose.scope import Scope
from lotcause.ingestion.claims.prose.sentences import FIRM_ROLES, Sentence
from lotcause.ingestion.claims.prose.stances import Said
from lotcause.schema.claims import Stance

_NEARBY = 2  # sentences over which a defect and a cause are joined with no word to join them


@dataclass(frozen=True)
class Topic:
    """The defect under discussion."""

    states: dict[str, str | None] = field(default_factory=dict)
    """Each quality, and which way it was off."""
    scope: Scope = field(default_factory=Scope)
    quote: str = ""
    told_in: int = -_NEARBY - 1
    """The number of the sentence."""
    is_off: bool = False
    """Whether it was told of as a defect, and not just named."""

    def is_like(self, other: "Topic") -> bool:
        return self.states.keys() == other.states.keys() and self.scope == other.scope


@dataclass(frozen=True)
class Finding:
    cause: str
    stance: Stance
    topic: Topic
    quotes: tuple[str, ...]
    told_in: int


class Thread:
    """What a reader keeps in mind: the defect, the parameters last named, the last findings."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._now = 0
        self._last_blame = 0
        self.turn_to(Topic())

    def turn_to(self, topic: Topic) -> None:
        self.topic = topic
        self._distracted = False
        self._announced: str | None = None
        self._last: Stance | None = None
        self.forget_subjects()

    def forget_subjects(self) -> None:
        self._subjects: list[Said] = []
        self._subject_quote = ""
        self._asked = False

    def read(self, sentence: Sentence, role: str | None, *, same_breath: bool = False) -> None:
        """Take in a sentence that stands under a heading, or in a column, with this role.

        The cells of a row are said in the same breath: each may speak of the one before it.
        """
        self._now += 1
        if self._asked or role == "verdict":
            self._take_answer(sentence)
        if not (same_breath or self._carries_on(sentence)):
            self.forget_subjects()
        if sentence.label in FIRM_ROLES:
            role = sentence.label
        elif self._announced and role not in FIRM_ROLES and _is_an_item(sentence):
            role = self._announced
        elif self._announced:
            # After "We found the reason.", the defect is as fresh as if it had just been told of.
            self._announced = None
            self.topic = (
                replace(self.topic, told_in=self._now - 1) if self._open_for() else self.topic
            )
        if sentence.scope and "Q" not in sentence.text:
            self.topic = replace(self.topic, scope=sentence.scope)
        clauses = split_clauses(sentence.text, sentence.named)
        planned = role == "plan" and not moods.PAST.search(sentence.text)
        found = len(self.findings)
        are_stated = moods.are_stated(clauses, asked=sentence.asks, planned=planned)
        for index, stated in enumerate(are_stated):
            role = self._read_clause(sentence, clauses, index, role, stated=stated)
        self._asked = sentence.asks or bool(moods.SUPPOSES.search(sentence.text))
        self._announced = "blamed" if sentence.asks_why else self._announced
        if "Q" not in sentence.text:
            elsewhere = states.OTHER_TROUBLE.search(sentence.text) and len(self.findings) == found
            self._distracted = bool(elsewhere) and role not in ("blamed", "cleared")

    def _carries_on(self, sentence: Sentence) -> bool:
        if grammar.CARRIES_ON.match(sentence.text):
            return True
        bare = grammar.is_light(moods.UNSETTLED.sub("", cues.CUE.sub("", sentence.text)))
        pronoun = grammar.PRONOUN.search(sentence.text)
        return "P" not in sentence.text and bool(
            self._asked or pronoun or (bare and not sentence.named)
        )

    def _take_answer(self, sentence: Sentence) -> None:
        if moods.YES.search(sentence.text):
            self._record(sentence, Said("supports", None), self.topic)
        elif moods.NO.search(sentence.text):
            self._record(sentence, Said("refutes", None), self.topic)

    def _read_clause(
        self,
        sentence: Sentence,
        clauses: Sequence[Clause],
        index: int,
        role: str | None,
        *,
        stated: bool,
    ) -> str | None:
        """Returns the role of the rest of the sentence, which "has two causes:" changes."""
        clause, ahead = clauses[index], clauses[index + 1 :]
        self._note_topic(sentence, clause, ahead)
        said: list[Said] = []
        if moods.UNSETTLED.search(clause.text):
            if not clause.causes:
                self._take_back([name for one in self._subjects for name in one.names], self.topic)
        elif stated:
            context = Context(role, self._last, self._open_for())
            said = (
                stances.read_cues(clause) if clause.cues else read_implied(clauses, index, context)
            )
        topic = self._topic_of(sentence, ahead)
        at_hand = topic.told_in == self._now or not (self._distracted or role == "plan")
        said = [one for one in said if at_hand and _is_about_the_defect(one, clauses, index)]
        if role == "doubted" and not cues.CONFIRMS.search(sentence.text):
            said = [one for one in said if one.stance == "refutes"]
        announces = bool(ahead and ahead[0].spells_out and ahead[0].causes)
        for one in said:
            if one.cause or (one.borrows and self._subjects and not announces):
                self._record(sentence, one, topic)
            elif role not in ("plan", "doubted") and (one.stance == "supports" or announces):
                role = self._announced = "blamed" if one.stance == "supports" else "cleared"
        if said or clause.causes:
            self._last = said[-1].stance if said else None
        if clause.causes:
            self._subjects, self._subject_quote = stances.subjects(clause), sentence.quote
        return role

    def _note_topic(self, sentence: Sentence, clause: Clause, ahead: Sequence[Clause]) -> None:
        if not (told := _defects(clause, ahead)):
            return
        # Naming again a defect that is still open goes on with it; otherwise it is a new one.
        age = 0 if self.topic.told_in == self._now else self._open_for()
        known = self.topic.states if age is not None and age <= _NEARBY else {}
        scope = sentence.scope or (self.topic.scope if told.keys() <= known.keys() else Scope())
        told = {quality: state or known.get(quality) for quality, state in told.items()}
        off = any(told.values()) or any(map(clause.is_a_defect, clause.qualities))
        self.topic, self._distracted = Topic(told, scope, sentence.quote, self._now, off), False
        # Causes that came before any defect was named were waiting for this one.
        for at in reversed(range(len(self.findings))):
            finding = self.findings[at]
            if finding.topic.states or self._now - finding.told_in > _NEARBY:
                break
            self.findings[at] = replace(
                finding, topic=self.topic, quotes=(*finding.quotes, sentence.quote)
            )

    def _topic_of(self, sentence: Sentence, ahead: Sequence[Clause]) -> Topic:
        # "Because P was low, Q rose" names its quality last.
        later = next(filter(None, (_defects(other, ()) for other in ahead)), None)
        if later and self.topic.told_in != self._now:
            return Topic(later, sentence.scope, sentence.quote, self._now)
        return self.topic

    def _open_for(self) -> int | None:
        """How many sentences ago the defect was told of, if no earlier one blamed anything."""
        is_open = self.topic.is_off and not self.topic.told_in <= self._last_blame < self._now
        return self._now - self.topic.told_in if is_open else None

    def _record(self, sentence: Sentence, said: Said, topic: Topic) -> None:
        near = topic.quote if self._now - topic.told_in <= _NEARBY else ""
        quotes = (near, "" if said.cause else self._subject_quote, sentence.quote)
        topic = replace(topic, scope=sentence.scope or topic.scope)
        for one in [said] if said.cause else self._subjects:
            stance: Stance = "refutes" if said.stance == "refutes" else one.stance
            self._last_blame = self._now if stance == "supports" else self._last_blame
            for cause in one.names:
                self._take_back([cause], topic, stance)  # a second thought replaces the first
                self.findings.append(Finding(cause, stance, topic, quotes, self._now))

    def _take_back(self, causes: Collection[str], topic: Topic, keep: Stance | None = None) -> None:
        """Drop what was just found of these causes and this defect, but for a stance to keep."""
        recent = len(self.findings)
        while recent and self._now - self.findings[recent - 1].told_in <= _NEARBY:
            recent -= 1
        self.findings[recent:] = [
            found
            for found in self.findings[recent:]
            if found.cause not in causes or found.stance == keep or not found.topic.is_like(topic)
        ]


def _is_about_the_defect(said: Said, clauses: Sequence[Clause], index: int) -> bool:
    """Whether what was caused is a quality, or words such as "the problem" that stand for one."""
    clause, effect = clauses[index], said.effect
    if clause.opener.endswith("and") and grammar.BARE_VERB.fullmatch(effect) and index:
        effect = clauses[index - 1].text  # "X is new and is caused by P"
    if "Q" in effect:
        return not states.OTHER_TROUBLE.search(" ".join(effect.rpartition("Q")[2].split()[:3]))
    if clause.qualities:
        return True
    if "P" in effect or states.OTHER_TROUBLE.search(effect):
        return False
    stands_for_it = states.TROUBLE.search(effect) or grammar.PRONOUN.match(effect.lstrip())
    return bool(stands_for_it) or grammar.is_light(effect)


def _is_an_item(sentence: Sentence) -> bool:
    """Whether it may be one of the causes that the sentence before announced or asked for."""
    bare = grammar.is_light(sentence.text) and not grammar.VERB.search(sentence.text)
    return bare or bool(grammar.ENUMERATES.search(sentence.text))


def _defects(clause: Clause, ahead: Sequence[Clause]) -> dict[str, str | None]:
    """The qualities that a clause names, unless it says that they are fine."""
    told: dict[str, str | None] = {}
    terse = (
        ahead and ahead[0].spells_out and not ahead[0].named and clause.text.rstrip().endswith("Q")
    )
    for named in clause.qualities:
        if clause.cues or not clause.is_normal(named):
            state = clause.direction(named) or (direction(ahead[0].text) if terse else None)
            told |= {name: told.get(name) or state for name in named.names}
    return told
