"""Tells what a sentence states from what it asks, supposes or plans."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lotcause.ingestion.claims.prose.patterns import either, phrases

if TYPE_CHECKING:
    from lotcause.ingestion.claims.prose.clauses import Clause

_ERRAND = either(
    """check; verify; investigate; review; look; test; confirm; determine; find; see; monitor; track
    measure; compare; analy[sz]e; examine; inspect; audit; assess; evaluate; study; run; try; pull
    collect; ask; adjust; raise; reduce; lower; increase; keep; hold; set; add; install; replace
    recalibrate; calibrate; fix; update; revise; ensure; make; avoid; prevent; tighten; limit; rule
    schedule; plan; train; watch; report; follow; consider; establish; retune; restore; prepare
    plot; recheck; trial; explore; quantify; correlate; improve; bring; get; stop; cut; decide
    understand; compensate; offset; counter; address; correct; save; help; learn; identify; know"""
)
_ORDER = phrases(
    rf"""^\W*(?:(?:please|then|also|and) )?(?!lower P [a-z]+s )(?!lower Q){_ERRAND}
    ...(?= )(?! (?:of|on|in|shows?|found|[a-z]+ed|results?|data)\b)""",
    """^(?:检查|核查|核实|验证|确认|排查|调查|跟踪|评估|研究|监控|关注)(?=.*P)
    ...(?!.*(?:发现|表明|显示|结果|后|了|为|导致|造成|引起|原因))""",
)
_SHOWN = "".join(
    f"(?<!{word} )"
    for word in ("found", "shown", "known", "appears", "seems", "tends", "tend", "likely", "enough")
)
_PLAN = phrases(
    rf"""(?:will|shall|ll)(?! (?:\w+ly |always |not )?
    ...(?:cause|lead|result|give|push|drive|(?:raise|lower|increase|reduce) (?:the )?Q))
    should; must(?! have); needs?; please; let's; going to; plan(?:s|ned|ning)?; propos\w+
    recommend\w*; to be (?:discussed|done|[a-z]+ed by); to-?do; in order to; so that; next week
    in the hope; hop(?:e|ing) to; so as; aim(?:s|ed|ing) (?:to|at)
    by (?:next \w+|(?:mon|tues|wednes|thurs|fri)day); {_SHOWN}to {_ERRAND}; (?:looking|look) into
    (?:investigat|check|test|examin|study|assess|evaluat)ing(?= (?:whether|if)|.* as a)""",
    """将(?![PQ其]);计划;需要?;(?<![反供对相效响适])应当?(?![力商]);建议;(?<!申)请;务必;下周;下一步;后续;拟
    会议决定;决定:;决议
    安排;负责;准备;待(?!机);以便;以免;防止;避免;^要求;以(?:降低|提高|减少|改善|消除|确认|验证);为了""",
)
SUPPOSES = phrases(
    "if; whether; unless; suppose; in case; how; before we; to what extent",
    "如果;是否;假如;若(?!干);会不会;是不是;有没有;有无;能否",
)
_MAYBE = phrases(
    r"""may(?! \d)(?<!in may)(?<!\d may); might
    could(?! (?:not|find|see|be (?:ruled|traced|excluded)))
    would; maybe; perhaps; conceivabl[ey]; unclear; (?:cannot|can't) (?:say|tell); too early""",
    "(?<![很极不太最])可能;或许;也许;不确定;不清楚;尚不;[吗呢]",
)
# They only put an idea forward, and the same clause may go on to rule it out.
_IDEA = phrases(
    r"""possibl[ey]; potential(?:ly)?; (?:not|\w+n't) (?:yet )?(?:clear|sure|know\w*|certain)
    wonder\w*; ask(?:ed|s); question\w*; hypothes[ie]\w+; speculat\w+; guess\w*; assum\w+; theory
    candidates?; initial(?:ly)?; originally; at first; first (?:thought|suspected|blamed)
    (?:often|usually|commonly) (?:blamed|put down); rumou?r\w*
    (?:someone|somebody) (?:\w+ed|said|thought)""",
    "假设;猜测;推测;疑似;起初;最初;原以为;(?:之前|此前|曾经?)(?:认为|怀疑);(?<!所)有人",
)
_FRESH_START = phrases(
    "but; however; because; since; whereas; which; ^(?:this|that)(?! P)", r"\x3b;但;因为"
)
_GROUNDS = phrases("(?:because|since|as)(?=.*P)(?=.*Q)")

UNSETTLED = phrases(
    r"""un(?:confirmed|proven|verified|tested|known|decided|resolved|clear); inconclusive; pending
    (?:not|\w+n't|nothing|never|neither|none) (?:has |have |yet |been |is |be |was )*
    ...(?:found(?=\W*$)|confirmed|proven|proved|verified|tested|checked|established|determined|identified)
    under (?:investigation|review|study); (?:yet|still|remains) to be; no (?:data|proof|conclusion)
    (?:only|just) a (?:guess|hunch|theory); being (?:investigated|checked|tested|looked); tb[cd]
    (?:nobody|no one) has (?:\w+ )?(?:shown|proved|confirmed|tested)
    to be (?:confirmed|verified|checked|tested); in progress; ongoing; (?:open|possible)(?=\W*$)""",
    """尚未;未经?(?:证实|确认|验证|确定|查明);有?待(?:进一步)?(?:验证|确认|查|定|核实|观察|分析);不明
    [尚暂]无(?:结论|定论|数据|证据);[调排]查中;验证中;无法(?:确定|确认|判断);需要?进一步""",
)
# In a list of actions, only these tell of something that has happened.
PAST = phrases(
    "caused; was; were; confirmed; showed; proved; led; traced; ruled", "了;证实;证明;表明"
)
_ANSWER = r"^\W*(?:a\W+|answer\W+)?"
_IT_DID = "(?:it|they) (?:did|does|do|was|were|is|has|had)"
YES = phrases(
    rf"{_ANSWER}(?:yes|y|true|strong|major|{_IT_DID})(?=\s*[^\w\s/]|\s*$)",
    r"^(?:答:)?(?:是的?|对|有)(?!\w);^[✓✔√]",
)
NO = phrases(
    rf"""{_ANSWER}(?:no|n|nope|false|none|not significant|negligible|{_IT_DID} ?(?:not|n't))
    ...(?=\s*[^\w\s/]|\s*$)""",
    r"^(?:答:)?(?:不是|否|无|没有|不显著)(?!\w);^[✗✘]",
)


def are_stated(clauses: Sequence[Clause], *, asked: bool, planned: bool) -> Iterator[bool]:
    """For each clause, whether it states something. A plan or an "if" holds until a fresh start."""
    question = max(
        (at for at, c in enumerate(clauses) if c.opener in (";", "-", "\u2014")), default=0
    )
    held = planned
    for index, clause in enumerate(clauses):
        text = clause.text
        if _FRESH_START.search(clause.opener) or _FRESH_START.match(text.lstrip()):
            held = False
        grounds = _GROUNDS.search(text)
        if grounds and any(cue.start() > grounds.end() for cue in clause.cues):
            text, held = text[grounds.end() :], False
        held = held or bool(_ORDER.search(text) or _PLAN.search(_up_to_the_cause(clause, text)))
        # "Q rises if P is cut" is a rule, and supposes nothing.
        is_rule = not clause.cues and re.search("Q.* if .*P", text)
        held = held or bool(SUPPOSES.search(text) and not is_rule)
        cleared = any(cue.lastgroup == "clears" for cue in clause.cues)
        hedged = _MAYBE.search(text) or (_IDEA.search(text) and not cleared)
        yield not (held or hedged or (asked and index >= question))


def is_unsettled(text: str) -> bool:
    return bool(_ORDER.search(text) or _PLAN.search(text) or UNSETTLED.search(text))


def _up_to_the_cause(clause: Clause, text: str) -> str:
    """A plan that comes after a finding does not undo it: "Q is due to P which we will fix"."""
    if text != clause.text or not clause.cues or clause.cues[0].lastgroup in ("names", "bears"):
        return text
    named = re.compile("[PQ]").search(text, clause.cues[0].end())
    return text[: named.end()] if named else text
