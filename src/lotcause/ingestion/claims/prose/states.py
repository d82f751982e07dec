"""The phrases that say how a value stood: high, low, otherwise off, or normal."""

import re

from lotcause.ingestion.claims.prose.patterns import either, phrases

_LIMIT = r"(?= (?:the |its |\d|spec|limit|target|set|m[ai][xn]|tol|range|norm|aim|[ul]sl)|\W*$)"
UP = phrases(
    rf"""high(?:er|s)?; elevated; excess(?:ive)?; rais(?:e|es|ed|ing); ris(?:e|es|en|ing); rose
    up(?:ward)?; increas\w+; climb\w*; spik\w+; jump\w*; surg\w+; exceed\w*; oversh\w+; boost\w*
    too much; thick(?:er)?; heavy; hot(?:ter)?; viscous; wide; large; upper; usl
    (?:above|over){_LIMIT}
    over[ -]?(?:gauge|spec|size|thick\w*|temp\w*|weight|heat\w*|limit)""",
    """[偏过太较超变][高大厚重多];升高;上升;增[大加高];超标;上限;[高大]于;提高;推高;正偏差;^厚$
    [会增]多;拉高;高(?![速温压])""",
)
DOWN = phrases(
    rf"""low(?:er|ers|ered|ering|s)?; reduc\w+; drop\w*; f[ae]ll(?:s|en|ing)?; decreas\w+; declin\w+
    dip\w*; down(?:ward)?(?! to); depress\w+; sag\w*; too little; insufficient; loss
    short(?:fall)?; lsl; thin(?:ner)?; cold(?:er)?; narrow; small; light; (?:below|under){_LIMIT}
    under[ -]?(?:gauge|spec|size|thick\w*|temp\w*|weight|sho\w+)""",
    """[偏过太较超变][低小薄轻少];降低;下降;减[小少];下限;[低小]于;不足;不够;负偏差;^薄$
    低(?![速温压碳])""",
)
_AMISS = either(
    r"""out[ -]of[ -]\w+; off(?:[ -]\w+)?; outside; oos; drift\w*; deviat\w+; excursions?; wrong\w*
    bad; incorrect\w*; unstable; erratic; abnormal\w*; fluctuat\w+; swings?; poor; fail\w*; worn
    wet; damp; too \w+; (?:over|under)[ -]?(?:dos|charg|fe|r[au]n|spe|fil)\w*; errors?; fault\w*
    mis-?set; variation; slow\w*; fast\w*; weak\w*; lost; skipped; missed; crept; stuck; blocked
    clogged; suffer\w*; wors\w+; deteriorat\w+; degrad\w+; doubled; halved
    (?:not|never) (?:reach|hold|held|me[e]?t)\w*; uneven; mis[a-z]{4,}ed; inadequate; shortage
    only \d+; \d+\W* (?:\w+ )?(?:above|below|over|under); instead of \d+; reject\w+""",
    """异常;超差;波动;不稳;不合格;不良;不当;错误;有误;偏差;漂移;[偏过太][快慢长短];超出;失控;磨损;故障
    不均;不准;不匀;误[调设];[高低大小快慢]了;加[多少]了;[多少]加;(?:不|没有?|未)到位;只有;仅有?\\d;堵塞;不达标;偏离""",
)
# Someone moved it, which is no fault in itself.
CHANGED = phrases(
    r"""chang\w+; switch\w*; new; cut; shorten\w+; extend\w+; longer; shorter; rais\w+; adjust\w+
    (?:lower|reduc|increas|decreas)(?:ed|ing)""",
    "更换;加快;[减放]慢;缩短;延长;调[整高低大小];提高;改[为变]",
)
DEVIATES = re.compile("|".join((UP.pattern, DOWN.pattern, _AMISS, CHANGED.pattern)))
NORMAL = phrases(
    r"""normal(?:ly)?; fine; ok(?:ay)?; steady; stable; unchanged; constant; nominal; flat; good
    (?:with)?in[ -](?:its |the )?(?:spec|range|limit|tol|control|norm|window|band)\w*; as usual
    on (?:target|aim); correct; identical; the same; (?:at|on) set ?point; no (?:issue|problem)s?
    (?:not|never) (?:changed?|moved?|drift(?:ed)?)""",
    "(?<![不非])(?:正常|稳定|合格|符合);无异常;未见异常;(?:没有?|无)问题;范围内;[未无]变化;没有变化",
)
# Before a word for normal, they make it a yardstick: "above normal", "not in spec".
YARDSTICK = phrases(
    "not; n't; from; than; above; below; over; under; of; outside; to; back", "于;恢复"
)

TROUBLE = phrases(
    r"""problems?; issues?; defects?; deviations?; excursions?; rejects?; rejections?; failures?
    miss(?:es)?; non-?conform\w+; complaints?; events?; results?; drift; shift; variation; scatter
    drop; rise; increase; spikes?; oos; off-?spec; scrap; downgrades?; cases; batch(?:es)?; coils?
    lots?; parts; trouble; rest; remainder; incidents?""",
    "问题;缺陷;异常;偏差;超差;超标;不合格;不良;波动;偏[高低]",
)
OTHER_TROUBLE = phrases(
    r"""downtime; stop(?:page)?s?; stopped; delay\w*; trip(?:s|ped)?; cobbles?; leak\w*; outage
    breakdowns?; injur\w+; alarms?; noise; shutdown; overtime; energy; costs?; throughput; late
    near miss; spill\w*; jam\w*; separate; postponed; cancell?ed""",
    "停机;停产;停车;延误;跳闸;堆钢;泄漏;报警;噪音;能耗;成本;产量;工伤;检修;推迟",
)
