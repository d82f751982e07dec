"""Results, which go to stdout as a table, CSV or JSON."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from lotcause.cli.messages import end_progress, printable
from lotcause.report.wording import number, spreadsheet_text
from lotcause.schema.rows import Rows


def print_rows(rows: Rows, output_format: str) -> None:
    end_progress()
    if output_format == "json":
        lines = ",\n".join(_json(row) for row in rows)
        click.echo(f"[\n{lines}\n]" if lines else "[]")
    elif output_format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows(map(_csv_cell, row) for row in (rows.columns, *rows.values))
    else:
        print_lines(table_lines(rows))


def print_record(record: Mapping[str, Any], output_format: str) -> None:
    """One answer with named parts: an object in JSON, and a row in CSV."""
    end_progress()
    if output_format == "json":
        click.echo(_json(record))
    elif output_format == "csv":
        print_rows(Rows(list(record), [list(record.values())]), output_format)
    else:
        print_lines(table_lines(Rows(("", ""), list(record.items())))[1:])


def print_lines(lines: Iterable[str]) -> None:
    end_progress()
    click.echo("\n".join(lines))


def table_lines(rows: Rows) -> list[str]:
    """Aligned columns that are never cut short. A rich Table takes seconds for a long answer."""
    from rich.cells import cell_len

    columns = []
    for place, name in enumerate(rows.columns):
        values = [row[place] for row in rows.values]
        numeric = bool(values) and all(isinstance(v, int | float | None) for v in values)
        cells = [printable(name), *map(_table_cell, values)]
        widths = list(map(cell_len, cells))
        widest = max(widths)
        padding = [" " * (widest - width) for width in widths]
        columns.append(
            [
                pad + cell if numeric else cell + pad
                for cell, pad in zip(cells, padding, strict=True)
            ]
        )
    header, *lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    return [click.style(header, bold=True), *lines]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return number(value)
    return (
        "" if value in (None, ()) else printable(value if isinstance(value, str) else _json(value))
    )


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_text(value)
    return _json(value) if isinstance(value, list | tuple | dict) else value
