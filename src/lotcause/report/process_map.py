"""Everything that the graph says between two parameters or qualities, counted."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from lotcause.schema.browsing import Blame, Opinion, ProcessMap
from lotcause.schema.claims import Claim
from lotcause.schema.diagnosis import Link


def process_map(
    edges: Iterable[pd.DataFrame], defects: pd.DataFrame, claims: Iterable[Claim]
) -> ProcessMap:
    links = [
        Link(row["source"], row["target"], row["strength"], _or_none(row["slope"]))
        for frame in edges
        for row in frame.to_dict("records")
    ]
    blamed = zip(defects["names"], defects["quality"], strict=True)
    causes = Counter((name, quality) for names, quality in blamed for name in names)
    opinions = Counter(
        (claim.cause, claim.quality or claim.effect or "", _kind(claim))
        for claim in claims
        if claim.status != "rejected"
    )
    return ProcessMap(
        sorted(links, key=lambda link: -link.strength),
        [Blame(*ends, count) for ends, count in causes.most_common()],
        [Opinion(*said, count) for said, count in opinions.most_common()],
    )


def _kind(claim: Claim) -> str:
    return "mined" if claim.is_mined else claim.stance if claim.counts else "proposed"


def _or_none(slope: float) -> float | None:
    return None if pd.isna(slope) else slope
