"""What each defect is put down to: the stored causes, unless a person has said otherwise."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.credibility import affirms, confirmed_causes, settles
from lotcause.inference.knowledge import Knowledge
from lotcause.report.ledger import NOT_TRACED, REJECTED, Ledger
from lotcause.schema.batches import among
from lotcause.schema.claims import Claim
from lotcause.schema.names import compound_key
from lotcause.schema.ontology import UNEXPLAINED

_COLUMNS = ("row", "batch", "quality", "verdict", "cause", "names", "chance", "confirmed")


class Findings:
    def __init__(self, ledger: Ledger, causes: pd.DataFrame, claims: Sequence[Claim]) -> None:
        self.ledger, self.causes, self._claims = ledger, causes, claims

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.ledger.table, self._claims)

    def of(self, batches: Mask) -> pd.DataFrame:
        """A row for each of their defects, in order of time, with the `names` of its causes."""
        if np.count_nonzero(batches) == 1:  # a batch's page need not wait for all the others
            return self._work_out(batches)
        return self.defects[batches[self.defects["row"]]]

    @cached_property
    def defects(self) -> pd.DataFrame:
        return self._work_out(self.ledger.defective)

    def _work_out(self, batches: Mask) -> pd.DataFrame:
        defects = {
            compound_key(batch, quality): (row, batch, quality)
            for quality, failed in self.ledger.failed.items()
            for row, batch in zip(
                np.flatnonzero(failed & batches),
                self.ledger.ids[failed & batches].tolist(),
                strict=True,
            )
        }
        causes = self.causes[among(self.causes["result"], defects)]
        verdicts = dict(causes.loc[causes["rank"] == 1, ["result", "verdict"]].to_numpy().tolist())
        leading, confirmed = _leading(causes), confirmed_causes(self._claims)
        denied = {
            (c.batch, c.quality, c.cause) for c in self._claims if settles(c) and not affirms(c)
        }
        rows = []
        for result, (row, batch, quality) in defects.items():
            verdict, sure = verdicts.get(result, NOT_TRACED), confirmed.get((batch, quality))
            chances = {n: p for n, p in leading[result] if (batch, quality, n) not in denied}
            names = sorted(sure - {UNEXPLAINED} if sure else chances)
            if sure:
                verdict = "explained" if names else "unexplained"
            elif verdict == "explained" and not names:
                verdict = REJECTED
            cause = (" and " if sure else " or ").join(names) or None
            chance = max(chances.values(), default=None)
            rows.append((row, batch, quality, verdict, cause, names, chance, bool(sure)))
        frame = pd.DataFrame(rows, columns=_COLUMNS).astype({"row": np.intp, "confirmed": bool})
        return frame.sort_values("row", kind="stable")


def _leading(causes: pd.DataFrame) -> dict[str, list[tuple[str, float]]]:
    """For each explained result, its first cause and any that cannot be told from it."""
    named = causes[(causes["verdict"] == "explained") & (causes["name"] != UNEXPLAINED)]
    best = named[named["group"] == named.groupby("result")["group"].transform("first")]
    leading = defaultdict(list)
    for result, name, chance in best[["result", "name", "probability"]].to_numpy().tolist():
        leading[result].append((name, chance))
    return leading
