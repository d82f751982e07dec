"""Writes tables as Parquet files, CSV files or one Excel workbook."""

import math
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from lotcause.errors import InputError
from lotcause.report.wording import spreadsheet_text
from lotcause.schema.batches import value_type
from lotcause.schema.names import quoted

# Excel's own limits. The header takes one row.
EXCEL_ROWS = 1_048_575
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767
_FIRST_EXCEL_TIME = datetime(1900, 3, 1)  # before this, spreadsheets disagree on the day

Tables = Mapping[str, pd.DataFrame]


def write_parquet(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        with (folder / f"{name}.parquet").open("wb") as file:
            pyarrow.parquet.write_table(_arrow(table), file)


def write_csv(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        safe = table.copy()
        for column in _text_columns(table):
            safe[column] = table[column].map(spreadsheet_text, na_action="ignore").astype("str")
        headers = list(map(spreadsheet_text, table.columns))
        with (folder / f"{name}.csv").open("wb") as file:
            pyarrow.csv.write_csv(_arrow(safe).rename_columns(headers), file)


def write_workbook(tables: Tables, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    for name, table in tables.items():
        _check_fits_a_sheet(name, table)
    options = {
        "constant_memory": True,
        "tmpdir": path.parent,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    try:
        with Workbook(path, options) as workbook:
            # A fixed date, so that the same tables give the same bytes.
            workbook.set_properties({"author": "lotcause", "created": datetime(2000, 1, 1)})
            bold = workbook.add_format({"bold": True})
            for name, table in tables.items():
                _write_sheet(workbook.add_worksheet(name[:31]), table, bold)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps


def _arrow(table: pd.DataFrame) -> pa.Table:
    columns = pa.Table.from_pandas(table, preserve_index=False)
    return columns.replace_schema_metadata().combine_chunks()


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if value_type(table[name]) == "text"]


def _check_fits_a_sheet(name: str, table: pd.DataFrame) -> None:
    sizes = [("rows", len(table), EXCEL_ROWS), ("columns", table.shape[1], EXCEL_COLUMNS)]
    for column in _text_columns(table):
        longest = int(max([len(column), *table[column].str.len().dropna().nlargest(1)]))
        sizes.append((f"characters in a cell of {quoted(column)}", longest, EXCEL_CHARACTERS))
    for what, size, limit in sizes:
        if size > limit:
            raise InputError(
                f"The table {name} has {size:,} {what}, and Excel holds {limit:,}. "
                "Nothing was written. Export Parquet or CSV instead."
            )


def _write_sheet(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    def write_text(row: int, place: int, text: str, *style: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and leave it unescaped.
            sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:], *style)
        else:
            sheet.write_string(row, place, text, *style)

    def write_number(row: int, place: int, value: float) -> None:
        if math.isfinite(value):
            sheet.write_number(row, place, value)
        else:
            write_text(row, place, str(value))

    def write_time(row: int, place: int, time: datetime) -> None:
        if time >= _FIRST_EXCEL_TIME:
            sheet.write_datetime(row, place, time)
        else:
            write_text(row, place, time.isoformat(" "))

    by_type: dict[str, Callable[..., None]] = {"text": write_text, "time": write_time}
    types = [value_type(table[name]) for name in table.columns]
    writers = [by_type.get(held, write_number) for held in types]
    for place, (name, held) in enumerate(zip(table.columns, types, strict=True)):
        sheet.set_column(place, place, min(40, max(len(name) + 4, 20 if held in by_type else 12)))
        write_text(0, place, name, bold)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    rows = zip(table.itertuples(index=False, name=None), table.notna().to_numpy(), strict=True)
    for row, (values, known) in enumerate(rows, 1):
        for place in known.nonzero()[0].tolist():
            writers[place](row, place, values[place])
