"""The most that is read. docs/your-data.md states these."""

from pathlib import Path

from lotcause.errors import InputError

MAX_FILE_BYTES = 4 << 30
MAX_FILE_COLUMNS = 20_000
MAX_CELL_BYTES = 32_767
MAX_ROW_BYTES = 16 << 20
MAX_WORKBOOK_BYTES = 1 << 30
"""Once unpacked."""
MAX_SHEET_CELLS = 20_000_000
MAX_TABLE_CELLS = 200_000_000
"""In the columns that are used, of a table that is held whole."""
MAX_SAMPLES = 100_000_000
"""Of the tags that are used, in one ingest."""

LONG_CELL = f"is longer than {MAX_CELL_BYTES:,} bytes, which is the limit"


def exceeded(path: Path, limit: str) -> InputError:
    return InputError(f"{path} is over the limit of {limit}. Split it, and load the parts.")
