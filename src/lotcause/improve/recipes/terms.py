"""The shapes from which a response is built: lines, bends, levels, and products of two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats

Values = Mapping[str, Floats]
"""Arrays that broadcast together. A category is the number of its level, and -1 for none."""

_FINE_BUMPS = 9
_BROAD_BUMPS = 4
_WARP_AT = np.linspace(0, 1, 9)


@dataclass(frozen=True, eq=False)
class Shape:
    """Some columns that are worked out from one input, on a new last axis."""

    name: str
    columns: Callable[[Floats], Floats]


Term = tuple[Shape, ...]
"""One shape, or the product of two."""


@dataclass(frozen=True)
class Shapes:
    alone: Sequence[Shape]
    """The ways in which an input may act by itself, the plainest first."""
    paired: Sequence[Shape]
    """Those in which it may act together with another."""


def shapes_of(name: str, values: Floats, *, levels: bool) -> Shapes:
    def shape(raw: Callable[[Floats], Floats]) -> Shape:
        """Centred, and with a variance of 1 in all, so that one prior suits every shape."""
        sample = raw(values)
        mean, size = sample.mean(axis=0), np.sqrt(sample.var(axis=0).sum()) or 1.0
        return Shape(name, lambda x: (raw(x) - mean) / size)

    distinct = np.unique(values)
    if levels:
        by_level = shape(lambda x: (x[..., None] == distinct[distinct >= 0]) * 1.0)
        return Shapes([by_level], [by_level])
    low, high, centre = distinct[0], distinct[-1], values.mean()
    line = shape(lambda x: x.clip(low, high)[..., None])
    if len(distinct) < 3:
        return Shapes([line], [line])
    # Half by rank and half by value: fine where batches are many, and yet not blind in the tails.
    knots = np.unique(np.quantile(values, _WARP_AT))
    ranks = np.array([(values < knot).mean() + (values <= knot).mean() for knot in knots]) / 2
    warped = (ranks + (knots - low) / (high - low)) / 2

    def bumps(count: int) -> Shape:
        tops = np.linspace(warped[0], warped[-1], count)
        width = 1.5 * (tops[1] - tops[0])
        return shape(
            lambda x: np.exp(-(((np.interp(x, knots, warped)[..., None] - tops) / width) ** 2))
        )

    square = shape(lambda x: (x.clip(low, high)[..., None] - centre) ** 2)
    return Shapes([line, square, bumps(_FINE_BUMPS)], [line, bumps(_BROAD_BUMPS)])


def bases(terms: Sequence[Term], values: Values) -> list[Floats]:
    """The columns of each term."""
    worked = {s: s.columns(values[s.name]) for s in {shape for term in terms for shape in term}}

    def product(first: Floats, second: Floats) -> Floats:
        both = first[..., :, None] * second[..., None, :]
        return both.reshape(*both.shape[:-2], first.shape[-1] * second.shape[-1])

    return [product(*map(worked.__getitem__, t)) if len(t) > 1 else worked[t[0]] for t in terms]
