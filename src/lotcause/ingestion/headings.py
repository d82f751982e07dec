"""What columns tend to be called. These steer a draft's guesses, and never what is loaded."""

import re
from collections.abc import Iterable

from lotcause.schema.names import fold

_NUMBER = r"( (id|no|nr|number|code))?"
BATCH = rf"((batch|lot|coil|charge|heat|serial|run|part|slab|批次|批号|로트|партия){_NUMBER}|id)"
CODE = r"(.* )?(id|no|nr|number|code|batch|lot)"
TIME = r"(.* )?(time|timestamp|date|datetime|ts|at|on|made|datum|zeit|时间|日期|시간|дата|время)"
CLOCK = r"(.* )?(time|clock|hour|(uhr)?zeit|heure|hora|ora|时间|时刻|시간|시각|время)"
CONDITION = (
    r"(.* )?(grade|product|family|class|recipe|sku|article|variant|alloy|牌号|марка)"
    r"( (id|no|code|name|type))?|code|type|strength|material"
)
SETTING = r"(.* )?(set|sp|setpoint|setting|target|dose)( .*)?"
BAD = r"fail(ed)?|bad|ng|nok|not ok|reject(ed)?|scrap|defect(ive)?|oos|off spec|不合格|불량|брак"
GOOD = r"pass(ed)?|good|ok|none|no defect|accept(ed)?|合格|양품"
LOWER = r"min|minimum|lower|low|lo|lsl|lower limit"
UPPER = r"max|maximum|upper|high|hi|usl|upper limit"
START = r"start|started|begin|start time|started at"
END = r"end|ended|finish|stop|end time|ended at"
SHARE = r"share|fraction|amount|quantity|qty|kg|mass|weight"

TEST = r"(test|analysis|analyte|component|determination|parameter|property)( (name|code))?"
QUALITY = rf"{TEST}|quality|characteristic"
VALUE = r"((result|numeric) )?(value|result|val|reading)"
UNIT = r"units?|uom"
SAMPLE = rf"sample{_NUMBER}"
STATUS = r"((result|test) )?(status|state|validity)|quality"
TAG = r"(tag|point|sensor|signal) ?(name|id)?"
STEP = r"(step|phase|operation|stage)( name)?"
SINCE = r"((valid|effective) )?(from|since)|effective( date)?|start( date)?"
UNTIL = r"((valid|effective) )?(to|until)|expires|end( date)?"


def plain(name: str) -> str:
    """`BatchNo.` as `batch no`."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[-.#:]", " ", name))


def sounds_like(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, form) for form in (plain(name), fold(name)))


def first_like(names: Iterable[str], pattern: str) -> str | None:
    return next((name for name in names if sounds_like(name, pattern)), None)
