"""A fitted network as bytes, for a cache. Unlike a pickle, they can hold no code."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from lotcause.inference.baseline import Baseline
from lotcause.inference.disturbance import Disturbance
from lotcause.inference.drivers.finding import Doubt, Finding
from lotcause.inference.drivers.terms import Measure, Term
from lotcause.inference.effects import Curve, LevelTable
from lotcause.inference.like_batches import Classes
from lotcause.inference.mechanism import Mechanism, Response
from lotcause.inference.network import Network
from lotcause.inference.outcome import Outcome
from lotcause.inference.structure import Origin
from lotcause.inference.variables import Category, Number
from lotcause.schema.drivers import Breakdown, Driver

_PARTS = {
    part.__name__: part
    for part in (
        *(Network, Origin, Classes, Number, Category, Baseline, Outcome),
        *(Mechanism, Disturbance, Response, Curve, LevelTable),
        *(Finding, Doubt, Driver, Breakdown, Term, Measure),
    )
}
_ALIGNMENT = 8


def pack(network: Network) -> Iterator[bytes | memoryview]:
    """Pieces to write in turn: the arrays, the JSON that refers to them, and where that starts."""
    pieces: list[bytes | memoryview] = []
    placed: dict[int, dict[str, Any]] = {}
    size = 0

    def plain(value: Any) -> Any:
        nonlocal size
        if isinstance(value, np.ndarray):
            if id(value) not in placed:
                placed[id(value)] = {"array": [value.shape, value.dtype.str, size]}
                padding = bytes(-value.nbytes % _ALIGNMENT)
                pieces.extend([value.ravel().data, padding])
                size += value.nbytes + len(padding)
            return placed[id(value)]
        if is_dataclass(value):
            return {type(value).__name__: [plain(getattr(value, f.name)) for f in fields(value)]}
        if isinstance(value, dict):
            return {"dict": [[plain(key), plain(item)] for key, item in value.items()]}
        if isinstance(value, tuple):
            return {"tuple": list(map(plain, value))}
        if isinstance(value, list):
            return list(map(plain, value))
        return value.item() if isinstance(value, np.generic) else value

    description = json.dumps(plain(network)).encode()
    yield from (*pieces, description, size.to_bytes(_ALIGNMENT))


def unpack(content: memoryview) -> Network:
    """Its arrays are read-only views of `content`."""

    def built(tagged: dict[str, Any]) -> Any:
        [(tag, parts)] = tagged.items()
        if tag == "array":
            return np.ndarray(parts[0], parts[1], content, parts[2])
        if tag == "dict":
            return dict(parts)
        return tuple(parts) if tag == "tuple" else _PARTS[tag](*parts)

    description = content[int.from_bytes(content[-_ALIGNMENT:]) : -_ALIGNMENT]
    return json.loads(bytes(description), object_hook=built)
