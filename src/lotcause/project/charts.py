"""The commands that chart a process and judge its capability and its gauges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from typing import TYPE_CHECKING, Unpack

from lotcause.errors import InputError
from lotcause.project.base import FilePath
from lotcause.project.measurements import Measurements, Source, split_by
from lotcause.project.pages import page_path, write_page
from lotcause.schema.charts import Baseline, GaugePair, Limits

if TYPE_CHECKING:
    from lotcause.schema.rows import Rows
    from lotcause.spc.column_chart import ColumnChart
    from lotcause.spc.gauge import GaugeCheck
    from lotcause.spc.studies import Limit, Study


class Charts(Measurements):
    def chart(
        self,
        column: str,
        kind: str | None = None,
        *,
        subgroup: str | int | None = None,
        baseline: int | None = None,
        clean: bool = False,
        freeze: bool | None = None,
        rules: Iterable[int] = (),
        side: str | None = None,
        textbook: bool = False,
        center: float | None = None,
        sigma: float | None = None,
        width: float | None = None,
        weight: float | None = None,
        slack: float | None = None,
        decision: float | None = None,
        bad: Sequence[str] = (),
        size: str | int | None = None,
        plot: FilePath | None = None,
        **source: Unpack[Source],
    ) -> ColumnChart:
        """A control chart, against frozen limits unless others are asked for.

        Limits from a `baseline`, or `clean` ones, are frozen if the chart has none yet. `freeze`
        replaces frozen limits, and when False leaves them out of it altogether.
        """
        from lotcause.spc.designs import check_baseline, choose_design
        from lotcause.spc.monitoring import chart_column

        page = page_path(plot) if plot else None
        if freeze and source.get("data"):
            raise InputError("Limits are frozen in a store. Ingest the file first.")
        table, (column,) = self._measurements(
            source, [column], (subgroup, size), verdicts=kind == "p" or bool(bad)
        )
        stored = not source.get("data") and freeze is not False
        frozen = (
            [limits for limits in self.frozen_limits() if limits.column == column] if stored else []
        )
        asked: dict[str, object] = {
            "kind": kind,
            "subgroup": subgroup,
            "rules": tuple(rules),
            "side": side,
        }
        asked |= {"width": width, "weight": weight, "slack": slack, "decision": decision}
        design = choose_design(table, column, asked | {"bad": bad, "inspected": size}, frozen)
        source["by"] = design.by if source.get("by") is None else source["by"]
        design = replace(design, by=split_by(table, source))
        check_baseline(origin := Baseline(baseline, clean, textbook, center, sigma), design)
        anew = freeze or origin != Baseline()
        draw = partial(chart_column, table, column, design, origin, () if anew else frozen)
        usual = not (anew or any(asked.values()))
        chart = self._once(table, source, (column, design, *frozen), draw) if usual else draw()
        if stored and (freeze or baseline or clean):
            chart = self._freeze(chart, () if freeze else frozen)
        if page:
            from lotcause.report.charts import chart_section

            write_page(page, f"Control chart of {column}", [chart_section(chart)], table.plant.name)
        return chart

    def frozen_limits(self) -> list[Limits]:
        """The control limits that the store holds, the latest last."""
        from lotcause.kg.charts import read_limits

        with self._store.read() as graph:
            return list(self._remembered(graph, "limits", lambda: read_limits(graph)))

    def _freeze(self, chart: ColumnChart, standing: Sequence[Limits]) -> ColumnChart:
        """Nothing is frozen over any of `standing`."""
        from lotcause.kg.charts import write_limits

        taken = {(limits.design.identity, limits.condition) for limits in standing}
        if any((chart.design.identity, part.limits.condition) in taken for part in chart.charts):
            note = "These are trial limits. The frozen ones stay until you give --freeze."
            return replace(chart, notes=(*chart.notes, note))
        now = datetime.now(UTC).replace(tzinfo=None)
        parts = [replace(part, limits=replace(part.limits, frozen_at=now)) for part in chart.charts]
        with self._store.write() as graph:
            write_limits(graph, [(part.limits, part.lines) for part in parts])
        return replace(chart, charts=tuple(parts))

    def capability(
        self,
        column: str,
        *,
        lower: Limit = None,
        upper: Limit = None,
        subgroup: str | int | None = None,
        baseline: int | None = None,
        split: str | date | None = None,
        plot: FilePath | None = None,
        **source: Unpack[Source],
    ) -> Study:
        """Cp, Cpk, Pp and Ppk. A limit is a number, a column or "none"; by default, the plant's."""
        from lotcause.spc.studies import study_column

        page = page_path(plot) if plot else None
        table, (column,) = self._measurements(
            source, [column], (lower, upper, subgroup), timed=bool(split)
        )
        by = split_by(table, source)
        assess = partial(
            study_column,
            table,
            column,
            lower=lower,
            upper=upper,
            subgroup=subgroup,
            baseline=baseline,
            split=split,
            by=by,
        )
        usual = {lower, upper, subgroup, baseline, split} == {None}
        study = self._once(table, source, (column, by), assess) if usual else assess()
        if page:
            from lotcause.report.capability import study_section

            write_page(page, f"Capability of {column}", [study_section(study)], table.plant.name)
        return study

    def capability_table(
        self,
        *,
        subgroup: str | int | None = None,
        plot: FilePath | None = None,
        **source: Unpack[Source],
    ) -> Rows:
        """The capability of every quality in the store, by condition and month."""
        from lotcause.spc.studies import capability_table

        page = page_path(plot) if plot else None
        if source.get("data"):
            raise InputError("Name the column of the file to study.")
        table, _ = self._measurements(source, [])
        options = (split_by(table, source), subgroup)
        rows = self._once(table, source, options, partial(capability_table, table, *options))
        if page:
            from lotcause.report.capability import table_section

            write_page(page, "Capability", [table_section(rows)], table.plant.name)
        return rows

    def gauge(
        self,
        column: str,
        reference: str,
        *,
        tolerance: float | None = None,
        keep: bool | None = None,
        plot: FilePath | None = None,
        **source: Unpack[Source],
    ) -> GaugeCheck:
        """A gauge against its reference. `keep` adds the check to the report, or takes it off."""
        from lotcause.spc.gauge import check_gauge

        page = page_path(plot) if plot else None
        if keep is not None and source.get("data"):
            raise InputError("A gauge check is kept in a store. Ingest the file first.")
        table, names = self._measurements(source | {"by": ()}, [column, reference])
        pair = GaugePair(names[0], names[1], tolerance)
        check = check_gauge(table, *pair)
        if keep is not None:
            from lotcause.kg.charts import remove_gauge, write_gauge

            with self._store.write() as graph:
                if keep:
                    write_gauge(graph, pair)
                else:
                    remove_gauge(graph, pair.gauge)
        if page:
            from lotcause.report.gauge import gauge_section

            write_page(
                page, f"Gauge check of {pair.gauge}", [gauge_section(check)], table.plant.name
            )
        return check
