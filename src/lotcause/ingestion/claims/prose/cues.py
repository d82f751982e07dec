"""The phrases by which notes blame a cause or clear it."""

from lotcause.ingestion.claims.prose.patterns import either, kinds, phrases

_DEGREE = r"(?:(?:\w+ly|also|all|then|most|in part|both|not) )*"
_WORDS = r"(?:[^\s,]+ ){0,8}?"
_ARTICLES = r"(?:(?:the|an?|its|their|our|us|final|product|strip|batch|coil|both|in|of|more) )*"
_QUALIFIER = r"(?:(?!(?:during|after|before|from|as|by|with|for|on|at|to|when|that) )[a-z-]+ )"
_ON_Q = rf"(?= {_ARTICLES}{_QUALIFIER}{{0,2}}Q| (?:it|this|them)\b)"
_DONE = either(
    """caused; driven; explained; triggered; produced; induced; created; affected; influenced
    governed; determined; controlled; generated; worsened; aggravated; brought (?:on|about)
    accounted for; pushed [a-z]+; made worse"""
)

_LEADS = either(
    rf"""(?:caus|explain|trigger)(?:ed|ing)(?! {_DEGREE}by); explains?; triggers; drove; drives
    (?:(?<=P )|(?<=can )|(?<=not )|(?<=n't )|(?<=to )|(?<=will )|(?<=ly ))
    ...causes?(?! (?:of|was|is)\b)
    causes?(?! (?:of|was|is|for)\b){_ON_Q}; (?:leads?|led|leading) {_DEGREE}to
    result(?:s|ed|ing)? in
    account(?:s|ed|ing)? for; responsible for; contribut(?:e|es|ed|ing) {_DEGREE}to; driving
    g[ia]v\w+ rise to; brought (?:on|about)(?! by); behind(?! schedule); translat\w+ (?:in)?to
    (?:affect|influenc|impact|govern|determin|induc|hurt|control)(?:e|s|es|ed|ing)?
    ...(?! (?:by|on|of)\b){_ON_Q}
    (?:rais|increas|lower|reduc|decreas|drop|push|pull|driv|ma[dk]|g[ai]v|produc|creat)
    ...(?:e|s|es|ed|en|ing|ped)?(?! (?:in|of|by)\b){_ON_Q}
    (?:sen[dt]|took|takes|thr[eo]w|put|left|leav|brought|bring|kept|keep|mean|cut|upset|got|get)
    ...(?:s|es|t|ing|ting)?{_ON_Q}
    (?<=P )(?:affects|influences|impacts); did it
    (?<=P )(?:raised|increased|lowered|reduced|pushed(?: up)?)(?= {_ARTICLES}P)
    (?:fixed|cured|solved|resolved|eliminated)(?:{_ON_Q}|(?= the (?:problem|issue|defect)))
    (?:is|was|that's) why; as a (?:result|consequence)(?! of)
    (?:so|hence|therefore|thus|consequently)(?=,? (?:[a-z-]+ ){{0,2}}Q)
    carr\w+ (?:through|over) (?:in)?to""",
    """(?:导致|造成|引起|引发)(?!的?[,。]|的?$|[^,P]*的[^,P]{0,4}(?:原因|因素|主因|根源))
    表现为;致使;使得;使(?!用)(?=[^P,]{0,4}Q);带来;(?:影响|决定)了?(?=[^P,]{0,4}Q)(?![^,P]*的[^,P]{0,4}因)
    拉[高低];推高;(?:因此|所以|从而|以致|故|结果|会?产生)(?=[^P,]{0,4}Q);越(?=[^P]*Q[就也]?越)""",
)
_FOLLOWS = either(
    rf"""{_DONE} {_DEGREE}by
    (?:due|owing|thanks|attributable|sensitive|down) {_DEGREE}to(?! \d); because(?: of)?; b/c; d/t
    (?:result|consequence|an effect|function) of; on account of; depend\w* {_DEGREE}on
    (?:result|stem|c[oa]m|ar[io]s|originat)\w* {_DEGREE}(?:from|in(?= (?:the )?P))
    (?:went away|disappeared|vanished|recovered|stopped|(?:back|returned) (?:in|to|within) \w+)
    ... (?:once|after|when|as soon as)""",
    """由于;因为;(?<![原主起成诱根要])因(?![此而素]);源于;源自;来自;起因于;取决于;受(?=[^,]*影响)
    由(?=[^,]*(?:引起|造成|导致|所致|引发|决定));系(?=[^,]*所致)""",
)
_TRACED = either(
    rf"""(?:trac|track|attribut|ascrib|narrow|isolat)(?:e|es|ed|s|able) {_WORDS}(?:back |down )?to
    point(?:s|ed|ing)? {_DEGREE}(?:to|at|towards?); puts? {_WORDS}down to; implicates
    (?:blam|pinn?)(?:e|es|ed|ing|s)? {_WORDS}on; turn\w+ out to be
    suspects?(?= (?:that|the|it|an?|P|\w+ P)\b)""",
    "归因于;归结[为于到];归咎于;追溯到;指向;锁定[为在]?;出在;在于;怀疑",
)
_NAMES = either(
    r"""(?:root[ -])?caus(?:es?|al|ed)(?! by); rc; culprits?; reasons?; drivers?; contribut\w+
    blam\w+; at fault; responsible; sources?; origin; explanation; factors?; to do with; involved
    (?:a|no|some|any|\w+ant|big|major|key) (?:part|role)(?= in|\W*$); matter(?:s|ed); (?<=to )matter
    offender
    (?:is|was|were|are|not|n't|be) (?:the|an?) (?:\w+ )?(?:problem|issue|trigger); smoking gun
    (?:link|relat|correlat|associat|connect|tie)e?d; correlates?; lever; implicated
    (?:secondary|minor|lesser|further) one; (?:main|prime|chief) suspect; (?:close|distant) second
    (?:is|was|not) (?:\w+ly )?an? P (?:problem|issue)""",
    "(?<!另有)(?<!其他)(?<!其它)原因;根因;主因;诱因;起因;成因;根源;元凶;祸首;因素;有关;所致;造成;引起;导致;(?<=P)的?问题;症结",
)
_BEARS = either(
    r"""(?:effect|influence|impact|bearing)s?(?= on| of|\W*$); links?; correlations?
    (?<!in )connection
    relation(?:ship)?; association""",
    "相关;关系;关联;影响",
)
_CLEARS = either(
    rf"""rul(?:ed|es|ing) {_WORDS}out; regardless of
    (?:(?<=we )|(?<=can )|(?<=not )|(?<=n't ))(?:rule {_WORDS}out|exclude)
    exclud(?:ed|es); exonerat\w+; eliminated(?!{_ON_Q}); cleared(?! up); dismissed; discounted
    disprov\w+; refuted; discarded; (?:^|(?<=P was )|(?<=y was )|(?<=is was ))rejected; unrelated
    irrelevant; uncorrelated; independent of; insensitive to; unaffected; innocent; blameless
    red herring; coinciden(?:ce|tal); bystander; (?:a|only|just|merely) symptom; not it
    (?:is|was) (?:only |just )?(?:an effect|a consequence)(?! of)
    (?:off|from) the (?:list|hook|table); in the clear; no difference; not (?:supported|borne out)
    (?:did|does|do)(?: not|n't) (?:hold|matter|help); (?:made|changed|did) nothing; dead end
    (?:that|this|which|theory|idea) (?:\w+ ){{1,5}}(?:wrong|false|incorrect|mistaken)(?=\W*$)""",
    "排除;无关;不相关;不成立;否定;非要因;巧合;问题不在;(?<=证实)不是;只是(?:结果|表象|现象);[无没]有?(?:明显|显著)?差[异别]",
)
CUE = kinds(
    clears=_CLEARS,
    follows=f"{_FOLLOWS}|<-+|←",  # effect, cue, cause
    traced=_TRACED,  # whoever found it, cue, cause
    leads=f"{_LEADS}|[-=]+>|[→⇒]",  # cause, cue, effect
    names=_NAMES,  # a cause on either side
    bears=_BEARS,  # as `names`, but it is also how a study is titled
)
WEIGHED = phrases(
    r"(?:strong|clear|significant|major|big|large)\w*", "显著|明显|[很较最]大|高度|密切|[正负]相关"
)
CONFIRMS = phrases(
    "confirmed; verified; proven; proved; validated; significant", "确认;证实;属实;成立;要因;显著"
)
# Any other verb between a parameter and a quality is taken to act on it, but for these.
ACTS = phrases(
    rf"""(?<!the )(?<!and )[a-z]{{3,}}(?:ed|ing|s)(?= {_ARTICLES}Q)
    (?:(?<=known to )|(?<=shown to )|(?<=found to )|(?<=tends to )|(?<=can ))
    ...[a-z]+(?= {_ARTICLES}Q)"""
)
INERT = phrases(
    r"""(?:measur|log|record|review|plott|compar|includ|follow|track|match|discuss|check)\w*
    (?:monitor|report|cover|chart|test|sampl|regard|concern|us|read|analy|exceed|reach|accompan)\w*
    (?:notic|observ|see|flag|detect|investigat|experienc|mention|not|present|describ)(?:e?s|g?ed|ing)
    (?:show|list)\w*; versus; plus; during; this; various; previous; \w+ness; besides
    across; was; has; does"""
)
STUDIED = phrases(
    r"""studied; discuss\w+; review\w*; examin\w+; test(?:ed|ing); check(?:ed|ing)
    investigat(?:ed|ing); considered
    look\w* (?:at|into|for); plotted; assessed; evaluated; explored; search\w*; study; presented""",
    "讨论;研究;分析了;评估;考察;排查了",
)
OCCASION = phrases(
    """when(?:ever)?; (?:each|every) time; after; following; once; if; since; from; through; via
    with; as; where; on""",
    "每当;一旦;当(?=[^,]*时);伴随;随着",
)
THEREAFTER = phrases("and then", "后;时;随之;,")
FOUND = phrases(
    r"found; revealed; show(?:ed|s); discovered; turn(?:ed|s) out; probably; likely; in fact",
    "发现;查明;查出;经查;查到;查下来;显示",
)

NEGATION = phrases(
    r"""not(?! only| just| the only| the sole); never; no(?![.\d]| doubt); nothing; neither; nor
    cannot; without; little; negligible; hardly; barely; wrongly; mistakenly; falsely; \w+n't""",
    "不(?![足够稳当良合均仅但同断到]|正常|达标);没有?;未(?!按|达|及时);无(?!疑);并非;非(?!常)",
)
# They deny all the rest of their clause.
DOUBT = phrases(
    r"""no (?:\w+ )?(?:evidence|sign|indication|proof|reason to); (?<!no )doubts?; unlikely; neither
    (?:not|\w+n't|no longer) (?:think|accept|agree|believe|true|support|show|find|see)
    none of; failed to; away from
    (?:reject|disput|dismiss|den[yi])\w* (?:the (?:claim|idea|view|theory|notion)|that)
    nothing (?:\w+ )?(?:suggests|shows|points|links)""",
    "没有证据;无证据;未发现;不认为;不太可能;不可能;未见(?!异常)",
)
BELITTLES = phrases(
    r"""^\s*(?:of P )?(?:on (?:the )?Q )?(?:was |is )?
    ...(?:neither|unlikely|negligible|nil|none|insignificant|too small|small enough)""",
    "^(?:不大|[很较极]小|不明显|不显著|可以?忽略|甚微)",
)
CONTRAST = phrases(
    "not(?! only| just); rather than; instead of; as opposed to; \\w+n't",
    "而非;而不是;并非;不是;不在于?",
)
BUT = phrases("but(?! also); rather(?! than); instead(?! of)", "而是;而在于?")
# What follows is the occasion or the evidence, and not the cause.
ASIDE = phrases(
    r"""despite; in spite of; during; before; after; while; when; because; since; unlike; given
    even (?:with|though|at); according to; based on; as (?:shown|seen)
    at (?:constant|normal|the same)""",
    "尽管;虽然",
)
REPORTS = phrases(
    r"""(?<!P )that; found; showed; shows?; agree[ds]?; concluded; confirm(?:ed|s); said; says
    thinks?; believes?; reported; noted; established; identified; revealed; pinpointed""",
    "认为;确认;表明;显示;发现;判断;判定;指出;证实;证明;认定;分析;确定;一致;查明;经查;经.{1,4}?(?=排除|否定)",
)
