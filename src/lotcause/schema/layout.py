"""How a plant's files are written: the keys of plant.toml that settle what a file leaves open."""

import zoneinfo
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from lotcause.schema.names import did_you_mean
from lotcause.schema.sections import Name, Names, Section, Words

ROW_KEY = "(row)"
"""As `batch`, each row goes by its file's name and its place; as `time`, rows are in order made."""

DateOrder = Literal["day-first", "month-first", "year-first"]


class Notation(Section):
    """Given for the whole plant, or for some of its files."""

    missing: Words = ()
    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    encoding: Name | None = None
    timezone: Name | None = None
    repeated_hour: Literal["first", "second"] | None = None

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f'{encoding!r} is unknown; try "utf-8" or "cp1252"') from None
        return encoding

    @field_validator("timezone")
    @classmethod
    def _zone_exists(cls, zone: str | None) -> str | None:
        try:
            return zone and zoneinfo.ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            hint = did_you_mean(zone or "", sorted(zoneinfo.available_timezones()))
            raise ValueError(f'{zone!r} is not a zone like "Europe/Berlin".{hint}') from None


class Layout(Notation):
    """A [[files]] section."""

    match: Name = "*"
    sheet: Name | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    columns: Names = ()
    """The names of the columns of a file that has no header."""
    rename: dict[str, Name] = Field(default_factory=dict)
    time_of_day: dict[str, Name] = Field(default_factory=dict)
    """For a column of dates, the column that holds their times."""


def layout_of(path: Path, notation: Notation, sections: Sequence[Layout]) -> Layout:
    """The plant's notation, overlaid with each section that matches the file's name."""
    keys = {key: getattr(notation, key) for key in Notation.model_fields}
    for section in sections:
        if section.match == path.name or fnmatchcase(path.name.lower(), section.match.lower()):
            missing = (*keys["missing"], *section.missing)
            keys |= section.model_dump(exclude_defaults=True) | {"missing": missing}
    return Layout(**keys)
