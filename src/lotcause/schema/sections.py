"""What the sections of plant.toml are made of."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def checked_name(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"should be a name in quotes, not {value!r}")
    return value.strip()


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


Name = Annotated[str, BeforeValidator(checked_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
Words = Annotated[tuple[Annotated[str, BeforeValidator(_word)], ...], BeforeValidator(_as_list)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")
