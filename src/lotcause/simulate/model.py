"""A process as a list of formulas, from which batches can be made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from numpy.typing import NDArray

from lotcause.schema.plant import Plant, Quality, Step

Column = NDArray[Any]
Columns = Mapping[str, Column]
Formula = Callable[[Columns, Columns], Column | float]
"""From the batch's values so far, and the values of a perfect batch of its class."""


@dataclass(frozen=True)
class Variable:
    name: str
    role: Literal["setting", "reading", "quality", "hidden"]
    formula: Formula
    noise: float = 0.0
    fault_rate: float = 0.0
    """The share of batches with a fault. On a quality, these are faults that nothing records."""
    step: str = ""
    unit: str = ""
    part_of: str = ""
    """For a hidden variable, the parameter whose own mechanism it belongs to."""


@dataclass(frozen=True)
class Category:
    """A setting with levels. A fault puts it at `faulty`."""

    name: str
    step: str
    levels: tuple[str, ...]
    faulty: str = ""
    fault_rate: float = 0.0
    lot_size: int = 0
    """If given, the levels are lots, each used for so many batches in turn."""
    role = "setting"
    unit = ""
    part_of = ""


@dataclass(frozen=True)
class Harm:
    """What everyday values do in a region, or a lot does. A healthy process would be spared it."""

    name: str
    formula: Formula
    causes: tuple[str, ...]
    role = "hidden"
    step = ""
    unit = ""


@dataclass(frozen=True)
class Process:
    name: str
    conditions: Mapping[str, Mapping[str, float]]
    """For each condition, how often each of its values is made."""
    variables: Sequence[Variable | Category | Harm]
    """In causal order."""
    remembers: bool = False
    """Whether a formula looks at earlier batches."""

    def make(self, conditions: Columns, draws: Columns, perfect: Columns | None) -> Columns:
        """Every variable of every batch. `draws` holds a level, or noise in standard deviations."""
        values = dict(conditions)
        for variable in self.variables:
            value = draws[variable.name]
            if isinstance(variable, Variable):
                value = variable.formula(values, perfect or values) + variable.noise * value
            elif isinstance(variable, Harm):
                value = variable.formula(values, perfect or values) * value
            values[variable.name] = value
        return values

    def holding(self, aims: Mapping[str, float | str], scatter: Mapping[str, float]) -> "Process":
        """The same process, with some variables set by decree and so free of faults.

        `scatter` gives the standard deviation of a number, which otherwise keeps its own.
        """

        def held(variable: Variable | Category | Harm) -> Variable | Category | Harm:
            if isinstance(variable, Harm) or (aim := aims.get(variable.name)) is None:
                return variable
            if isinstance(variable, Category):
                return replace(variable, levels=(str(aim),), fault_rate=0.0)
            noise = scatter.get(variable.name, variable.noise)
            return replace(variable, formula=lambda *_: float(aim), noise=noise, fault_rate=0.0)

        return replace(self, variables=list(map(held, self.variables)))

    def describe(self) -> Plant:
        recorded = [variable for variable in self.variables if variable.role != "hidden"]

        def names(role: str, step: str) -> tuple[str, ...]:
            return tuple(sorted(v.name for v in recorded if (v.role, v.step) == (role, step)))

        steps = dict.fromkeys(variable.step for variable in recorded if variable.step)
        return Plant(
            name=self.name,
            batch=("batch",),
            time="made_at",
            conditions=tuple(self.conditions),
            steps=tuple(
                Step(name=step, settings=names("setting", step), readings=names("reading", step))
                for step in steps
            ),
            qualities=tuple(
                Quality(name=name, lower=f"{name}_min", upper=f"{name}_max")
                for name in names("quality", "")
            ),
            units={variable.name: variable.unit for variable in recorded if variable.unit},
        )
