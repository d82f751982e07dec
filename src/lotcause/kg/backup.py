"""The backup: a zip of a Parquet file for each kind of node and edge, and a manifest."""

import json
import zipfile
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lotcause.errors import InputError
from lotcause.kg.migrations import Tables, upgrade
from lotcause.kg.store import FORMAT_VERSION
from lotcause.schema import ontology
from lotcause.schema.graph import Graph, table_name
from lotcause.schema.ontology.rules import RULE_SET
from lotcause.schema.plant import Plant

MANIFEST = "lotcause-backup.json"
# A few kilobytes of Parquet can unpack to terabytes, so sizes are counted before unpacking.
MAX_UNPACKED_BYTES = 8 << 30
_MAX_MANIFEST_BYTES = 1 << 20
_BYTES_PER_CELL = 8

# What zipfile, json and Arrow raise on bytes that make no sense.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(pa.ArrowException, ValueError, KeyError, TypeError, AttributeError),
)


def write_backup(graph: Graph, path: Path) -> None:
    rows = {table_name(kind): len(frame) for kind, frame in graph.items()}
    with zipfile.ZipFile(path, "w") as archive:
        manifest = json.dumps({"format": FORMAT_VERSION, "rows": rows}, indent=1)
        archive.writestr(_member(MANIFEST), manifest)
        for kind, frame in graph.items():
            table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
            packed = pa.BufferOutputStream()
            pq.write_table(table.combine_chunks(), packed, compression="zstd")
            archive.writestr(_member(f"{table_name(kind)}.parquet"), packed.getvalue().to_pybytes())


def read_backup(path: Path) -> Graph:
    """The graph in a backup of this format or an older one."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. A backup is one .zip file.") from None
    try:
        with file:
            if (
                file.read(2) != b"PK"
                or MANIFEST not in (zipped := zipfile.ZipFile(file)).namelist()
            ):
                raise InputError(
                    f"{path} is not a lotcause backup. `lotcause export plant.zip` makes one, "
                    "and `lotcause ingest` loads batches."
                )
            graph = upgrade(*_read_tables(zipped, path))
        plants = graph[ontology.PLANT]["description"]
        only_rules = len(graph[RULE_SET]) and plants.empty and graph[ontology.BATCH].empty
        if len(plants) != 1 and not only_rules:
            raise ValueError(f"it holds {len(plants)} plants")
        for description in plants:
            Plant.model_validate_json(description)
    except _DAMAGE as error:
        raise damaged(path, error) from None
    return graph


def damaged(path: Path, error: Exception) -> InputError:
    reason = str(error.args[0] if isinstance(error, KeyError) else error).partition("\n")[0]
    return InputError(f"The backup {path} is damaged: {reason.rstrip('.')}. Nothing was imported.")


def _member(name: str) -> zipfile.ZipInfo:
    """With no date and no mark of the system, so that one graph always gives the same bytes."""
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, 0o644 << 16
    return member


def _read_tables(archive: zipfile.ZipFile, path: Path) -> tuple[Tables, int]:
    with archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(_MAX_MANIFEST_BYTES))
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(
            f"The backup {path} has format {manifest['format']}, and this lotcause reads up to "
            f"format {FORMAT_VERSION}. Upgrade lotcause."
        )
    budget, tables = _Budget(path), {}
    for name, rows in manifest["rows"].items():
        member = archive.getinfo(f"{name}.parquet")
        budget.spend(member.file_size)
        tables[name] = _read_table(archive.read(member), budget)  # reading checks the CRC
        if len(tables[name]) != rows:
            raise ValueError(f"{name} has {len(tables[name]):,} rows, and should have {rows:,}")
    return tables, manifest["format"]


class _Budget:
    def __init__(self, path: Path) -> None:
        self._path, self._left = path, MAX_UNPACKED_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"The backup {self._path} unpacks to more than {MAX_UNPACKED_BYTES / (1 << 30):g} "
                "GiB, which is the limit. Nothing was imported."
            )


def _read_table(packed: bytes, budget: _Budget) -> pd.DataFrame:
    about = pq.read_metadata(pa.BufferReader(packed))
    for group in map(about.row_group, range(about.num_row_groups)):
        budget.spend(
            max(group.total_byte_size, group.num_rows * group.num_columns * _BYTES_PER_CELL)
        )
    schema = about.schema.to_arrow_schema()
    if any(pa.types.is_nested(field.type) for field in schema):
        raise ValueError("a table holds lists")
    # Text stays a dictionary until it is known how long it is when written out.
    table = pq.ParquetFile(pa.BufferReader(packed), read_dictionary=schema.names).read()
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type):
            budget.spend(
                pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            )
    frame: pd.DataFrame = table.cast(schema).to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype()}.get, ignore_metadata=True
    )
    return frame
