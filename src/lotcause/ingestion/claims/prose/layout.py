"""Cuts a document's text into headings, list items, paragraphs, table rows and sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from lotcause.ingestion.claims.prose.words import HAN

_MARKUP = re.compile(r"~~.*?~~|\*\*|__|`|^\s*>+|(?<![\w*])\*(?=\w)|(?<=\S)\*(?![\w*])|</?\w+ ?/?>")
_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*$")
_RULE = re.compile(r"[\s|:+]*[-=_*\u2500\u2550][-=_*\u2500\u2550\s|:+]{2,}$")
_BULLET = re.compile(r"(?:[-*+o\u2013]\s+|[•·▪●◦■\uf0b7\x7f]\s*)(\[[ xX]\]\s*)?")
_NUMBERED = re.compile(
    r"(?:\d\d?(?:\.\d\d?)*[.)]\s+|\d\d?[.、\uff09](?!\d)|[a-z]\)\s+|[(\uff08]\w\w?[)\uff09]|[一二三四五六七八九十]+、)\s*"
)
_LABEL = re.compile(r"[^\W\d][^.,:\uff1a。\uff0c]{0,30}(?::\s|\uff1a)")
_COLUMN_GAP = re.compile(r"\t+| {3,}")
_ENDED = re.compile(r"[.!?:。\uff01\uff1f\uff1a][\"')\u201d\uff09]?$")
_UNFINISHED = re.compile(
    r"(?:[,\uff0c、]|\b(?:the|an?|of|to|by|and|or|in|on|at|was|were|is|not|that))$"
)
_SENTENCE_END = re.compile(
    r"(?<=[。\uff01\uff1f])|(?<=[!?])\s+|(?<=\.)(?<!\b[Nn]o\.)(?<!\bvs\.)(?<!\b[ei]\.[ge]\.)(?<!approx\.)\s+"
    r"|(?<=\b[Nn]o\.)\s+(?!\d)"
)
_SHORTENED = re.compile(r"\b(?:temp|visc|max|min|avg|conc|spec|incl|cat|ca|etc)\.$", re.IGNORECASE)
_FULL_STOP = re.compile(r"[.?](?:\s|$)|。")
_BREAK_IN_CHINESE = re.compile(f"(?<=[{HAN}])\n|\n(?=[{HAN}])")
_LOOK_AHEAD = 5  # lines
_NARROWEST_PAGE = 40  # characters; a Chinese one counts as two
LONGEST_SENTENCE = 1_000  # characters


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "item", "task", "paragraph", "row"]
    text: str
    depth: int = 0
    """A heading's level, or an item's indent: 0 for a number in the margin, as a title has."""
    cells: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Line:
    block: Block
    indent: int
    width: int
    after_gap: bool


def split_blocks(text: str) -> list[Block]:
    lines = _lines(text)
    widths = sorted(line.width for line in lines)
    # A line that nearly fills the page was wrapped. The longest few may be tables or addresses.
    full = max(_NARROWEST_PAGE, 0.8 * widths[len(widths) * 9 // 10]) if widths else 0
    runs: list[list[Block]] = []
    for at, line in enumerate(lines):
        if at and _continues(runs[-1][0], lines[at - 1], lines[at : at + _LOOK_AHEAD], full):
            runs[-1].append(line.block)
        else:
            runs.append([line.block])
    return [replace(run[0], text=_joined(block.text for block in run)) for run in runs]


def split_sentences(text: str) -> Iterator[str]:
    """A run of text too long to be a sentence is passed over."""
    sentences: list[str] = []
    for part in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        if sentences and part[0].islower() and _SHORTENED.search(sentences[-1][-8:]):
            sentences[-1] += f" {part}"
        else:
            sentences.append(part)
    return (sentence for sentence in sentences if len(sentence) <= LONGEST_SENTENCE)


def _block(line: str) -> Block:
    text = line.strip()
    indent = len(line) - len(line.lstrip())
    if heading := _HEADING.match(text):
        return Block("heading", heading[2], len(heading[1]))
    if marker := _BULLET.match(text):
        kind: Literal["task", "item"] = "task" if (marker[1] or "").startswith("[ ]") else "item"
        return Block(kind, " ".join(text[marker.end() :].split()), indent + 1)
    if marker := _NUMBERED.match(text):
        return Block("item", " ".join(text[marker.end() :].split()), indent)
    if text.startswith("|") or text.count("|") > 1:
        cells = text.removeprefix("|").removesuffix("|").split("|")
    else:
        cells = _COLUMN_GAP.split(text)
        # Justified text has wide gaps too, but between most of its words.
        if "\t" not in text and len(cells) > 3 and 2 * len(cells) > len(text.split()) > 7:
            cells = [text]
    if len(cells) > 1:
        tidy = tuple(" ".join(cell.split()) for cell in cells)
        return Block("row", " | ".join(filter(None, tidy)), cells=tidy)
    return Block("paragraph", " ".join(cells[0].split()))


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    after_gap = True
    for line in (_MARKUP.sub("", line).rstrip() for line in text.splitlines()):
        is_rule = bool(_RULE.match(line))
        if is_rule and not after_gap and "|" not in line and not lines[-1].block.cells:
            underlined = Block("heading", lines[-1].block.text, 1 if "=" in line else 2)
            lines[-1] = replace(lines[-1], block=underlined)
        elif line and not is_rule:
            block = _block(line)
            width = (len(block.text) + len(block.text.encode(errors="replace"))) // 2
            lines.append(_Line(block, len(line) - len(line.lstrip()), width, after_gap))
        after_gap = is_rule or not line
    return lines


def _continues(first: Block, above: _Line, ahead: list[_Line], full: float) -> bool:
    """Whether the first line of `ahead` goes on with the one above, in the block of `first`."""
    line, text = ahead[0], ahead[0].block.text
    if line.block.kind != "paragraph" or first.kind in ("heading", "row") or _LABEL.match(text):
        return False
    if _UNFINISHED.search(above.block.text[-8:]):
        return True
    if _ENDED.search(above.block.text[-2:]):
        return above.width >= full and first.kind == "paragraph" and not line.after_gap
    if above.block.kind != "paragraph" and line.indent > above.indent and not line.after_gap:
        return True
    # Terse notes put a statement on each line too, but wrapped prose comes to a full stop.
    plain = takewhile(lambda later: later.block.kind == "paragraph", ahead)
    if not any(_FULL_STOP.search(later.block.text) for later in plain):
        return False
    if text[0].islower():
        return above.width >= _NARROWEST_PAGE / 2
    return above.width >= full and not re.match(r"[A-Z][a-z]", text)


def _joined(texts: Iterable[str]) -> str:
    return _BREAK_IN_CHINESE.sub("", "\n".join(texts)).replace("\n", " ")
