"""The cookbook's questions, which the Query page and docs/cookbook.md both show."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Question:
    key: str
    topic: str
    title: str
    cypher: str
    remark: str = ""
    parameters: dict[str, str] = field(default_factory=dict)


@cache
def questions() -> dict[str, Question]:
    text = files("lotcause.web").joinpath("cookbook.toml").read_text(encoding="utf-8")
    return {key: Question(key, **facts) for key, facts in tomllib.loads(text).items()}
