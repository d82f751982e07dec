"""Sorts a quality's defects into kinds that each get their own causes."""

import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.schema.batches import BatchTable, fold_category
from lotcause.schema.plant import Quality

OTHER_CODES = "(other codes)"
_FEWEST_OF_A_CODE = 6


def defect_kinds(history: BatchTable, quality: Quality, states: pd.Series) -> dict[str, Mask]:
    """`low` and `high`; or `fail`; or each defect code, where at least two are common."""
    if not quality.bad:
        kinds = {side: states.eq(side).to_numpy() for side in ("low", "high")}
        return {side: rows for side, rows in kinds.items() if rows.any()}
    failed, recorded = states.eq("fail").to_numpy(), history.column(quality.name)
    codes = {fold_category(code): code for code in quality.bad}
    written = recorded.map(
        {word: codes.get(fold_category(word)) for word in recorded[failed].unique()}
    )
    counts = written.value_counts().sort_index()
    common = counts.index[counts >= _FEWEST_OF_A_CODE]
    if len(common) < 2:
        return {"fail": failed} if failed.any() else {}
    kinds = {code: written.eq(code).to_numpy() for code in common}
    rare = failed & ~written.isin(common).to_numpy()
    return kinds | ({OTHER_CODES: rare} if rare.any() else {})
