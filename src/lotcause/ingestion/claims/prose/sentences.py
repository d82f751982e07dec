"""A sentence with the plant's names found in it, and what it says as a heading or a label."""

import re
from dataclasses import dataclass

from lotcause.ingestion.claims.prose.clauses import Named
from lotcause.ingestion.claims.prose.mentions import Mention, NameFinder
from lotcause.ingestion.claims.prose.patterns import phrases
from lotcause.ingestion.claims.prose.scope import Scope, ScopeFinder
from lotcause.ingestion.claims.prose.states import TROUBLE
from lotcause.ingestion.claims.prose.words import normalised
from lotcause.schema.batches import BatchTable

_LABEL = re.compile(r"([^:P]{1,70}?)\s*(?::(?!\d)|\s[-\u2013\u2014]\s|=(?!>))")
_GAP = re.compile(r"[\s_-]+")
_LONGEST_LABEL = 6  # words
_ASKS = re.compile(
    r"^(?:ha(?:s|ve)|is|are|was|were|do(?:es)?|did|can|could) (?!not|due|\w+ed )(?!.*[.:])"
)
_WHY = phrases("why; cause[ds]?; reason; behind; drove; explains", "为什么;为何;原因")

# What a heading, a label or the head of a column says of the text under it. The first that fits.
_ROLES = {
    "plan": phrases(
        r"""actions?; to[ -]?dos?; next steps?; follow[ -]?ups?; countermeasures?; containment; capa
        prevent\w+; recommendations?; tasks?; plan; d[35-8]; ai; owner; fix; corrective""",
        "措施;行动;待办;下一步;计划;对策;建议;安排;跟进;责任人;任务",
    ),
    "cleared": phrases(
        r"""ruled[ -]out; excluded; eliminated; cleared; dismissed; rejected (?:causes?|hypothes\w+)
        not (?:the |a )?(?:root )?(?:causes?|factors?|involved|contributing|responsible|related)
        non-?causes?; no (?:effect|influence|impact)""",
        "排除;无关;非要因",
    ),
    "doubted": phrases(
        r"""possible; potential; suspect\w*; hypothes\w+; questions?; q; open; candidates?; agenda
        ideas?; theor\w+; brainstorm\w*; fishbone; ishikawa; unconfirmed; considered; investigated
        checked; reviewed; examined; tested; to (?:check|verify|investigate)""",
        "可能;疑似;假设;疑问;待;议程;怀疑;潜在",
    ),
    "blamed": phrases(
        r"""causes?; caused by; rca?; reasons?; culprits?; contribut\w+; drivers?; due to; d4
        why ?\d?; traced to; primary; secondary""",
        "原因;根因;主因;要因;成因",
    ),
    "verdict": phrases(
        """verdict; status; results?; conclusions?; outcome; findings?; confirmed; verified; effect
        decision; assessment; significan\\w+; impact; influence""",
        "结论;结果;状态;判定;确认;是否;影响",
    ),
    "neutral": phrases(
        """problem; description; analysis; discussion; summary; background; investigation; evidence
        notes?; observations?; verification; details?; d[0-2]; factors?; parameters?; variables?
        defect; issue; data; timeline; method""",
        "问题;描述;分析;讨论;背景;调查;验证;现象;因素;参数;缺陷;经过;排查",
    ),
}
FIRM_ROLES = ("plan", "cleared", "doubted", "blamed")
"""Those that decide what a bare name under them means."""


@dataclass(frozen=True)
class Sentence:
    quote: str
    text: str
    """In lower case, with P for each parameter and Q for each quality."""
    named: tuple[Named, ...]
    scope: Scope

    @property
    def role(self) -> str | None:
        return None if "P" in self.text else _role(self.text)

    @property
    def label(self) -> str | None:
        """The role of a label such as "Root cause:" that opens it."""
        label = _LABEL.match(self.text)
        return _role(label[1]) if label and len(label[1].split()) <= _LONGEST_LABEL else None

    @property
    def asks(self) -> bool:
        return self.text.rstrip("\"') ").endswith("?") or bool(_ASKS.search(self.text))

    @property
    def asks_why(self) -> bool:
        return self.asks and "P" not in self.text and bool(_WHY.search(self.text))


class SentenceParser:
    def __init__(self, history: BatchTable) -> None:
        self._names, self._scopes = NameFinder(history.plant), ScopeFinder(history)
        self.qualities = [quality.name for quality in history.plant.qualities]

    def parse(self, quote: str) -> Sentence:
        text, scope = self._scopes.take(normalised(quote))
        masked, named, end = "", [], 0
        for mention in self._names.find(text):
            if _is_trouble(
                text, mention, after_quality=masked[-1:] == "Q" and mention.start == end + 1
            ):
                continue
            masked += text[end : mention.start]
            named.append(Named(mention.names, _own_words(mention, text), len(masked)))
            masked += "Q" if any(name in self.qualities for name in mention.names) else "P"
            end = max(end, mention.end)
        return Sentence(quote, masked + text[end:], tuple(named), scope)


def _is_trouble(text: str, mention: Mention, *, after_quality: bool) -> bool:
    """A plant may have a parameter `shift`, but "the viscosity shift" is not it."""
    is_noun = TROUBLE.fullmatch(text[mention.start : mention.end])
    return bool(is_noun) and (after_quality or text.startswith(" in ", mention.end))


def _own_words(mention: Mention, text: str) -> str:
    """Without those of the name itself: the "down" of SCREW_DOWN says nothing of its value."""
    of_name = set(_GAP.split(normalised(" ".join(mention.names))))
    return " ".join(w for w in _GAP.split(text[mention.start : mention.end]) if w not in of_name)


def _role(text: str) -> str | None:
    return next((role for role, words in _ROLES.items() if words.search(text)), None)
