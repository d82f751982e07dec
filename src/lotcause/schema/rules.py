"""Operator rules: when people changed a setting, and what follows for the state of the process."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lotcause.schema.ontology.rules import ACTIONS

RAISE, LOWER, SWITCH = ACTIONS
HOLD, NO_ADVICE = "hold", "no advice"

Comparison = Literal[">", ">=", "<", "<=", "=", "!="]
_COMPARISONS = {
    ">": (operator.gt, "is above"),
    ">=": (operator.ge, "is at least"),
    "<": (operator.lt, "is below"),
    "<=": (operator.le, "is at most"),
    "=": (operator.eq, "is"),
    "!=": (operator.ne, "is not"),
}

State = Mapping[str, float | str | None]


def shown(value: float | str | None) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


@dataclass(frozen=True)
class Condition:
    column: str
    operator: Comparison
    value: float | str

    def holds(self, values: Any) -> Any:
        """For one value, or for a column of them."""
        return _COMPARISONS[self.operator][0](values, self.value)

    def in_words(self) -> str:
        return f"{self.column} {_COMPARISONS[self.operator][1]} {shown(self.value)}"


@dataclass(frozen=True)
class Rule:
    action: str
    """RAISE, LOWER, or SWITCH for a setting that is a category."""
    to: str | None
    """The category that it switches to."""
    conditions: tuple[Condition, ...]
    """The one that tells most comes first."""
    support: int = 0
    """The events that it accounts for."""
    samples: int = 0
    """The samples in which it holds."""
    step: float | None = None
    """The median size of those events."""
    profile: tuple[tuple[float, float], ...] = ()
    """Values of the first condition's column, and how often the action followed there."""

    @property
    def precision(self) -> float:
        return self.support / self.samples

    def spent(self, values: Any, span: tuple[float, float] | None) -> Any:
        """Whether the setting is where the rule would take it, or at that end of its `span`."""
        if span is None:
            return values == self.to
        return values >= span[1] if self.action == RAISE else values <= span[0]

    def in_words(self, setting: str) -> str:
        deed = f"{self.action.title()} {setting}" + ("" if self.to is None else f" to {self.to}")
        return f"{deed} when {' and '.join(c.in_words() for c in self.conditions)}."


class Score(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class Reaction(NamedTuple):
    """How promptly operators act, in samples."""

    shortest: int = 0
    longest: int = 0
    settling: int = 0
    """How long they leave a change to take effect."""


class Excerpt(NamedTuple):
    """A stretch of the log to draw, with the places in it that events follow."""

    times: tuple[float | str, ...] = ()
    values: tuple[float | str, ...] = ()
    events: tuple[int, ...] = ()
    clock: str = "Row"
    """The name of the column of times."""


@dataclass(frozen=True)
class RuleSet:
    """What one log shows about one setting. It has no rules when `refusal` says why."""

    setting: str
    log: str
    samples: int
    events: int
    excerpt: Excerpt
    notes: tuple[str, ...] = ()
    refusal: str | None = None
    scores: dict[str, Score] = field(default_factory=dict)
    """Precision, recall, specificity, F1 and accuracy, on blocks of time that were held out."""
    chance: float | None = None
    """The best F1 that takes no notice of the state."""
    reaction: Reaction = field(default_factory=Reaction)
    rules: tuple[Rule, ...] = ()
    """Where several hold, the first counts."""
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """With `ranges`, what the log held of the setting and of each column that a rule reads."""

    @property
    def f1(self) -> float | None:
        return self.scores["f1"].value if self.scores else None

    @property
    def needed(self) -> list[str]:
        """The columns that the rules read."""
        return list(dict.fromkeys(c.column for rule in self.rules for c in rule.conditions))


@dataclass(frozen=True)
class Advice:
    row: int
    """The state's row in its file or stream."""
    setting: str
    action: str
    """A rule's action, HOLD, or NO_ADVICE."""
    to: str | None
    step: float | None
    rule: int | None
    """Numbered from 1."""
    reason: str
