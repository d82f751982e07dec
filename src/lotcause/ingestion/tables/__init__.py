"""Reads CSV, workbooks and Parquet into the same thing: named columns of text, by row number."""

from collections.abc import Collection, Sequence
from pathlib import Path

from lotcause.errors import InputError
from lotcause.ingestion.tables import limits
from lotcause.ingestion.tables.header import Table, find_header, require_columns
from lotcause.ingestion.tables.sheet import Sheet, read_blocks, read_whole
from lotcause.schema.layout import Layout

__all__ = ["Sheet", "Table", "open_tables", "read_blocks", "read_sheet", "read_whole"]

_WORKBOOK_MARKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_OTHER_MARKS = {b"\x1f\x8b": "a compressed file. Unpack it", b"%PDF-": "a PDF. Export it as CSV"}


def open_tables(path: Path, layout: Layout) -> Sequence[Table]:
    """The file's table, or a workbook's sheets. Its first bytes tell its format, not its name."""
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise limits.exceeded(path, f"{limits.MAX_FILE_BYTES >> 30} GB")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path} is a pipe or a device. Save it as a file first.")
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    for mark, what in _OTHER_MARKS.items():
        if start.startswith(mark):
            raise InputError(f"{path} is {what}.")
    if start.startswith(_WORKBOOK_MARKS):
        from lotcause.ingestion.tables.workbook import open_workbook

        return open_workbook(path, layout)
    if start.startswith(b"PAR1\x15"):
        from lotcause.ingestion.tables.parquet import ParquetTable

        return [ParquetTable(path, layout)]
    from lotcause.ingestion.tables.delimited import DelimitedTable

    return [DelimitedTable(path, layout)]


def read_sheet(
    path: Path, keys: Sequence[str], wanted: Collection[str], layout: Layout | None = None
) -> Sheet:
    """The one table of a file that must have the columns `keys`, and may have those `wanted`."""
    names = list(dict.fromkeys((*keys, *wanted)))
    headers = [find_header(table, names) for table in open_tables(path, layout or Layout())]
    header = max(headers, key=lambda header: sum(map(header.has, names)))
    require_columns(header, keys, "which identifies its rows")
    sheet = read_whole(header, names)
    if len(headers) > 1:
        sheet.notes.append(f"{sheet.path} was read, and no other sheet of the workbook.")
    return sheet
