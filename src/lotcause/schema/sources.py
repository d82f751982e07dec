"""The sections of plant.toml that describe sources other than a table of batches.

Most keys name a column of the source's files.
"""

import re
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from lotcause.schema.sections import Name, Names, Section, Words

PRODUCT = "product"
"""The kind of the batches that the plant makes and judges."""

Summary = Literal["mean", "min", "max", "end"]

_SECONDS = {"s": 1, "min": 60, "h": 3_600, "d": 86_400}
_LONGEST_SECONDS = 3_650 * 86_400


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not (match := re.fullmatch(rf"(\d+(?:\.\d+)?) ?({'|'.join(_SECONDS)})", value.strip())):
        raise ValueError(f'should be a length of time like "90s", "10min" or "2h", not {value!r}')
    return float(match[1]) * _SECONDS[match[2]]


def _pair(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"should be a list of two, not {value!r}")
    return value


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise ValueError(f"should be [lowest, highest], not {list(ends)}")
    return ends


def _by_name(tags: object) -> object:
    listed = [tags] if isinstance(tags, str) else tags
    return {str(tag): tag for tag in listed} if isinstance(listed, list | tuple) else tags


Seconds = Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=_LONGEST_SECONDS)]
Lags = Annotated[tuple[Seconds, Seconds], BeforeValidator(_pair)]
Range = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_rising)]
Tags = Annotated[dict[Name, Name], BeforeValidator(_by_name)]


class Source(Section):
    COLUMNS: ClassVar[tuple[str, ...]]
    """The keys that name columns."""
    MARKS: ClassVar[tuple[str, ...]]
    """The keys whose columns tell a file of this source from any other."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self._named_by(self.COLUMNS)

    @property
    def marks(self) -> tuple[str, ...]:
        return self._named_by(self.MARKS)

    def _named_by(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        named = filter(None, (getattr(self, key) for key in keys))
        return tuple(n for names in named for n in ((names,) if isinstance(names, str) else names))


class Lab(Source):
    """Results in long form: a row for each test of each sample."""

    COLUMNS = ("batch", "test", "value", "unit", "time", "sample", "status")
    MARKS = ("test", "value")

    batch: Names = ()
    test: Name = "test"
    value: Name = "value"
    unit: Name | None = None
    time: Name | None = None
    sample: Name | None = None
    status: Name | None = None
    void: Words = ("void", "invalid", "invalidated", "cancelled", "canceled")
    valid: Words = ("valid", "ok", "approved", "authorised", "authorized", "released", "final")
    tests: dict[str, Name] = Field(default_factory=dict)
    """The lab's name for a test, and the plant's."""
    unit_names: dict[str, Name] = Field(default_factory=dict)


class Historian(Source):
    """Samples of tags: a row for each sample, or a column for each tag."""

    COLUMNS = ("tag", "time", "value", "status")
    MARKS = ("tag", "value")

    time: Name = "time"
    tag: Name = "tag"
    value: Name = "value"
    status: Name | None = None
    good: Words = ("good", "ok", "192")  # 192 is the OPC code for good
    gap: Seconds = Field(gt=0)
    coverage: float = Field(default=0.8, gt=0, le=1)
    summaries: tuple[Summary, ...] = Field(default=get_args(Summary), min_length=1)
    keep: int = Field(default=1_000_000, ge=0, le=20_000_000)


class StepLog(Source):
    """When each batch was at each step: a row for each."""

    COLUMNS = ("batch", "step", "start", "end")
    MARKS = ("step", "start")

    batch: Names = ()
    step: Name = "step"
    start: Name = "start"
    end: Name = "end"


class Specifications(Source):
    """Limits by product and date: a row for each revision of each quality's limits."""

    COLUMNS = ("quality", "product", "since", "until", "lower", "upper")
    MARKS = ("quality", "lower", "upper")

    quality: Name = "quality"
    product: Names = ()
    since: Name | None = None
    until: Name | None = None
    lower: Name | None = None
    upper: Name | None = None


class Parent(Section):
    """A kind of batch that others are made from, such as a slab or a lot of raw material."""

    kind: Name
    key: Names = Field(min_length=1)
    of: Name = PRODUCT
    share: Name | None = None


def censored_column(name: str) -> str:
    """Holds `<` or `>` for a batch whose value in column `name` is only a bound."""
    return f"{name}_censored"


def dated_limit_columns(quality: str) -> tuple[str, str]:
    """Hold the limits that [specifications] put in force for each batch."""
    return f"{quality}_lower", f"{quality}_upper"
