"""A table in a result folder is a subfolder of Parquet files."""

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.store.files import Files


def data_files(files: Files, path: str) -> list[str]:
    """The file at `path`, or those in the folder there, without Hadoop's bookkeeping."""
    if not files.exists(path):
        return []
    if not files.is_folder(path):
        return [path]
    return [f"{path}/{name}" for name in files.list(path) if not name.startswith(("_", "."))]


def write_table(files: Files, path: str, table: pa.Table) -> None:
    content = pa.BufferOutputStream()
    # Spark reads no timestamps finer than microseconds.
    pq.write_table(table, content, coerce_timestamps="us", store_schema=False)
    files.write_bytes(f"{path}/part-00000.parquet", content.getvalue().to_pybytes())
