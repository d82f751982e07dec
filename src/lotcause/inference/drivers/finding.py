"""A driver as the tracer holds it: with its batches, and what it says of each of their defects."""

from dataclasses import dataclass, field

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.drivers.terms import Rule
from lotcause.schema.drivers import Driver


@dataclass(frozen=True)
class Finding:
    driver: Driver
    """Its rank is 0 if another says the same."""
    rule: Rule
    rows: Indices
    """The batches that it holds for, tested or not."""
    struck: Indices
    """Those of them that have its defect, or all but have it."""
    fired: Floats
    """For each of `struck`, the chance that it came about through the rule."""
    blame: dict[str, Floats] = field(default_factory=dict)
    """For each parameter and each of `struck`, its part in that, from 0 to 1."""
    pushers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Those in `blame` whose disturbance pushed batches into the rule, each with its path."""
    stand_ins: dict[str, str] = field(default_factory=dict)
    """Those in `blame` that would serve as well as one of the rule's own, each with that one."""
    displaces: dict[str, Floats] = field(default_factory=dict)
    """For each of `struck`, how far it takes the place of a cause that the network names."""
    suspected: dict[int, float] = field(default_factory=dict)
    """For a defect from a lot that only may be among the bad ones, the chance that it did it."""
    chance: float = 0.0
    """How often it strikes where it holds."""
    shift: float = 0.0
    """How far it moves a measured quality where it strikes, on the network's scale."""
    graded: bool = False
    """It only marks the far end of a smooth effect, which the network's links describe."""

    @property
    def is_established(self) -> bool:
        return self.driver.standing == "established"

    @property
    def is_a_hazard(self) -> bool:
        """Whether it does harm of its own, which the network's links do not describe."""
        return self.is_established and bool(self.chance)


@dataclass(frozen=True)
class Doubt:
    """Defects that the network lays on a level or a mode, which no driver bears out."""

    quality: str
    name: str
    rows: Indices
