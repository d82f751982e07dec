"""Writes a network in the Bayesian Interchange Format."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.inference.discrete.network import BLANK, Latent, Network
from lotcause.inference.variables import Category
from lotcause.schema.mining import ExportedNetwork
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.rows import Rows

_OFF_ON = ("no", "yes")
_KEYWORDS = re.compile("network|variable|probability|property|table|default|type|discrete")


@dataclass(frozen=True)
class _Node:
    name: str
    states: Sequence[str]
    table: Floats
    """A row for each combination of the parents' states, the last parent changing fastest."""
    parents: Sequence["_Node"] = ()


def export(network: Network, row: int) -> ExportedNetwork:
    """The noisy-OR is written as a chain, since one table for 30 causes has a billion rows."""
    quality, state = network.subgraph.outcome
    rows, causes = np.array([row]), network.causes[:-1]
    taken: set[str] = set()
    outcome, *parameters = _identifiers([quality, *causes], taken)
    leak, *latents = _identifiers(["unexplained", *(f"cause_{p}" for p in parameters)], taken)
    links = [*_identifiers([f"any_{n}" for n in range(1, len(causes))], taken), outcome]
    posteriors = network.posteriors(rows)[:, 0].tolist()

    so_far = _Node(leak, _OFF_ON, _either([network.leak]))
    nodes = [so_far]
    key: list[tuple[object, ...]] = [(leak, "latent cause", UNEXPLAINED, None, posteriors[-1])]
    for place, latent in enumerate(network.latents):
        parameter = _Node(parameters[place], _state_names(latent), latent.frequency[None])
        cause = _Node(latents[place], _OFF_ON, _either(latent.activation), [parameter])
        states = ("other", state) if links[place] == outcome else _OFF_ON
        so_far = _Node(links[place], states, _either([0, latent.strength, 1, 1]), [so_far, cause])
        nodes += [parameter, cause, so_far]
        seen = int(latent.states(rows)[0])
        evidence = None if seen == BLANK else parameter.states[seen]
        key.append((parameter.name, "parameter", causes[place], evidence, None))
        key.append((cause.name, "latent cause", causes[place], None, posteriors[place]))
    if not causes:
        nodes.append(_Node(outcome, ("other", state), _either([0, 1]), [so_far]))
    key.append((outcome, "quality", quality, state, None))
    blocks = ["network lotcause {\n}", *map(_variable, nodes), *map(_probability, nodes)]
    columns = ("node", "kind", "name", "evidence", "posterior")
    return ExportedNetwork("\n".join(blocks) + "\n", Rows(columns, key))


def _either(chances: Sequence[float] | Floats) -> Floats:
    return np.column_stack([1 - np.asarray(chances, float), chances])


def _state_names(latent: Latent) -> list[str]:
    if isinstance(latent.variable, Category):
        return _identifiers([*latent.variable.levels, "other"], set())
    edges = [f"{cut:.3g}".replace("-", "m").replace(".", "p") for cut in latent.cuts]
    if not edges:
        return ["any"]
    between = [f"from_{low}_to_{high}" for low, high in pairwise(edges)]
    return _identifiers([f"up_to_{edges[0]}", *between, f"above_{edges[-1]}"], set())


def _identifiers(names: Iterable[str], taken: set[str]) -> list[str]:
    """Distinct ASCII words, as BIF has no quoting. Readers find keywords even inside a word."""
    words = []
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = _KEYWORDS.sub(lambda found: found.group().upper(), re.sub(r"\W+", "_", plain))
        word = stem = stem if stem[:1].isalpha() else f"x{stem}"
        copies = 1
        while word.lower() in taken:
            copies += 1
            word = f"{stem}_{copies}"
        taken.add(word.lower())
        words.append(word)
    return words


def _variable(node: _Node) -> str:
    states = f"[ {len(node.states)} ] {{ {', '.join(node.states)} }}"
    return f"variable {node.name} {{\n  type discrete {states};\n}}"


def _probability(node: _Node) -> str:
    given = " | " + ", ".join(parent.name for parent in node.parents) if node.parents else ""
    lines = [f"probability ( {node.name}{given} ) {{"]
    for states, row in zip(product(*(p.states for p in node.parents)), node.table, strict=True):
        label = f"({', '.join(states)})" if states else "table"
        lines.append(
            f"  {label} {', '.join(np.format_float_positional(p, trim='0') for p in row)};"
        )
    return "\n".join([*lines, "}"])
