"""What is asked of a search for recipes, what it finds, and how an adopted recipe has fared."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, fields
from datetime import datetime
from typing import Any, Literal

from lotcause.schema.rows import Rows

Value = float | str
Window = tuple[float | None, float | None]
"""Both ends count, and an open one is None."""
Verdict = Literal["found", "out of reach", "not predictable", "too little history"]

NEEDED_CHANCE = 0.9


@dataclass(frozen=True)
class Goals:
    """With every name as the plant spells it."""

    targets: Mapping[str, Window | None] = field(default_factory=dict)
    """None stands for the quality's specification."""
    directions: Mapping[str, int] = field(default_factory=dict)
    """1 for a quality or setting to maximise, and -1 for one to minimise."""
    fixed: Mapping[str, Value] = field(default_factory=dict)
    bounds: Mapping[str, Window] = field(default_factory=dict)
    held: Mapping[str, float] = field(default_factory=dict)
    """How closely a setting can be held: 95% of batches come within this of the aim."""
    chance: float = NEEDED_CHANCE
    """The chance of meeting the targets that minimising or maximising must leave."""

    @property
    def names(self) -> list[str]:
        """Whatever has a target or a direction."""
        return list(dict.fromkeys([*self.directions, *self.targets]))


@dataclass(frozen=True)
class Forecast:
    """The median result, and the range of nine batches in ten."""

    expected: float
    low: float
    high: float


@dataclass(frozen=True)
class Recipe:
    settings: dict[str, Value]
    """Every setting, in process order."""
    windows: dict[str, tuple[float, float]]
    """The operating window of each number that matters."""
    chance: float | None
    """Of meeting every target, with the settings in their windows. None if there is no target."""
    chance_at_todays_scatter: float | None
    chance_held_exactly: float | None
    others_in_spec: float | None
    """The chance that the qualities with no goal are all in specification."""
    forecasts: dict[str, Forecast]
    batches_near: int
    met_near: float | None
    """The share of those batches that met the targets."""

    def outcome(self, name: str) -> float:
        """The expected value of a quality, or the value of a setting."""
        return (
            self.forecasts[name].expected if name in self.forecasts else float(self.settings[name])
        )


@dataclass(frozen=True)
class Advice:
    verdict: Verdict
    statement: str
    goals: Goals
    product: dict[str, str]
    """The conditions that it is for."""
    recipes: Sequence[Recipe] = ()
    """Best first. For conflicting goals they are the Pareto front, best at the first goal first."""
    notes: Sequence[str] = ()
    today: dict[str, Value] = field(default_factory=dict)
    """The usual value of each setting and quality."""
    chance_today: float | None = None
    """The share of recent like batches that met the targets."""
    others_in_spec_today: float | None = None
    matter: Sequence[str] = ()
    """The settings that a recipe prescribes. The others stay at today's practice."""
    past: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    """For figures: recent like batches' qualities, and their settings that matter."""

    def given(self) -> dict[str, Value]:
        """The product, and the incoming material that was given."""
        fixed = {name: v for name, v in self.goals.fixed.items() if name not in self.matter}
        return {**self.product, **fixed}

    def rows(self) -> Rows:
        """A row for each recipe. A setting keeps its name, if one of our columns has it too."""
        records = []
        for number, recipe in enumerate(self.recipes, 1):
            first = {
                "recipe": number,
                "chance": recipe.chance,
                "chance_today": self.chance_today,
                "chance_at_todays_scatter": recipe.chance_at_todays_scatter,
                "chance_held_exactly": recipe.chance_held_exactly,
                "others_in_spec": recipe.others_in_spec,
                "batches_near": recipe.batches_near,
                "met_near": recipe.met_near,
            }
            record: dict[str, Any] = {
                f"_{name}" if name in recipe.settings else name: value
                for name, value in first.items()
            }
            record |= self.given() | recipe.settings
            for name, forecast in recipe.forecasts.items():
                record[name] = forecast.expected
            ranges = {name: (f.low, f.high) for name, f in recipe.forecasts.items()}
            for name, ends in (recipe.windows | ranges).items():
                for side, end in zip(("low", "high"), ends, strict=True):
                    column = f"{name}_{side}"
                    record[f"_{column}" if column in record else column] = end
            records.append(record)
        columns = list(records[0]) if records else ["recipe", "chance"]
        return Rows(columns, [list(record.values()) for record in records])


@dataclass(frozen=True)
class Adopted:
    name: str
    adopted_at: datetime
    """In UTC, as is `starts_at`."""
    starts_at: datetime | None
    """Batches made from then on are the later ones. None if the plant records no time."""
    batches_before: int
    """How many batches the store held, which is where the later ones start if there is no time."""
    conditions: dict[str, str]
    targets: dict[str, Window | None]
    """For each quality that had a goal. None stands for its specification."""
    settings: dict[str, Value]
    """Those that it prescribes."""
    windows: dict[str, tuple[float, float]]
    chance: float | None


@dataclass(frozen=True)
class Period:
    """One quality in some batches, held against the recipe's target."""

    batches: int
    met: float | None = None
    mean: float | None = None
    cpk: float | None = None
    ppk: float | None = None


@dataclass(frozen=True)
class Comparison:
    quality: str
    before: Period
    after: Period
    following: Period
    """Those of `after` that followed the recipe."""


@dataclass(frozen=True)
class Review:
    recipe: Adopted
    verdict: Literal[
        "too early", "not followed", "better", "worse", "no clear change", "no capability"
    ]
    statement: str
    later: int
    followed: int
    kept_to: dict[str, float]
    """For each setting, the share of later batches that kept to the recipe."""
    met_before: float | None
    met_after: float | None
    comparisons: Sequence[Comparison]


def review_rows(reviews: Sequence[Review]) -> Rows:
    """A row for each recipe and quality."""
    periods = ("before", "after", "following")
    columns = ["recipe", "adopted_at", "verdict", "chance", "later", "followed", "quality"]
    columns += [f"{part.name}_{period}" for period in periods for part in fields(Period)]
    rows = [
        [
            *(each.recipe.name, each.recipe.adopted_at.isoformat(" ", "seconds"), each.verdict),
            *(each.recipe.chance, each.later, each.followed, comparison.quality),
            *(value for period in periods for value in astuple(getattr(comparison, period))),
        ]
        for each in reviews
        for comparison in each.comparisons or [Comparison("", Period(0), Period(0), Period(0))]
    ]
    return Rows(columns, rows)
