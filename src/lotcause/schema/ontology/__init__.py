"""The ontology: every kind of node and edge, declared once.

Store tables, OWL, SHACL, the rules of `check` and the reference page (docs/graph.md) are generated
from these modules. `aligned` names the broader terms in published vocabularies.
"""

# ruff: noqa: F403, F405
from lotcause.schema.ontology import (
    alerts,
    charts,
    claimed,
    drivers,
    models,
    observed,
    recipes,
    rules,
    traced,
)
from lotcause.schema.ontology.claimed import *
from lotcause.schema.ontology.kinds import *
from lotcause.schema.ontology.observed import *
from lotcause.schema.ontology.traced import *

_DECLARED = {
    value: None
    for module in (observed, claimed, traced, drivers, charts, alerts, models, recipes, rules)
    for value in vars(module).values()
    if isinstance(value, NodeType | EdgeType)
}
NODE_TYPES = tuple(kind for kind in _DECLARED if isinstance(kind, NodeType))
EDGE_TYPES = tuple(kind for kind in _DECLARED if isinstance(kind, EdgeType))
KINDS: tuple[Kind, ...] = (*NODE_TYPES, *EDGE_TYPES)
