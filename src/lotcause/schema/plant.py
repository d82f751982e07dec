"""The plant description: which column is what."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from lotcause.schema.derived import WAIT_UNIT, Derived, derived_parameters, implied_times
from lotcause.schema.layout import ROW_KEY, Layout, Notation, layout_of
from lotcause.schema.plant_problems import find_problems
from lotcause.schema.sections import Name, Names, Section, Words, checked_name
from lotcause.schema.sources import (
    PRODUCT,
    Historian,
    Lab,
    Lags,
    Parent,
    Range,
    Source,
    Specifications,
    StepLog,
    Tags,
    censored_column,
    dated_limit_columns,
)


def _limit(value: object) -> float | str | None:
    if value is None or isinstance(value, str):
        return value and checked_name(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"should be a number, or a column's name in quotes, not {value!r}")
    return float(value)


Limit = Annotated[float | str | None, BeforeValidator(_limit)]


class Step(Section):
    name: Name
    settings: Names = ()
    readings: Names = ()
    equipment: Name | None = None
    on: Name = PRODUCT
    """The kind of batch that goes through it."""
    tags: Tags = Field(default_factory=dict)
    """The name that each goes by here, and the historian's."""
    start: Name | None = None
    end: Name | None = None
    before: Lags | None = None
    """In place of `start` and `end`: how long before the batch's time they are, in seconds."""

    @model_validator(mode="after")
    def _window_makes_sense(self) -> Self:
        if bool(self.start) != bool(self.end) or (self.start and self.before):
            raise ValueError("give both `start` and `end`, or else `before`")
        if self.before and self.before[0] <= self.before[1]:
            raise ValueError('`before` starts with the longer time, as in ["2h", "30min"]')
        return self

    @property
    def duration_column(self) -> str:
        return f"{self.name}_duration"

    def summary_column(self, tag: str, summary: str) -> str:
        return f"{self.name}_{tag}_{summary}"

    def coverage_column(self, tag: str) -> str:
        """Holds the share of the step that the tag's samples reach, good or bad."""
        return self.summary_column(tag, "coverage")

    def worked_out(self, historian: Historian | None) -> list[str]:
        """The parameters that come from its window and its tags."""
        summaries = historian.summaries if historian else ()
        names = [self.summary_column(tag, summary) for tag in self.tags for summary in summaries]
        return [*names, self.duration_column] if self.start else names


class Quality(Section):
    name: Name
    lower: Limit = None
    upper: Limit = None
    bad: Words = ()

    @model_validator(mode="after")
    def _limits_make_sense(self) -> Self:
        lower, upper = self.lower, self.upper
        if self.bad and (lower is not None or upper is not None):
            raise ValueError("give either limits or `bad`, not both")
        if isinstance(lower, float) and isinstance(upper, float) and lower > upper:
            raise ValueError(f"`lower` ({lower:g}) is above `upper` ({upper:g})")
        return self

    @property
    def limit_columns(self) -> tuple[str, ...]:
        return tuple(limit for limit in (self.lower, self.upper) if isinstance(limit, str))


class Plant(Notation):
    model_config = ConfigDict(serialize_by_alias=True)

    name: Name
    batch: Names = Field(min_length=1)
    ordered_by: Name | None = Field(default=None, alias="time")
    """A column of times, or `(row)`. With neither, the order of batches is no evidence."""
    conditions: Names = ()
    weight: Name | None = None
    """The column that says how much a batch counts for in a Pareto chart, such as its tonnes."""
    lab: Lab | None = None
    historian: Historian | None = None
    step_log: StepLog | None = None
    specifications: Specifications | None = None
    parents: tuple[Parent, ...] = ()
    steps: tuple[Step, ...] = ()
    qualities: tuple[Quality, ...] = ()
    categories: Names = ()
    before_result: Names = ()
    """Parameters to take as they stand, though they seem to follow the result or other columns."""
    units: dict[str, str] = Field(default_factory=dict)
    alike: dict[str, tuple[Names, ...]] = Field(default_factory=dict)
    aliases: dict[str, Names] = Field(default_factory=dict)
    valid: dict[str, Range] = Field(default_factory=dict)
    bounds: dict[str, Range] = Field(default_factory=dict)
    """How low and how high a recipe may put each setting."""
    cap: Names = ()
    cap_at: float = Field(default=3.0, gt=0, allow_inf_nan=False)  # Tukey's "far out"
    files: tuple[Layout, ...] = ()

    @property
    def time(self) -> str | None:
        """The column that says when each batch was made."""
        return None if self.ordered_by == ROW_KEY else self.ordered_by

    @property
    def is_ordered(self) -> bool:
        return self.ordered_by is not None

    @property
    def derived(self) -> dict[str, Derived]:
        """The parameters that can be worked out, if the files bring what they need."""
        return derived_parameters(self)

    @property
    def causes(self) -> tuple[str, ...]:
        """Whatever a diagnosis may name."""
        return (*self.parameters, *self.derived)

    @property
    def all_units(self) -> dict[str, str]:
        waits = (name for name, derived in self.derived.items() if derived.kind == "wait")
        return dict.fromkeys(waits, WAIT_UNIT) | self.units

    @property
    def parameters(self) -> tuple[str, ...]:
        """Settings and readings, in process order."""
        return tuple(name for step in self.steps for name in (*step.settings, *step.readings))

    @property
    def settings(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.settings)

    @property
    def early_steps(self) -> tuple[Step, ...]:
        """Those whose readings may be known before a setting is chosen, and the first."""
        return self.steps[: max([1, *(at for at, step in enumerate(self.steps) if step.settings)])]

    @property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """What people may call each parameter and quality: its name, and then its aliases."""
        return {name: (name, *self.aliases.get(name, ())) for name in self.measured}

    def same_process(self, other: Self) -> bool:
        """Whether they differ only in what no diagnosis rests on, such as aliases and layouts."""
        keys = ("aliases", "bounds", "files", "weight", *Notation.model_fields)
        return self.model_copy(update={key: getattr(other, key) for key in keys}) == other

    def layout(self, path: Path) -> Layout:
        return layout_of(path, self, self.files)

    @property
    def sources(self) -> dict[str, Source]:
        """Those that are described, by their key."""
        keys = ("lab", "specifications", "step_log", "historian")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}

    @property
    def kinds(self) -> list[str]:
        """The kinds of batch, parents before their children."""
        return self.lineage(PRODUCT)

    def key(self, kind: str) -> tuple[str, ...]:
        return next((parent.key for parent in self.parents if parent.kind == kind), self.batch)

    def part(self, kind: str) -> Self:
        """The plant as one kind of batch sees it: its own steps, and those of its parents."""
        if kind == PRODUCT:
            return self
        steps = tuple(step for step in self.steps if step.on in self.lineage(kind))
        own = {"batch": self.key(kind), "steps": steps, "weight": None}
        return self.model_copy(
            update={**own, "ordered_by": None, "conditions": (), "qualities": ()}
        )

    def given_columns(self, kind: str) -> list[str]:
        """The columns that files bring for a kind of batch. The others are worked out."""
        others = {name for q in self.dated_qualities for name in q.limit_columns}
        for step in self.steps:
            others.update(step.worked_out(self.historian))
            if step.on != kind:
                others.update(step.settings, step.readings, filter(None, (step.start, step.end)))
        return [name for name in self.part(kind).columns if name not in others]

    @property
    def kind_of_column(self) -> dict[str, str]:
        return {name: kind for kind in self.kinds for name in self.given_columns(kind)}

    @property
    def measured(self) -> tuple[str, ...]:
        return (*self.parameters, *(quality.name for quality in self.qualities))

    @property
    def test_names(self) -> dict[str, str]:
        """What a lab or a specification may write for each parameter and quality."""
        given = self.kind_of_column
        names = {w: name for name, ways in self.spellings.items() for w in ways if name in given}
        return names | (self.lab.tests if self.lab else {})

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(tag for step in self.steps for tag in step.tags.values()))

    def valid_range_of_tag(self, name: str, tag: str) -> tuple[float, float]:
        return self.valid.get(name) or self.valid.get(tag) or (-math.inf, math.inf)

    @property
    def dated_qualities(self) -> list[Quality]:
        """Those whose limits come from [specifications]."""
        dated = (q for q in self.qualities if (q.lower, q.upper) == dated_limit_columns(q.name))
        return list(dated) if self.specifications else []

    @property
    def held_columns(self) -> list[str]:
        """`columns`, the times that waits need, and what only says something about cells."""
        return [*self.columns, *implied_times(self), *self.side_columns()]

    @property
    def columns(self) -> dict[str, str]:
        """Every column that is loaded, with the key of plant.toml that names it."""
        return dict(self.mentions())

    @property
    def declared_types(self) -> dict[str, Literal["text", "number", "time"]]:
        """What the description itself says that a column holds; the data decides for the rest."""
        types: dict[str, Literal["text", "number", "time"]] = {}
        if self.weight:
            types[self.weight] = "number"
        for name in (*self.conditions, *self.categories):
            types[name] = "text"
        for quality in self.qualities:
            types[quality.name] = "text" if quality.bad else "number"
            for name in quality.limit_columns:
                types[name] = "number"
        windows = (name for step in self.steps for name in (step.start, step.end))
        for name in filter(None, (self.time, *windows)):
            types[name] = "time"
        return types

    def lineage(self, kind: str) -> list[str]:
        above = (parent.kind for parent in self.parents if parent.of == kind)
        return [*(ancestor for parent in above for ancestor in self.lineage(parent)), kind]

    def side_columns(self) -> list[str]:
        coverages = [step.coverage_column(name) for step in self.steps for name in step.tags]
        return [*map(censored_column, self.measured), *coverages]

    def mentions(self) -> list[tuple[str, str]]:
        mentions = [(self.time, "time")] if self.time else []
        mentions += [(name, "conditions") for name in self.conditions]
        for step in self.steps:
            mentions += [(name, f"steps[{step.name}].settings") for name in step.settings]
            mentions += [(name, f"steps[{step.name}].readings") for name in step.readings]
        limits: dict[str, str] = {}  # qualities may share a limit column
        for quality in self.qualities:
            mentions.append((quality.name, f"qualities[{quality.name}].name"))
            for side, limit in (("lower", quality.lower), ("upper", quality.upper)):
                if isinstance(limit, str):
                    limits.setdefault(limit, f"qualities[{quality.name}].{side}")
        times: dict[str, str] = {}  # one step's end may be the next one's start
        for step in self.steps:
            for side, time in (("start", step.start), ("end", step.end)):
                if time and time != self.time:
                    times.setdefault(time, f"steps[{step.name}].{side}")
        mentions += [*limits.items(), *times.items()]
        if self.weight and self.weight not in dict(mentions):  # it may be a reading too
            mentions.append((self.weight, "weight"))
        return mentions

    @field_validator("lab", "step_log")
    @classmethod
    def _with_key(cls, source: Lab | StepLog | None, info: ValidationInfo) -> Lab | StepLog | None:
        key = info.data.get("batch", ())
        return source and source.model_copy(update={"batch": source.batch or key})

    @field_validator("steps")
    @classmethod
    def _with_summaries(cls, steps: tuple[Step, ...], info: ValidationInfo) -> tuple[Step, ...]:
        """What is worked out counts among a step's readings, unless it is listed as a setting."""
        completed = []
        for step in steps:
            if step.tags and not (step.start or step.before):
                window = {side: f"{step.name}_{side}" for side in ("start", "end")}
                step = step.model_copy(update=window)
            listed = (*step.settings, *step.readings)
            added = [n for n in step.worked_out(info.data.get("historian")) if n not in listed]
            completed.append(step.model_copy(update={"readings": (*step.readings, *added)}))
        return tuple(completed)

    @field_validator("qualities")
    @classmethod
    def _with_dated_limits(
        cls, qualities: tuple[Quality, ...], info: ValidationInfo
    ) -> tuple[Quality, ...]:
        completed = []
        for quality in qualities:
            if info.data.get("specifications") and quality == Quality(name=quality.name):
                lower, upper = dated_limit_columns(quality.name)
                quality = Quality(name=quality.name, lower=lower, upper=upper)
            completed.append(quality)
        return tuple(completed)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if problems := find_problems(self):
            raise ValueError("\n".join(problems))
        return self
