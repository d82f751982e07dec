"""Reads plant.toml, with errors that name the key."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lotcause.errors import InputError
from lotcause.schema.layout import Layout
from lotcause.schema.names import did_you_mean
from lotcause.schema.plant import Plant, Quality, Step
from lotcause.schema.sources import Historian, Lab, Parent, Specifications, StepLog

_LISTS: dict[int | str, type[BaseModel]] = {
    "steps": Step,
    "qualities": Quality,
    "parents": Parent,
    "files": Layout,
}
_SECTIONS: dict[int | str, type[BaseModel]] = {
    **_LISTS,
    "lab": Lab,
    "historian": Historian,
    "step_log": StepLog,
    "specifications": Specifications,
}


def read_plant(path: Path) -> Plant:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path} nests its brackets too deeply, or has too long a number."
        ) from None
    try:
        return Plant.model_validate(document)
    except ValidationError as error:
        # A list is also reported as too short when its only item is wrong.
        errors = [e for e in error.errors() if e["type"] != "too_short" or not e["input"]]
        lines = [line for found in errors for line in _explain(found, document).splitlines()]
        raise InputError("\n".join(f"{path}: {line}" for line in lines)) from None


def _explain(error: ErrorDetails, document: dict[str, Any]) -> str:
    location = error["loc"]
    key = _key_path(location, document)
    match error["type"]:
        case "missing" | "too_short":
            return f"{key} is required."
        case "extra_forbidden":
            name = str(location[-1])
            known = _keys(_SECTIONS.get(location[0], Plant))
            if name in _keys(Plant):
                return f"{key} belongs at the top of the file, above the first [[section]]."
            hint = did_you_mean(name, known) or f" The keys here are {', '.join(known)}."
            return f"{key} is not a known key.{hint}"
        case "model_type" if location[0] not in _LISTS:
            return f"{key}: write it as one [{key}] section."
        case "tuple_type" | "model_type" if location[0] in _LISTS:
            return f"{key}: write each one as a [[{location[0]}]] section."
    reason = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {reason}" if key else reason


def _keys(section: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _key_path(location: tuple[int | str, ...], document: dict[str, Any]) -> str:
    """`steps[F1].settings`: a section goes by its name, or else by its number from 1."""
    if len(location) < 2 or location[0] not in _LISTS:
        return ".".join(part for part in location if isinstance(part, str))
    section = document[str(location[0])][location[1]]
    keys = ("name", "kind", "match") if isinstance(section, dict) else ()
    name = next((section[key] for key in keys if key in section), None)
    return ".".join([f"{location[0]}[{name or int(location[1]) + 1}]", *map(str, location[2:3])])
