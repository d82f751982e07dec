"""The plant description: which column is what."""

import codecs
import math
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from lotcause.schema.names import did_you_mean, fold, quoted
from lotcause.schema.ontology import UNEXPLAINED

MAX_COLUMNS = 5_000


def _name(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"should be a name in quotes, not {value!r}")
    return value.strip()


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _limit(value: object) -> float | str | None:
    if value is None or isinstance(value, str):
        return value and _name(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"should be a number, or a column's name in quotes, not {value!r}")
    return float(value)


Name = Annotated[str, BeforeValidator(_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
Words = Annotated[tuple[Annotated[str, BeforeValidator(_word)], ...], BeforeValidator(_as_list)]
Limit = Annotated[float | str | None, BeforeValidator(_limit)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Step(_Section):
    name: Name
    settings: Names = ()
    readings: Names = ()
    equipment: Name | None = None


class Quality(_Section):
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


class Plant(_Section):
    name: Name
    batch: Names = Field(min_length=1)
    time: Name | None = None
    conditions: Names = ()
    steps: tuple[Step, ...] = ()
    qualities: tuple[Quality, ...] = ()
    categories: Names = ()
    units: dict[str, str] = {}
    alike: dict[str, tuple[Names, ...]] = {}
    aliases: dict[str, Names] = {}
    missing: Words = ()
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first", "year-first"] | None = None
    encoding: Name | None = None

    @property
    def parameters(self) -> tuple[str, ...]:
        """Settings and readings, in process order."""
        return tuple(name for step in self.steps for name in (*step.settings, *step.readings))

    @property
    def spellings(self) -> dict[str, tuple[str, ...]]:
        """What people may call each parameter and quality: its name, and then its aliases."""
        names = (*self.parameters, *(quality.name for quality in self.qualities))
        return {name: (name, *self.aliases.get(name, ())) for name in names}

    def same_process(self, other: Self) -> bool:
        """Whether they differ in nothing but aliases, on which no analysis rests."""
        return self.model_copy(update={"aliases": other.aliases}) == other

    @property
    def columns(self) -> dict[str, str]:
        """Every column that is loaded, with the key of plant.toml that names it."""
        return dict(self._mentions())

    @property
    def declared_types(self) -> dict[str, Literal["text", "number", "time"]]:
        """What the description itself says that a column holds; the data decides for the rest."""
        types: dict[str, Literal["text", "number", "time"]] = {}
        for name in (*self.conditions, *self.categories):
            types[name] = "text"
        for quality in self.qualities:
            types[quality.name] = "text" if quality.bad else "number"
            for name in quality.limit_columns:
                types[name] = "number"
        if self.time:
            types[self.time] = "time"
        return types

    def _mentions(self) -> list[tuple[str, str]]:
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
        return [*mentions, *limits.items()]

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f'{encoding!r} is unknown; try "utf-8" or "cp1252"') from None

    @model_validator(mode="after")
    def _names_fit_together(self) -> Self:
        problems = []
        keys: dict[str, str] = {}
        for name, key in self._mentions():
            if name in keys:
                problems.append(f"{key}: column {quoted(name)} is already named by {keys[name]}")
            keys.setdefault(name, key)
        if UNEXPLAINED in keys:
            problems.append(f"{keys[UNEXPLAINED]}: {quoted(UNEXPLAINED)} is a reserved name")
        if len(keys) > MAX_COLUMNS:
            problems.append(f"it names {len(keys):,} columns, and the limit is {MAX_COLUMNS:,}")
        for key, names in (("steps", [step.name for step in self.steps]), ("batch", self.batch)):
            repeated = [name for name, count in Counter(names).items() if count > 1]
            problems += [f"{key}: {quoted(name)} is there twice" for name in repeated]
        for key, names, known, what in (
            ("categories", self.categories, (*self.parameters, *self.conditions), "a parameter"),
            ("alike", tuple(self.alike), self.conditions, "a condition"),
            ("units", tuple(self.units), tuple(keys), "a column that this file names"),
            ("aliases", tuple(self.aliases), tuple(self.spellings), "a parameter or a quality"),
        ):
            problems += [
                f"{key}: {quoted(name)} is not {what}.{did_you_mean(name, known)}"
                for name in names
                if name not in known
            ]
        owners = {fold(name): name for name in self.spellings}
        for name, aliases in self.aliases.items():
            for alias in aliases:
                if (owner := owners.setdefault(fold(alias), name)) != name:
                    problems.append(
                        f"aliases.{name}: {quoted(alias)} already means {quoted(owner)}"
                    )
        if problems:
            raise ValueError("\n".join(problems))
        return self
