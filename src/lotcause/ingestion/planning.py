"""Works out what the graph should hold once a delivery is laid over what it holds now.

Cells that follow from other things, such as a batch's limits or what it inherits, are worked out
again each time. That is why sources may arrive in any order.
"""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion import genealogy, lab
from lotcause.ingestion.delivery import Delivery
from lotcause.ingestion.historian import kept
from lotcause.ingestion.historian.summaries import summarise_step
from lotcause.ingestion.historian.trend import Trend
from lotcause.ingestion.join import join, lookalikes
from lotcause.ingestion.ranges import invalid_as_blank
from lotcause.ingestion.specifications import limits_in_force
from lotcause.ingestion.update import (
    absent_notes,
    check_limits,
    difference,
    overlay,
    retyped,
    unjudged_notes,
    upserted,
)
from lotcause.schema.batches import BatchTable, Observed, Update, among
from lotcause.schema.names import listing
from lotcause.schema.ontology import MADE_FROM, SAMPLES, SPECIFICATION, TEST
from lotcause.schema.plant import Plant
from lotcause.schema.sources import PRODUCT


def plan_ingest(
    stored: Observed, before: Plant | None, delivery: Delivery
) -> tuple[Update, pd.Index, list[str]]:
    """The update, the products that the files name, and notes for the user."""
    plan = _Plan(stored, before, delivery)
    plant = stored.tables[PRODUCT].plant
    updates = {kind: plan.update_of(kind) for kind in plant.kinds}
    products = updates.pop(PRODUCT)
    check_limits(products.table)
    _check_ids(plan.tables)
    records = {
        kind: frame[list(stored.records[kind].columns)].astype(stored.records[kind].dtypes)
        for kind, frame in plan.records.items()
    }
    changed = {kind: new for kind, new in records.items() if not new.equals(stored.records[kind])}
    notes = [*plan.notes, *absent_notes(plan.tables, plant), *unjudged_notes(products.table)]
    return replace(products, parents=updates, records=changed), plan.named[PRODUCT], notes


class _Plan:
    def __init__(self, stored: Observed, before: Plant | None, delivery: Delivery) -> None:
        self._stored, self._before, self._delivery = stored, before, delivery
        self._plant = stored.tables[PRODUCT].plant
        self.tables: dict[str, BatchTable] = {}
        self.named: dict[str, pd.Index] = {}
        self.notes = list(delivery.notes)
        self.records = records = dict(stored.records)
        records[MADE_FROM] = genealogy.relinked(records[MADE_FROM], delivery.links)
        records[TEST] = lab.merged_tests(records[TEST], delivery.tests)
        if delivery.tests is not None:
            self.notes += lab.retest_notes(records[TEST], delivery.tests)
        if delivery.specifications is not None:
            records[SPECIFICATION] = upserted(records[SPECIFICATION], delivery.specifications)
        if before and _zones(before) != _zones(self._plant):
            records[SAMPLES] = records[SAMPLES][:0]  # they would mingle with the same ones, shifted
            self.notes.append("A time zone has changed. Load again the files that it applies to.")
        self._trends = self._samples_at_hand()

    def update_of(self, kind: str) -> Update:
        """Parents come before their children."""
        stored = self._stored.tables[kind]
        joined = join([file for file in self._delivery.files if file.kind == kind], stored)
        named = self.named[kind] = joined.ids.append(self._tested(kind)).unique()
        self.notes += joined.notes + lookalikes(named, stored.values.index)
        stored = retyped(stored, joined.columns)
        table = self.tables[kind] = overlay(stored, named, joined.columns)
        plant = self._plant
        if plant.lab:
            names, ids = plant.given_columns(kind), table.values.index
            self._lay(kind, lab.current_cells(self.records[TEST], names, ids, plant.lab, plant))
        for step in plant.steps:
            if step.on == kind and (step.start or step.before):
                self._lay(kind, *summarise_step(step, stored, table, self._trends, self._before))
        for parent in (parent for parent in plant.parents if parent.of == kind):
            parents, links = self.tables[parent.kind], self.records[MADE_FROM]
            self._lay(kind, *genealogy.inherit(table.values.index, parents, links, parent))
        self._lay(kind, *invalid_as_blank(self.tables[kind]))
        if table.plant.dated_qualities:
            self._lay(kind, limits_in_force(self.tables[kind], self.records[SPECIFICATION]))
        return difference(stored, self.tables[kind], self._before)

    def _lay(
        self, kind: str, cells: Mapping[str, pd.Series], notes: list[str] | None = None
    ) -> None:
        table = self.tables[kind]
        self.tables[kind] = overlay(table, table.values.index[:0], cells)
        self.notes += notes or []

    def _tested(self, kind: str) -> pd.Index:
        if (tests := self._delivery.tests) is None:
            return pd.Index([], dtype="str", name="id")
        ours = tests["name"].isin(self._plant.given_columns(kind))
        return pd.Index(tests["batch"][ours], name="id")

    def _samples_at_hand(self) -> dict[str, Trend]:
        if not (historian := self._plant.historian):
            return {}
        trends = kept.unpack(self.records[SAMPLES], self._delivery.trends)
        after = kept.oldest_kept(trends, historian.keep)
        if self._delivery.trends or after is not None:
            self.records[SAMPLES] = kept.pack(trends, after).sort_values("id", ignore_index=True)
        if after is not None:
            self.notes.append(
                f"The store keeps the newest {historian.keep:,} samples (`keep` in [historian]). "
                f"A step that is loaded later, and began before {pd.Timestamp(after, unit='us')}, "
                "will need its export again."
            )
        return trends


def _zones(plant: Plant) -> list[str]:
    return [notation.timezone for notation in (plant, *plant.files) if notation.timezone]


def _check_ids(tables: Mapping[str, BatchTable]) -> None:
    products = tables[PRODUCT].values.index
    for kind, table in tables.items():
        if kind != PRODUCT and (shared := products[among(products, table.values.index)].tolist()):
            raise InputError(
                f"A product and a parent would both have the id {listing(shared)}. Give the "
                "parent another `kind` in plant.toml.\nNothing was loaded."
            )
