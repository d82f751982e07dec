"""Holds the edges of claims to their source: what each Claim node says."""

from collections.abc import Iterator

from lotcause.kg.check.declared import violation
from lotcause.kg.check.observed import differences
from lotcause.kg.claims import claim_edges, parse_conditions, stored_claims
from lotcause.kg.pending import PendingChanges
from lotcause.schema.graph import Graph
from lotcause.schema.ontology import CLAIM
from lotcause.schema.violations import Violation


def claimed_violations(graph: Graph) -> Iterator[Violation]:
    claims = graph[CLAIM]
    targets = claims[["quality", "effect"]].notna().sum(axis="columns")
    yield violation(CLAIM, "should have either a quality or an effect", claims[targets != 1])
    garbled = claims.loc[
        [parse_conditions(text) is None for text in claims["conditions"].fillna("")]
    ]
    yield violation(CLAIM, "conditions is not a JSON object of text", garbled)
    if garbled.empty and claims[["id", "cause", "source"]].notna().all(axis=None):
        snapshot = PendingChanges(0, graph.__getitem__)
        for kind, built in claim_edges(snapshot, stored_claims(snapshot)).items():
            yield from differences(kind, graph[kind], built, "what the claims say")
