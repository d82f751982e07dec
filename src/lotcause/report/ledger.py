"""What the store says of every batch and defect, arranged so that any page is quick to make."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.credibility import affirms, confirmed_causes, settles
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.like_batches import ENOUGH_TO_COMPARE, Classes, classify
from lotcause.inference.tracing import in_order_of_time
from lotcause.report.explanation import amount
from lotcause.report.page import cell
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.claims import Claim
from lotcause.schema.names import compound_key
from lotcause.schema.ontology import UNEXPLAINED

NOT_TRACED, REJECTED = "not traced yet", "cause rejected"
PASSED, UNTESTED, FAILED = "in specification", "not fully tested", "out of specification"


class Ledger:
    """Arrays and masks have a row for each batch, in order of time."""

    def __init__(self, table: BatchTable, causes: pd.DataFrame, claims: Sequence[Claim]) -> None:
        self.table, self.plant = in_order_of_time(table), table.plant
        self.causes, self._claims = causes, claims
        self.ids = self.table.values.index
        self.results = {q.name: self.table.results(q) for q in self.plant.qualities}
        states = {name: results["state"] for name, results in self.results.items()}
        self.judged = {name: state.notna().to_numpy() for name, state in states.items()}
        self.failed = {name: state.isin(DEFECT_STATES).to_numpy() for name, state in states.items()}
        nothing = np.zeros(len(table), bool)
        self.tested: Mask = np.any([nothing, *self.judged.values()], axis=0)
        self.defective: Mask = np.any([nothing, *self.failed.values()], axis=0)
        complete = np.all([self.tested, *self.judged.values()], axis=0)
        self.status = np.select([self.defective, complete], [FAILED, PASSED], UNTESTED)
        unknown = pd.Series(pd.NaT, index=self.ids, dtype="datetime64[us]")
        times = self.table.column(self.plant.time) if self.plant.time else unknown
        self.made = times.dt.tz_localize("UTC").dt.tz_convert(self.zone).dt.tz_localize(None)

    @property
    def zone(self) -> str:
        return self.plant.timezone or "UTC"

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.table, self._claims)

    @cached_property
    def defects(self) -> pd.DataFrame:
        """A row for each, with the `names` of its causes. A person's verdict beats the tracer's."""
        first = self.causes[self.causes["rank"] == 1]
        verdicts = dict(first[["result", "verdict"]].to_numpy().tolist())
        leading, confirmed = self._leading_causes(), confirmed_causes(self._claims)
        denied = {(c.batch, c.quality, c.cause) for c in self._claims if _denies(c)}
        rows = []
        for quality, failed in self.failed.items():
            for row, batch in zip(np.flatnonzero(failed), self.ids[failed].tolist(), strict=True):
                result = compound_key(batch, quality)
                verdict, sure = verdicts.get(result, NOT_TRACED), confirmed.get((batch, quality))
                odds = {n: p for n, p in leading[result] if (batch, quality, n) not in denied}
                names = sorted(sure - {UNEXPLAINED} if sure else odds)
                if sure:
                    verdict = "explained" if names else "unexplained"
                elif verdict == "explained" and not names:
                    verdict = REJECTED
                cause = (" and " if sure else " or ").join(names) or None
                chance = max(odds.values(), default=None)
                rows.append((row, batch, quality, verdict, cause, names, chance, bool(sure)))
        columns = ["row", "batch", "quality", "verdict", "cause", "names", "chance", "confirmed"]
        frame = pd.DataFrame(rows, columns=columns).astype({"row": np.intp, "confirmed": bool})
        return frame.sort_values("row", kind="stable")

    def written(self, row: int, name: str) -> str:
        """A cell as it was recorded, with its unit, and its sign if it is only a bound."""
        value = self.table.column(name).iloc[row]
        if isinstance(value, str) or pd.isna(value):
            return cell(value)
        return cell(self.table.censored(name).iloc[row]) + amount(value, self.plant.units.get(name))

    def broken_limit(self, row: int, quality: str) -> str:
        """With its unit. A quality that passes or fails has none."""
        result = self.results[quality].iloc[row]
        limit = result["lower" if result["state"] == "low" else "upper"]
        return "" if pd.isna(limit) else amount(limit, self.plant.units.get(quality))

    def like(self, row: int, quality: str) -> tuple[Mask, dict[str, str]]:
        """The batches that one is compared with, good or not, and the conditions they share."""
        classes, good = self._classes, self.good(quality)
        member = classes.of_batch[row]
        for depth in reversed(range(len(classes.relaxed))):
            alike = (classes.relaxed[depth] == classes.relaxed[depth][member])[classes.of_batch]
            if np.count_nonzero(alike & good) >= ENOUGH_TO_COMPARE:
                break
        return alike, classes.shared(member, depth)

    def good(self, quality: str) -> Mask:
        return self.judged[quality] & ~self.defective

    @cached_property
    def _classes(self) -> Classes:
        return classify(self.table)

    def _leading_causes(self) -> dict[str, list[tuple[str, float]]]:
        """For each explained result, its first cause and any that cannot be told from it."""
        causes = self.causes
        named = causes[(causes["verdict"] == "explained") & (causes["name"] != UNEXPLAINED)]
        best = named[named["group"] == named.groupby("result")["group"].transform("first")]
        leading = defaultdict(list)
        for result, name, chance in best[["result", "name", "probability"]].to_numpy().tolist():
            leading[result].append((name, chance))
        return leading


def _denies(claim: Claim) -> bool:
    return settles(claim) and not affirms(claim)
