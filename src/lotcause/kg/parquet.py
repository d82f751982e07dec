"""A table as the bytes of its file."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def pack(frame: pd.DataFrame) -> bytes | None:
    """None for an empty table."""
    if frame.empty:
        return None
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    packed = pa.BufferOutputStream()
    pq.write_table(table, packed, compression="lz4", use_dictionary=False, write_statistics=False)
    return packed.getvalue().to_pybytes()


def unpack(content: bytes | memoryview) -> pd.DataFrame:
    table = pq.ParquetFile(pa.BufferReader(content)).read()
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
