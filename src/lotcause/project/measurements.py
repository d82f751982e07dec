"""The batches that a chart or a study is about, from the store or from a plain file."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, T, log, warn
from lotcause.schema.charts import PERIODS
from lotcause.schema.names import fold, listing, spelled
from lotcause.schema.ontology import BATCH, COLUMN, PLANT

if TYPE_CHECKING:
    from lotcause.ingestion.plain_table import PlainTable
    from lotcause.kg.store import Snapshot
    from lotcause.schema.batches import BatchTable

_OBSERVED = (PLANT, COLUMN, BATCH)


class Source(TypedDict, total=False):
    """Which batches to take, and how to split them."""

    data: FilePath | None
    """A file to read in place of the store."""
    time: str | None
    """Its column of times."""
    plant: FilePath | None
    """A plant.toml that says how the file is written."""
    by: Sequence[str] | None
    """The columns that set batches apart; by default, the conditions."""
    where: Mapping[str, str] | None
    since: str | date | None
    until: str | date | None


class Measurements(OnStore):
    def _as_measured(self, graph: Snapshot) -> BatchTable:
        """Never capped, and in the order made."""
        from lotcause.spc.columns import in_order_made

        def read() -> BatchTable:
            return in_order_made(self._as_stored(graph))

        return self._remembered(graph, "as measured", read, _OBSERVED)

    def _once(self, table: BatchTable, source: Source, key: Hashable, make: Callable[[], T]) -> T:
        """What is worked out of all the stored batches is kept, since pages keep asking for it."""
        if not source.get("data"):
            with self._store.read() as graph:
                if table is self._as_measured(graph):
                    return self._remembered(graph, ("measured", key), make, _OBSERVED)
        return make()

    def _measurements(
        self,
        source: Source,
        measured: Sequence[str],
        others: Sequence[object] = (),
        *,
        timed: bool = False,
        verdicts: bool = False,
    ) -> tuple[BatchTable, list[str]]:
        """The selected batches, and the `measured` columns as they spell them.

        `others` are the options that may name a column.
        """
        from lotcause.schema.batches import among
        from lotcause.schema.selection import select

        if unknown := source.keys() - Source.__annotations__.keys():
            raise TypeError(f"unexpected keywords: {listing(sorted(unknown))}")
        where, since, until = source.get("where"), source.get("since"), source.get("until")
        if source.get("data"):
            named = [name for name in others if isinstance(name, str) and not _is_constant(name)]
            timed = timed or bool(since or until)
            table = _read_file(source, measured, named, timed=timed, verdicts=verdicts)
        elif source.get("time") or source.get("plant"):
            raise InputError("--time and --plant describe a file. Give one with --data.")
        else:
            with self._store.read() as graph:
                table = self._as_measured(graph)
        if where or since or until:
            if (chosen := select(table, (), where, since, until)).empty:
                raise InputError("No batch meets the selection.")
            index = table.values.index
            kept = index.isin(chosen) if source.get("data") else among(index, chosen)
            table = replace(table, values=table.values[kept])
        return table, [_meant(table, name) for name in measured]


def split_by(table: BatchTable, source: Source) -> tuple[str, ...]:
    """A column of `where` counts too: limits for one machine are not those for all."""
    by = table.plant.conditions if (asked := source.get("by")) is None else asked
    columns = table.plant.columns
    names = {spelled(name, columns, "column") for name in (*by, *(source.get("where") or ()))}
    return tuple(name for name in columns if name in names)


def _meant(table: BatchTable, name: str) -> str:
    aliases = {fold(alias): real for real, ways in table.plant.aliases.items() for alias in ways}
    return aliases.get(fold(name)) or spelled(name, table.plant.columns, "column")


def _is_constant(option: str) -> bool:
    return option in ("", "none") or option.removeprefix("-").isdecimal()


def _read_file(
    source: Source, measured: Sequence[str], others: Sequence[str], *, timed: bool, verdicts: bool
) -> BatchTable:
    from lotcause.ingestion import headings
    from lotcause.ingestion.plain_table import PlainTable
    from lotcause.schema.batches import BatchTable
    from lotcause.schema.layout import ROW_KEY
    from lotcause.schema.plant import Plant, Step
    from lotcause.schema.plant_file import read_plant
    from lotcause.spc.columns import in_order_made, sets_the_level

    path, described, by = Path(source["data"] or ""), source.get("plant"), source.get("by")
    layout = read_plant(Path(described)).layout(path) if described else None
    labels = [*(by or ()), *(source.get("where") or ())]
    file = PlainTable(path, [*measured, *others, *labels], layout)
    periods = [name for name in others if fold(name) in PERIODS and not file.has(name)]
    names = [file.spelled(name) for name in (*measured, *others) if name not in periods]
    time = _time_column(file, source.get("time"), needed=timed or bool(periods))
    likely = [
        name
        for name in (file.names if by is None else ())
        if headings.sounds_like(name, headings.CONDITION) and name not in (*names, time)
    ]
    values = file.read(
        numbers=() if verdicts else measured,
        either=[*names, *(source.get("where") or ())],
        text=[name for name in (*(by or ()), *likely) if file.spelled(name) not in names],
        times=[time] if time else (),
        bounds=True,
    ).rename_axis("row")
    warn(file.notes)
    conditions = tuple(likely) if sets_the_level(values, names[0], likely) else ()
    if conditions:
        log.warning("Batches are set apart by %s. Give --by to choose.", listing(conditions))
    readings = tuple(
        name for name in values if name in file.names and name not in (time, *conditions)
    )
    plant = Plant.model_construct(
        name=file.path.name,
        batch=(ROW_KEY,),
        time=time,
        timezone=layout and layout.timezone,
        conditions=conditions,
        steps=(Step.model_construct(name=file.path.name, readings=readings),),
    )
    return in_order_made(BatchTable(plant, values))


def _time_column(file: PlainTable, named: str | None, *, needed: bool) -> str | None:
    from lotcause.ingestion import headings

    if named or not needed:
        return named and file.spelled(named)
    likely = [name for name in file.names if headings.sounds_like(name, f"{headings.TIME}|day")]
    if not likely:
        raise InputError(f"{file.path}: name its column of times with --time.")
    return min(likely, key=lambda name: fold(name).endswith(" time"))  # as a "cycle time" does
