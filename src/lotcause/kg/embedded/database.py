"""Opens one Ladybug file, sized to its data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ladybug

_SMALLEST_POOL_BYTES = 1 << 29
_POOL_PER_DATA_BYTE = 4
_POOL_PER_COLUMN = 2 << 20  # COPY reserves room for 131,072 values, however few rows there are
_READING_THREADS = 4


def pool_bytes(data_bytes: int) -> int:
    return _SMALLEST_POOL_BYTES + _POOL_PER_DATA_BYTE * data_bytes


def mapping_bytes(data_bytes: int) -> int:
    """A power of two that the file will not outgrow. The default, 8 TiB, fails under ulimit -v."""
    return 1 << pool_bytes(data_bytes).bit_length()


@contextmanager
def connect(
    path: Path, data_bytes: int, *, read_only: bool, columns: int = 0
) -> Iterator[ladybug.Connection]:
    """`columns` is the width of the widest table that will be written."""
    database = ladybug.Database(
        path,
        read_only=read_only,
        # Each thread takes its own buffers, so more cores would need a larger pool.
        max_num_threads=_READING_THREADS if read_only else 1,
        buffer_pool_size=pool_bytes(data_bytes) + _POOL_PER_COLUMN * columns,
        max_db_size=mapping_bytes(data_bytes),
    )
    with database, ladybug.Connection(database) as connection:
        yield connection


def execute(
    connection: ladybug.Connection, statement: str, parameters: dict[str, Any] | None = None
) -> ladybug.QueryResult:
    result = connection.execute(statement, parameters)
    assert not isinstance(result, list), "one statement gives one result"
    return result
