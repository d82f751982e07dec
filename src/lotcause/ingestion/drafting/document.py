"""A draft of plant.toml: its keys, each with a comment, written out as TOML."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lotcause.schema.names import listing

_WIDTH = 100
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_ORDER = ("[[steps]]", "[[qualities]]", "[[parents]]")


@dataclass
class Section:
    heading: str = ""
    remark: str = ""
    keys: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """A value of None leaves only the key's comment."""

    def set(self, key: str, value: Any, remark: str = "") -> None:
        self.keys[key] = (value, remark)

    def merge(self, key: str, value: Any, remark: str = "") -> None:
        """As `set`, but a list of words or a table adds to what is there."""
        old = self.keys.get(key, (None, ""))[0]
        if isinstance(old, dict):
            value = old | value
        elif isinstance(old, list) and key != "columns":
            value = list(dict.fromkeys(old + value))
        self.set(key, value, remark)

    def lines(self) -> list[str]:
        lines = [*_comment(self.remark), *filter(None, [self.heading])]
        for key, (value, remark) in self.keys.items():
            lines += _comment(remark) + ([] if value is None else _assignment(key, value))
        return lines


class Document:
    def __init__(self) -> None:
        self.top = Section(remark="Drafted by `lotcause init`. Check each guess in the comments.")
        self.guesses: list[str] = []
        self.warnings: list[str] = []
        self._sections: list[Section] = []
        self._files: dict[str, Section] = {}
        self._left_out: dict[str, list[str]] = defaultdict(list)

    def guess(self, sentence: str) -> str:
        self.guesses.append(sentence)
        return sentence

    def leave_out(self, column: str, reason: str) -> None:
        if column not in self._left_out[reason]:
            self._left_out[reason].append(column)

    def left_out(self) -> list[str]:
        return [f"Left out {why}: {listing(names, 30)}." for why, names in self._left_out.items()]

    def section(self, heading: str, remark: str = "") -> Section:
        """A new [[section]], or the one [section] of that name."""
        same = [s for s in self._sections if s.heading == heading and not heading.startswith("[[")]
        if not same:
            self._sections.append(Section(heading, remark))
        return (same or self._sections)[-1]

    def file_section(self, name: str) -> Section:
        if name not in self._files:
            self._files[name] = self.section("[[files]]")
            self._files[name].set("match", name, "For later exports, widen this with a *.")
        return self._files[name]

    def text(self) -> str:
        def place(section: Section) -> int:
            return _ORDER.index(section.heading) if section.heading in _ORDER else len(_ORDER)

        parts = [section.lines() for section in (self.top, *sorted(self._sections, key=place))]
        parts += map(_comment, (*self.left_out(), *self.warnings))
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _comment(text: str) -> list[str]:
    lines = textwrap.wrap(_CONTROL.sub(" ", text), _WIDTH - 2, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _assignment(key: str, value: Any) -> list[str]:
    line = f"{_key(key)} = {_value(value)}"
    if len(line) <= _WIDTH or not isinstance(value, list):
        return [line]
    rows = [" "]
    for item in map(_value, value):
        if len(rows[-1]) + len(item) + 2 > _WIDTH and rows[-1].strip():
            rows.append(" ")
        rows[-1] += f" {item},"
    return [f"{_key(key)} = [", *rows, "]"]


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_key(k)} = {_value(v)}' for k, v in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
