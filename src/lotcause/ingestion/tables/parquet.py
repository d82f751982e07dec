"""Reads a Parquet file in blocks. Its column names count as row 1, as they would in a CSV file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from lotcause.errors import InputError
from lotcause.ingestion.tables.header import Block, Header
from lotcause.schema.layout import Layout
from lotcause.schema.names import quoted

_BLOCK_CELLS = 2_000_000


class ParquetTable:
    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self.stem = path, path.stem
        self.layout = layout.model_copy(update={"columns": ()})
        self.notes: list[str] = []
        with self._open() as file:
            self._schema = file.schema_arrow

    def openings(self) -> dict[str, list[list[str]]]:
        return {"": [self._schema.names]}

    def blocks(self, header: Header, positions: Collection[int]) -> Iterator[Block]:
        names = {position: self._schema.names[position] for position in positions}
        with self._open() as file:
            rows_at_once = _BLOCK_CELLS // max(len(names), 1)
            batches = file.iter_batches(rows_at_once, columns=list(names.values()))
            first = 2
            for batch in batches if file.metadata.num_rows else [self._schema.empty_table()]:
                columns = {position: batch.column(name) for position, name in names.items()}
                yield Block(
                    pd.RangeIndex(first, first + batch.num_rows),
                    {p: self._text(names[p], cells) for p, cells in columns.items()},
                    {p: cells.is_valid() for p, cells in columns.items() if _is_number(cells.type)},
                )
                first += batch.num_rows

    @contextmanager
    def _open(self) -> Iterator[parquet.ParquetFile]:
        try:
            with parquet.ParquetFile(self.path, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{self.path} cannot be read as Parquet: {error}") from None

    def _text(self, name: str, cells: pa.Array) -> pa.Array:
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        zoned = pa.types.is_timestamp(cells.type) and cells.type.tz
        if pa.types.is_timestamp(cells.type):
            cells = cells.cast(pa.timestamp("us"), safe=False)
        try:
            text = cells.cast(pa.large_string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise InputError(
                f"{self.path}, column {quoted(name)}: it holds {cells.type}, "
                "and only numbers, text and times can be read."
            ) from None
        return pc.binary_replace_slice(text, 99, 99, "Z") if zoned else text


def _is_number(held: pa.DataType) -> bool:
    return bool(
        pa.types.is_floating(held) or pa.types.is_integer(held) or pa.types.is_decimal(held)
    )
