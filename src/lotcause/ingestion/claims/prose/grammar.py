"""The small words: those that join clauses, stand for other words, or add nothing."""

import re

from lotcause.ingestion.claims.prose import states
from lotcause.ingestion.claims.prose.patterns import either, phrases

_LIGHT = either(
    r"""[PQ]; the; an?; any; its?; this; that; these; those; they; them; which; what; there; here
    we; i; s; t; is; was; were; are; be; been; being; has; have; had; do; does; did; can; could
    will; would; to; of; in; on; at; as; by; for; with; and; or; but; so; then; also; both; all
    either; neither; nor; not; \w+n't; no; never; \w+ly; most; more; very; too; much; still; now
    again; just; only; itself; alone; time; turn; case; one; main; real; root; true; actual
    major; primary; direct; sole; key; clear; significant; measurable; strong; possible
    probable; other; second
    seem(?:s|ed)?; appear(?:s|ed)?; thought; believed; considered; found; shown; confirmed; later
    since; therefore; thus; hence; however; together; well; went; came; ran; out; spec; limit; got
    fact; indeed; rather; instead; than; plus; yes; play(?:s|ed)?; makes?; made; cannot; obvious
    apparent; meaningful; underlying; identified; checked; tested; saw; see; find; between; such
    nothing; from; single; biggest; important; whatsoever; ever; even; quite; really""",
    """可以;已经;上述;从而;进而;因此;所以;主要;根本;直接;真正;本次;此次;这次;基本;明显;显著;最终;任何
    实际上?;其实;确实?;共同;现象;情况;二者;两者;出现;造成;导致;引起;关键;重要;首要;唯一;决定性;高度;密切
    影响;之间;存在;产生;完全;初步;暂时?
    [的了是为也都均已被与和跟及对这该其此它并就则而但却在有会可能法不非没未无故经才予以偏过太超]""",
)
_WEIGHTLESS = re.compile(f"{states.DEVIATES.pattern}|{states.TROUBLE.pattern}|{_LIGHT}")


def is_light(text: str) -> bool:
    """Whether it holds nothing but names, grammar, numbers and words for being off."""
    return not re.search(r"[^\W\d]", _WEIGHTLESS.sub("", text))


PRONOUN = phrases(
    "it; this; that; these; they; them; both; which; neither", "这;该;此;其;它;两者;二者;上述"
)
CARRIES_ON = re.compile(
    r"\W*(?:(?:and|but|however|we|have|then|later)\W+)*"
    + f"(?:{PRONOUN.pattern}|"
    + either(
        "as a \\w+; so; hence; therefore; consequently; the result", "因此;所以;从而;由此;结果"
    )
    + ")"
)
ENUMERATES = phrases(
    r"^\W*(?:the )?(?:first|second|third|other|another|one)(?:ly)?",
    "^(?:[一二三]是|其[一二三次]|首先)",
)
VERB = phrases(
    r"""is; was; were; are; has; have; had; been; did; does; do; will; can; ran; went; came; rose
    fell; we; they; \w+n't; stayed; looks?; remains?; [a-z]+ed (?:the|an?|that)
    (?<=[PQ] )[a-z]+ed; it's; its the""",
    "[了已有会];(?<![不而])是",
)
BARE_VERB = re.compile(r"\s*(?:is|was|are|were) (?:\w+ly )?")
LIST_WORD = phrases("and; or; nor", "[/、和与及或]")
# A parameter after these says where or when: "on night shift".
CIRCUMSTANCE = re.compile(r"\b(?:on|during|at|for|across)(?: the| an?)?(?: [a-z]+)? $")
OPENS_ASIDE = phrases(
    r"^\s*(?:after|despite|with|on|at|during|before|having|for|unlike|apart|besides)"
)

# What follows them spells out what came before.
_SPELLS_OUT = rf"[:=](?![\d>])|\s[-\u2013]+\s|\u2014+|,? {either('namely; i[.]e[.]')},?"
SPELLS_OUT = re.compile(_SPELLS_OUT)
_WHEREAS = either(
    "however; whereas; while; although; though; yet(?= the| it| P| Q); meanwhile; except",
    "但是?;不过;然而;(?<![从进因])而(?![是非不在])",
)
_AND = either(r"and; but(?! also)", "而是;并且?(?![非不未没无]);且") + r"|(?= (?:so|which) )"
BREAK = re.compile(
    rf"(?P<hard>[;!。]|{_SPELLS_OUT}|,?\s*{_WHEREAS},?)|,\s*(?:{_AND})|,(?!\d{{3}})|{_AND}|[()]"
)

# Clauses that leave out the words of the one before.
IT_WAS = phrases(
    r"""^\s*(?:(?:no|so|actually|in fact|in this case|this time),? )?
    ...(?:(?:it|this|that) (?:was|is)(?:n't)?|it'?s(?= the| P| not))""",
    """^(?:.{0,4}(?:判断|认为|确认|认定))?(?:其实|实际上?|主要|就|正|结果|原来|归根结底|说到底)?
    ...(?:不是|并非|是)""",
)
NOT_THAT = re.compile(
    r"^\s*(?:not|nor|neither)\b|P (?:was|is|did|does|were|are|has) ?(?:not|n't)\W*$"
)
BUT_THAT = re.compile(
    r"P(?:才是|会\W*$)|P (?:was|is|did|does|were|are|has)(?: too)?\W*$|^\s*so (?:did|was|does|is) "
)
