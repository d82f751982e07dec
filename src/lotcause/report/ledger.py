"""Every batch with its results, arranged once so that any page is quick to make."""

from functools import cached_property

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Mask
from lotcause.inference.derivation import in_order_of_time, with_derived
from lotcause.inference.like_batches import ENOUGH_TO_COMPARE, Classes, classify
from lotcause.report.explanation import amount
from lotcause.report.page import cell
from lotcause.schema.batches import DEFECT_STATES, BatchTable

NOT_TRACED, REJECTED = "not traced yet", "cause rejected"
PASSED, UNTESTED, FAILED = "in specification", "not fully tested", "out of specification"


class Ledger:
    """Arrays and masks have a row for each batch, in order of time."""

    def __init__(self, table: BatchTable) -> None:
        self.table, self.plant = with_derived(in_order_of_time(table)), table.plant
        self.units = self.plant.all_units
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
        zone = self.plant.timezone or "UTC"
        self.made = times.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
        """By the plant's clocks."""

    def written(self, row: int, name: str) -> str:
        """A cell as it was recorded, with its unit, and its sign if it is only a bound."""
        value = self.table.column(name).iloc[row]
        if isinstance(value, str) or pd.isna(value):
            return cell(value)
        return cell(self.table.censored(name).iloc[row]) + amount(value, self.units.get(name))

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
