"""The register of batches: a row for each defect, and one for each batch that has none."""

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.inference.arrays import Mask
from lotcause.report.ledger import FAILED, NOT_TRACED, PASSED, REJECTED, UNTESTED, Ledger
from lotcause.schema.browsing import Found
from lotcause.schema.names import listing, quoted, spelled
from lotcause.schema.ontology.traced import VERDICTS
from lotcause.schema.rows import Rows

OUTCOMES = (FAILED, PASSED, UNTESTED, *VERDICTS, REJECTED, NOT_TRACED)
_RESULT = ["state", "value", "lower", "upper"]


class Register:
    def __init__(self, ledger: Ledger, defects: pd.DataFrame) -> None:
        self._ledger = ledger
        others = pd.DataFrame({"row": np.flatnonzero(~ledger.defective), "confirmed": False})
        rows = pd.concat([defects, others]).astype({"quality": "str", "verdict": "str"})
        self._rows = rows.sort_values("row", ascending=False, kind="stable")

    def search(
        self,
        chosen: Mask,
        part: slice,
        text: str | None,
        outcome: str | None,
        quality: str | None,
        cause: str | None,
    ) -> Found:
        """Newest first, but for the batch that is called just `text`."""
        ledger, rows = self._ledger, self._rows
        if outcome and outcome not in OUTCOMES:
            raise InputError(f"There is no outcome {quoted(outcome)}. Use {listing(OUTCOMES, 9)}.")
        if outcome in (FAILED, PASSED, UNTESTED):
            chosen = chosen & (ledger.status == outcome)
        elif outcome:
            rows = rows[rows["verdict"] == outcome]
        if quality:
            rows = rows[rows["quality"] == spelled(quality, list(ledger.results), "quality")]
        if cause:
            name = spelled(cause, ledger.plant.causes, "parameter")
            rows = rows.dropna(subset="cause")
            rows = rows.loc[[name in names for names in rows["names"]]]
        if text:
            chosen = chosen & ledger.ids.str.contains(text, case=False, regex=False)
        rows = rows[chosen[rows["row"]]]
        if text:
            rows = rows.iloc[np.argsort((ledger.ids != text)[rows["row"]], kind="stable")]
        return Found(rows["row"].nunique(), len(rows), plain_rows(self._table(rows.iloc[part])))

    def _table(self, rows: pd.DataFrame) -> pd.DataFrame:
        ledger, rows = self._ledger, rows.reset_index(drop=True)
        at = rows["row"].to_numpy()
        results = pd.DataFrame(index=rows.index, columns=_RESULT)
        for quality, its in rows.groupby("quality")["row"]:
            results.loc[its.index] = ledger.results[str(quality)][_RESULT].iloc[its].to_numpy()
        table = pd.DataFrame({"batch": ledger.ids[at], "made_at": ledger.made.array[at]})
        table = table.assign(status=ledger.status[at], quality=rows["quality"]).join(results)
        table = table.join(rows[["verdict", "cause", "names", "chance", "confirmed"]])
        table = table.rename(columns={"names": "causes", "chance": "probability"})
        for kind in ledger.plant.conditions:
            table[f"{kind}_" if kind in table else kind] = ledger.table.column(kind).array[at]
        return table


def plain_rows(table: pd.DataFrame) -> Rows:
    values = table.astype(object).where(table.notna(), None)
    return Rows(list(table.columns), values.to_numpy().tolist())
