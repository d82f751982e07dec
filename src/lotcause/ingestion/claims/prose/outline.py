"""Reads each sentence under its heading, its lead-in or the head of its column."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from lotcause.ingestion.claims.prose.findings import Thread, Topic
from lotcause.ingestion.claims.prose.layout import LONGEST_SENTENCE, Block, split_sentences
from lotcause.ingestion.claims.prose.sentences import Sentence, SentenceParser

_PLAIN_HEADING = 7  # below Markdown's six levels
_LONGEST_TITLE = 6  # words
_LONGEST_HEAD = 50  # characters
# A row is read in this order: the defect and the like, then the cause, then what became of it.
_COLUMN_ORDER = {"blamed": 1, "doubted": 1, "cleared": 2, "verdict": 3}


@dataclass(frozen=True)
class _Section:
    level: int
    role: str | None
    topic: Topic


class Outline:
    def __init__(self, thread: Thread, parser: SentenceParser) -> None:
        self._thread, self._parse = thread, parser.parse
        self._sections = [_Section(0, None, Topic())]
        self._lead_ins: list[tuple[int, str | None]] = []
        self._listing = False

    def read(self, blocks: Iterable[Block]) -> None:
        for is_table, run in groupby(blocks, lambda block: block.kind == "row"):
            if is_table:
                self._read_table(list(run))
            else:
                for block in run:
                    self._read_block(block)

    @property
    def _role(self) -> str | None:
        return self._lead_ins[-1][1] if self._lead_ins else self._sections[-1].role

    def _read_block(self, block: Block) -> None:
        sentences = list(map(self._parse, split_sentences(block.text)))
        if not sentences:
            return
        is_title = len(sentences) == 1 and _is_title(sentences[0])
        in_list = block.kind == "item" and (
            block.depth > 0 or bool(self._lead_ins and not sentences[0].role)
        )
        if block.kind == "heading" or (is_title and not in_list and block.kind != "task"):
            self._open_section(
                block.depth if block.kind == "heading" else _PLAIN_HEADING, sentences
            )
            return
        listed = block.kind != "paragraph"
        if not listed and (self._listing or len(sentences) > 1 or sentences[0].label):
            self._lead_ins.clear()
        depth, self._listing = block.depth if listed else -1, listed
        while listed and self._lead_ins and self._lead_ins[-1][0] >= depth:
            self._lead_ins.pop()
        role = "plan" if block.kind == "task" else self._role
        for sentence in sentences:
            self._thread.read(sentence, role)
            role = sentence.label if sentence.label in ("plan", "doubted") else role
        if sentences[-1].text.endswith(":") or is_title:
            self._lead_ins.append((depth, sentences[-1].role))

    def _open_section(self, level: int, sentences: list[Sentence]) -> None:
        while self._sections[-1].level >= level:
            self._sections.pop()
        title, parent = sentences[0], self._sections[-1]
        if title.role is None and not title.named:  # a new subject, and not a part of a report
            self._thread.turn_to(parent.topic)
        self._thread.forget_subjects()
        for sentence in sentences:
            self._thread.read(sentence, None)
        topic = self._thread.topic if "Q" in title.text else parent.topic
        self._sections.append(_Section(level, title.role or parent.role, topic))
        self._lead_ins.clear()

    def _read_table(self, rows: list[Block]) -> None:
        heads = [self._parse(cell[:LONGEST_SENTENCE]) for cell in rows[0].cells]
        roles = list(map(_column_role, heads))
        is_form = len(heads) == 2 and not all(roles)
        if (
            is_form
            or not any(roles)
            or any("P" in h.text or len(h.text) > _LONGEST_HEAD for h in heads)
        ):
            for row in rows:
                self._read_block(Block("paragraph", ": ".join(filter(None, row.cells))))
            return
        for head in heads:
            self._thread.read(head, "plan")  # for its quality, as in "Effect on viscosity"
        for row in rows[1:]:
            self._read_row(row, roles)

    def _read_row(self, row: Block, roles: list[str | None]) -> None:
        # A row that names no defect is about that of the row or the text above.
        self._thread.turn_to(self._thread.topic)
        scope = self._parse(row.text[:LONGEST_SENTENCE]).scope
        default = "doubted" if "verdict" in roles and self._role != "cleared" else self._role
        cells = [
            (role, cell) for role, cell in zip(roles, row.cells, strict=False) if role != "plan"
        ]
        for role, cell in sorted(cells, key=lambda cell: _COLUMN_ORDER.get(cell[0] or "", 0)):
            for sentence in map(self._parse, split_sentences(cell)):
                own = (
                    role
                    if role in _COLUMN_ORDER
                    else default
                    if sentence.text.strip() == "P"
                    else None
                )
                self._thread.read(
                    replace(sentence, quote=row.text, scope=scope), own, same_breath=True
                )


def _is_title(sentence: Sentence) -> bool:
    text = sentence.text
    short = len(text.split()) <= _LONGEST_TITLE and len(text) <= _LONGEST_HEAD
    ended = text.endswith((".", "。", "?", "!", ",")) or ":" in text
    return short and not ended and "P" not in text


def _column_role(head: Sentence) -> str | None:
    if not head.asks:
        return head.role
    # A "No" under "Checked?" clears nothing.
    return "plan" if head.role == "doubted" else "verdict"
