"""Claims and their sources, to and from the graph.

A Claim node holds all that it says, and its edges are built from that. While something that it
names is missing from the graph it is dormant, with no edge but STATED_BY. So an ingest can remove a
result, a condition or a parameter and bring it back, and no person's claim is lost.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from lotcause.errors import StoreError
from lotcause.kg.frames import ENDS, conform
from lotcause.kg.process import add_derived
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema import ontology
from lotcause.schema.batches import Update, among
from lotcause.schema.claims import Claim
from lotcause.schema.names import compound_key

_FIELDS = [field.name for field in fields(Claim)]
_CONDITIONS = TypeAdapter(dict[str, str])
_DATES = ("stated_on", "reviewed_on")
_SUBJECT_EDGES = (
    ontology.BLAMES,
    ontology.ABOUT_RESULT,
    ontology.ABOUT_QUALITY,
    ontology.ABOUT_PARAMETER,
    ontology.HOLDS_UNDER,
)


def read_claims(graph: Snapshot, *, dormant: bool = False) -> list[Claim]:
    """The claims, of any status, by id. Dormant ones are left out unless asked for."""
    linked = set(graph.edges(ontology.BLAMES)["source"])
    return [claim for key, claim in stored_claims(graph).items() if dormant or key in linked]


def put_claims(graph: Transaction, claims: Iterable[Claim], remove: Collection[str] = ()) -> None:
    """Remove the claims with the ids in `remove`, then add `claims` or overwrite their like."""
    stored = stored_claims(graph)
    kept = {key: claim for key, claim in stored.items() if key not in remove}
    _store(graph, stored, kept | _by_id(claims))


def replace_mined(
    graph: Transaction, claims: Iterable[Claim], qualities: Collection[str] | None = None
) -> None:
    """Replace the mined claims about `qualities` (by default, all). Reviewed ones stay as is."""
    stored = stored_claims(graph)
    kept = {
        key: claim
        for key, claim in stored.items()
        if not (claim.is_mined and (qualities is None or claim.quality in qualities))
    }
    _store(graph, stored, _by_id(claims) | kept)


def write_credibility(graph: Transaction, credibility: Mapping[str, float]) -> None:
    """Replace the credibility of every source. One that is left out has none."""
    stored = graph.nodes(ontology.SOURCE)
    rated = conform(ontology.SOURCE, stored.assign(credibility=stored["name"].map(credibility)))
    if not rated.equals(stored):
        graph.put_nodes(ontology.SOURCE, rated)


def follow_update(graph: Transaction, update: Update) -> None:
    """Withdraw the mined claims that an ingest outdates, and link the others to what is there."""
    if stored := stored_claims(graph):
        changed = set(update.changed)
        kept = {
            key: claim
            for key, claim in stored.items()
            if not (claim.is_mined and (update.plant_changed or claim.batch in changed))
        }
        _store(graph, stored, kept)


def stored_claims(graph: Snapshot) -> dict[str, Claim]:
    """Every claim, by the id of its node."""
    nodes = graph.nodes(ontology.CLAIM)
    values = nodes[_FIELDS].astype(object).where(nodes[_FIELDS].notna(), None)
    claims = []
    for row in values.itertuples(index=False, name=None):
        given: dict[str, Any] = dict(zip(_FIELDS, row, strict=True))
        given["conditions"] = parse_conditions(given["conditions"])
        if given["conditions"] is None:
            raise StoreError("A claim's conditions are damaged. `lotcause check` names it.")
        given |= {name: given[name] and given[name].date() for name in _DATES}
        claims.append(Claim(**given))
    return dict(zip(nodes["id"], claims, strict=True))


def parse_conditions(text: str | None) -> tuple[tuple[str, str], ...] | None:
    """None if another client has left there something else than kinds and values."""
    try:
        return tuple(_CONDITIONS.validate_json(text or "{}").items())
    except ValidationError:
        return None


def claim_edges(
    graph: Snapshot, claims: Mapping[str, Claim]
) -> dict[ontology.EdgeType, pd.DataFrame]:
    """The edges that `claims` should have, given the nodes that the graph holds."""
    pairs: dict[ontology.EdgeType, list[tuple[str, str]]] = {kind: [] for kind in _SUBJECT_EDGES}
    for key, claim in claims.items():
        for kind, target in _subjects(claim):
            pairs[kind].append((key, target))
    edges = {kind: conform(kind, pd.DataFrame(rows, columns=ENDS)) for kind, rows in pairs.items()}
    dormant: set[str] = set()
    for kind, frame in edges.items():
        if len(frame):
            present = among(frame["target"], graph.nodes(kind.target)[kind.target.key])
            dormant.update(frame["source"][~present])
    edges = {kind: frame[~among(frame["source"], dormant)] for kind, frame in edges.items()}
    stated = [(key, claim.source) for key, claim in claims.items()]
    edges[ontology.STATED_BY] = pd.DataFrame(stated, columns=ENDS)
    return {kind: conform(kind, frame) for kind, frame in edges.items()}


def _subjects(claim: Claim) -> list[tuple[ontology.EdgeType, str]]:
    if claim.quality is None:
        about = (ontology.ABOUT_PARAMETER, claim.effect or "")
    elif claim.batch is None:
        about = (ontology.ABOUT_QUALITY, claim.quality)
    else:
        about = (ontology.ABOUT_RESULT, compound_key(claim.batch, claim.quality))
    under = [(ontology.HOLDS_UNDER, compound_key(*condition)) for condition in claim.conditions]
    return [(ontology.BLAMES, claim.cause), about, *under]


def _by_id(claims: Iterable[Claim]) -> dict[str, Claim]:
    return {claim.id: claim for claim in claims}


def _store(graph: Transaction, stored: dict[str, Claim], wanted: dict[str, Claim]) -> None:
    """Leave just `wanted`, and touch nothing that is right already: that would be a revision."""
    graph.remove_nodes(ontology.CLAIM, sorted(stored.keys() - wanted.keys()))
    add_derived(graph, (claim.cause for claim in wanted.values()))
    changed = [_node(claim) for key, claim in wanted.items() if stored.get(key) != claim]
    graph.put_nodes(ontology.CLAIM, pd.DataFrame(changed))
    known = set(graph.nodes(ontology.SOURCE)["name"])
    sources = {claim.source for claim in wanted.values()}
    graph.remove_nodes(ontology.SOURCE, sorted(known - sources))
    graph.put_nodes(ontology.SOURCE, pd.DataFrame({"name": sorted(sources - known)}))
    for kind, edges in claim_edges(graph, wanted).items():
        if not edges.equals(graph.edges(kind)):
            graph.replace_edges(kind, edges)


def _node(claim: Claim) -> dict[str, Any]:
    node = {name: getattr(claim, name) for name in ("id", *_FIELDS)}
    conditions = json.dumps(dict(claim.conditions), ensure_ascii=False)
    return node | {"conditions": conditions if claim.conditions else None}
